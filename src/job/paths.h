/* Paths as users type them. A stored job holds them expanded, and is read as it is. */
#ifndef LANES_JOB_PATHS_H
#define LANES_JOB_PATHS_H

#include "job/keys.h"

/* Replaces $NAME, ${NAME}, $$ and a leading ~/ or ~USER/. The variables' values are not searched
 * again. */
bool path_expand(const char *typed, char path[KEY_TEXT_BYTES], LanesError *error);
/* What to type for `path`. Release with free(). */
char *path_escape(const char *path);

#endif
