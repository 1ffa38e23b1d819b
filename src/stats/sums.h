/* The loops that every sample passes through. */
#ifndef LANES_STATS_SUMS_H
#define LANES_STATS_SUMS_H

#include "kernel/simd.h"
#include "stats/observables.h"

#include <stdint.h>

/* w = exp(log_w - shift), kept from exp(-700) to exp(300) so that its square stays finite. */
SIMD_DECLARE(void, exponentiate_weights,
             (const double *log_w, double shift, int64_t count, double *w));

/* Adds up factor x the moments, and returns the sum of the factors. */
SIMD_DECLARE(double, add_weighted_moments,
             (const MomentBasis *basis, const double *factors, const double *energy,
              const double *magnetization, int64_t count, Moments *sums));

/* Adds up the products of the moments' differences from `first`, as a quadratic form. */
SIMD_DECLARE(void, add_moment_products,
             (const MomentBasis *basis, const Moments *first, const double *energy,
              const double *magnetization, int64_t count, Moments *products));

/* -ln u for a block of uniform numbers. */
SIMD_DECLARE(void, exponential_numbers, (const LanesStream *stream, float *values));

#endif
