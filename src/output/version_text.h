/* What `--version` prints. */
#ifndef LANES_OUTPUT_VERSION_TEXT_H
#define LANES_OUTPUT_VERSION_TEXT_H

void version_text_print(const char *program);

#endif
