/* The Gamma method (Wolff, hep-lat/0306017): the error of a correlated series' mean. */
#ifndef LANES_STATS_GAMMA_H
#define LANES_STATS_GAMMA_H

#include <stdint.h>

/* The variance of the mean of `replicas` independent series of `length` values, stored one after
 * another as deviations from their common mean. The autocorrelation is summed over the automatic
 * window; where a mode is known to decay as slowly as `slowest_mode`, also over twice that time,
 * and the larger sum counts. */
double gamma_variance_of_mean(const double *deviations, int64_t length, int replicas,
                              double slowest_mode);

#endif
