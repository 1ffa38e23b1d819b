/* Running sums over importance weights w = exp(-beta E) / q, kept safe from overflow. */
#ifndef LANES_STATS_WEIGHTS_H
#define LANES_STATS_WEIGHTS_H

#include "kernel/simd.h"

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* All zeros is the empty set. */
typedef struct {
  double count;
  double mean, scatter; /* of log w; scatter is the sum of squared deviations */
  double largest;       /* log w */
  double sum, sum2;     /* of w / exp(largest), and of its square */
} WeightSums;

WeightSums weights_of(const double *log_w, size_t count);
void weights_merge(WeightSums *into, const WeightSums *other);

static inline void weights_add_one(WeightSums *sums, double log_w) {
  weights_merge(sums, &(WeightSums){1, log_w, 0, log_w, 1, 1});
}

/* Adds one, and says whether it replaces the one chosen so far. Each then ends as the choice with a
 * chance in proportion to its weight. */
static inline bool weights_add_candidate(WeightSums *sums, double log_w, double uniform) {
  weights_add_one(sums, log_w);
  return !(uniform * sums->sum > exp(log_w - sums->largest));
}

static inline double weights_log_mean(const WeightSums *sums) {
  return sums->largest + log(sums->sum / sums->count);
}

/* Weights in a unit that all of a run's share. */
typedef struct {
  double *of;
  double log_unit;
} ScaledWeights;

/* (sum w)^2 / (n sum w^2) */
double weights_ess(const WeightSums *sums);
static inline double weights_effective_count(const WeightSums *sums) {
  return weights_ess(sums) * sums->count;
}
/* Of log w. */
double weights_variance(const WeightSums *sums);
/* The highest ln w that samples of p may have. If ln w is normal, it lies higher by its variance
 * under p than under q. */
static inline double weights_reach(const WeightSums *sums) {
  const double variance = weights_variance(sums);
  return fmax(sums->largest, sums->mean + variance + 4 * sqrt(variance));
}
/* The slowest mode of an NMCMC chain, -1 / ln <1 - w / w_max> (arXiv:2111.10189). */
double weights_slowest_mode(const WeightSums *sums);

/* Replaces log q by log w, and returns their sum. */
SIMD_DECLARE(double, weigh_samples,
             (double beta, const double *energy, int64_t count, double *log_q));

/* As weights_of, for at least one. `w` gets each over exp(largest). */
SIMD_DECLARE(WeightSums, weights_keeping, (const double *log_w, int64_t count, double *w));

/* scaled = w exp(log_factor), kept from exp(-700) to exp(300) so that its inverse and its square
 * stay finite. */
SIMD_DECLARE(void, rescale_weights,
             (const double *w, double log_factor, int64_t count, double *scaled));

#endif
