/* Weighted means of a vector that each sample has, kept in a bounded number of bins, and errors for
 * any function of those means. */
#ifndef LANES_STATS_BINNED_H
#define LANES_STATS_BINNED_H

#include "stats/observables.h"

#include <stdint.h>

typedef struct {
  int width;
  int replicas, groups;        /* replicas share a bounded number of series */
  int64_t bin_size, bin_count; /* whole bins of each group; one more holds what is left over */
  int replica;                 /* where the next sample goes */
  int64_t bin, filled;
  double *sums;   /* [bin][group]: the weight, then the weighted vector */
  double *latest; /* the vector that binned_add takes; the caller fills it */
} Binned;

/* For `count` samples in all, which come from the `replicas` in turn. Release `sums` with free().
 */
Binned binned_create(int width, int64_t count, int replicas);

/* Counts the next sample. */
static inline void binned_add(Binned *binned, double weight) {
  const int group =
      binned->replica < binned->groups ? binned->replica : binned->replica % binned->groups;
  double *sums = binned->sums + (binned->bin * binned->groups + group) * (1 + binned->width);
  if (++binned->replica == binned->replicas) {
    binned->replica = 0;
    if (++binned->filled == binned->bin_size && binned->bin < binned->bin_count) {
      binned->filled = 0;
      binned->bin++;
    }
  }
  sums[0] += weight;
  for (int i = 0; i < binned->width; i++)
    sums[1 + i] += weight * binned->latest[i];
}

/* What is estimated: `count` functions of the means. */
typedef struct {
  void (*evaluate)(const void *context, const double *means, double *values);
  const void *context;
  int count;
} Derived;

/* The samples have no autocorrelation. */
#define INDEPENDENT (-1.0)

/* By the jackknife. Unless `slowest_mode` is INDEPENDENT, its shifts go through the Gamma method.
 */
void binned_estimate(const Binned *binned, const Derived *derived, double slowest_mode,
                     Estimate *estimates);

#endif
