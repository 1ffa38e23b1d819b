/* Sums of the moments over many samples. */
#ifndef LANES_ESTIMATE_MOMENTS_H
#define LANES_ESTIMATE_MOMENTS_H

#include "kernel/simd.h"
#include "measure/observables.h"

/* Adds up factor x the moments, and returns the sum of the factors. */
SIMD_DECLARE(double, add_weighted_moments,
             (const MomentBasis *basis, const double *factors, const double *energy,
              const double *magnetization, int64_t count, Moments *sums));

/* Multiplies `w` by g, and sets the sums of g and of g^2. */
SIMD_DECLARE(void, apply_control,
             (const double *g, int64_t count, double *w, double *sum, double *squares));

/* Of consecutive samples' moments from those of one sample. Sums of them keep their digits. */
enum { DIFFERENCES_AT_ONCE = 512 };
typedef struct {
  _Alignas(64) double of[MOMENT_COUNT]
                        [DIFFERENCES_AT_ONCE + 8]; /* the gap spreads them over the cache */
} Differences;

SIMD_DECLARE(void, find_differences,
             (const MomentBasis *basis, const Moments *first, const double *energy,
              const double *magnetization, int count, Differences *result));
SIMD_DECLARE(void, add_differences,
             (const Differences *differences, int first, int end, int step, Moments *sums));
/* Adds up their products, as a quadratic form. It has those of neighbouring moments only, for no
 * observable depends on others together. */
SIMD_DECLARE(void, add_products, (const Differences *differences, int count, Moments *products));

#endif
