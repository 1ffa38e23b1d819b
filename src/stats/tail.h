/* The Pareto index of the largest weights (Vehtari et al., arXiv:1507.02646), in bounded memory.
 * Above 1/2 their variance is infinite, and above 0.7 no practical number of samples is enough. */
#ifndef LANES_STATS_TAIL_H
#define LANES_STATS_TAIL_H

#include <stdint.h>

typedef struct Tail Tail;

/* For `count` samples in all. Release with free(). */
Tail *tail_create(int64_t count);
void tail_add(Tail *tail, const double *log_w, int64_t count);
/* NaN if there are too few, or too many of them are equal. */
double tail_index(Tail *tail);

#endif
