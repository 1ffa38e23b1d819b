/* What to say about a key that is not ours. */
#ifndef LANES_JOB_SUGGEST_H
#define LANES_JOB_SUGGEST_H

#include <stdbool.h>
#include <stddef.h>

/* Names the key, or the section, that was probably meant. If none is much like `typed`, it lists
 * what may stand there. */
void suggest_instead_of(const char *typed, bool section, char *advice, size_t size);

/* Whether `typed` is, or is much like, a key or a section. */
bool suggest_resembles_a_name(const char *typed);

#endif
