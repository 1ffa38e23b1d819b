/* Estimates from Markov chains, in bounded memory: a long chain is kept as means over bins. */
#ifndef LANES_ESTIMATE_SERIES_H
#define LANES_ESTIMATE_SERIES_H

#include "measure/observables.h"

typedef struct {
  Estimate estimate;
  double tau_int; /* 1/2 + sum of rho(t), in measurements of one chain */
} ChainEstimate;

/* From n times the variance of a mean, and the variance of one measurement. States that are alike
 * by symmetry differ in their rounding, which does not count. */
static inline double tau_int_of(double scaled_variance, double variance, double mean) {
  return variance > 1e-13 * mean * mean + 1e-24 ? scaled_variance / (2 * variance) : 0.5;
}

typedef struct Series Series;

/* For `count` measurements in all, which come from the `replicas` in turn. */
Series *series_create(const MomentBasis *basis, int64_t count, int replicas);
void series_destroy(Series *series);
void series_add(Series *series, const double *energy, const double *magnetization, int64_t count);

/* rho(t) of the energy and of |m| at the lags 0, step, 2 step, ..., from the start of the chains.
 */
enum { MAX_LAGS = 48 };
typedef struct {
  int count, step;
  double energy[MAX_LAGS], abs_magnetization[MAX_LAGS];
} Autocorrelation;

/* It reaches to a few times `tau_int`. */
Autocorrelation series_autocorrelation(const Series *series, double tau_int);
/* How far the means of the even and of the odd replicas are apart, in standard errors. `doubt` is
 * what the mean of all has beyond its scatter. */
double series_gap(const Series *series, Observable which, double doubt);
Moments series_means(const Series *series);
/* `slowest_mode` is 0 where it is not known. */
ChainEstimate series_estimate(const Series *series, Observable which, double slowest_mode);

#endif
