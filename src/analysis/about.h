/* What `--version` prints. */
#ifndef LANES_ANALYSIS_ABOUT_H
#define LANES_ANALYSIS_ABOUT_H

void print_about(const char *program);

#endif
