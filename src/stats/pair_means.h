/* Means over pairs of samples from different blocks, and errors for any function of them. */
#ifndef LANES_STATS_PAIR_MEANS_H
#define LANES_STATS_PAIR_MEANS_H

#include "stats/binned.h"

/* `sums` is [later block][earlier block]: the pairs' weight, then their weighted vector. */
typedef struct {
  int blocks, width;
  double *sums;
} PairMeans;

/* Release `sums` with free(). */
PairMeans pair_means_create(int blocks, int width);

static inline double *pair_means_at(const PairMeans *pairs, int later, int earlier) {
  return pairs->sums + ((size_t)later * pairs->blocks + earlier) * (1 + pairs->width);
}

/* Needs four blocks or more. */
void pair_means_estimate(const PairMeans *pairs, const Derived *derived, Estimate *estimates);

#endif
