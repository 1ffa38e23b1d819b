/* Weighted means of a vector that each sample has, kept in a bounded number of bins, and errors for
 * any function of those means. */
#ifndef LANES_STATS_BINNED_H
#define LANES_STATS_BINNED_H

#include "kernel/simd.h"
#include "stats/estimate.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
  int width;
  int replicas, groups;        /* replicas share a bounded number of series */
  int64_t bin_size, bin_count; /* whole bins of each group; one more holds what is left over */
  int64_t bin, filled;         /* where the next sample goes; `filled` counts all replicas */
  double *sums;                /* [bin][group]: the weight, then the weighted vector */
  double *held;                /* the vector of EARLIER_SAMPLE */
} Binned;

enum { USUAL_BINS = 2048 };

/* Release `sums` with free(). */
Binned binned_create(int width, Layout layout, int most_bins);

/* Some components of consecutive samples' vectors, as [sample][width]. One of the two is given. */
typedef struct {
  const double *doubles;
  const float *floats;
  int width;
} Components;

typedef struct {
  const Components *parts; /* their widths add up to the vector's */
  int part_count;
  int64_t count;
  const double *weights; /* NULL for 1 */
  const int32_t *places; /* if given, for one replica: the sample that counts in place of each */
} BinnedSamples;

void binned_add(Binned *binned, const BinnedSamples *samples);

/* What is estimated: `count` functions of the means. */
typedef struct {
  void (*evaluate)(const void *context, const double *means, double *values);
  const void *context;
  int count;
} Derived;

/* The samples have no autocorrelation. */
#define INDEPENDENT (-1.0)

/* By the jackknife. Unless `slowest_mode` is INDEPENDENT, its shifts go through the Gamma method.
 * `variances`, which may be NULL, lack the allowance for rare events. */
void binned_estimate(const Binned *binned, const Derived *derived, double slowest_mode,
                     Estimate *estimates, double *variances);

/* Of all samples. Release with free(). */
double *binned_means(const Binned *binned);
/* Adds, in quadrature, how far each quantity moves if the means change by so much. */
void derived_add_shifts(const Derived *derived, int width, const double *means,
                        const double *change, double *shifts);

/* For binned_add. Adds up factors[k] x the components of sample rows[k]. */
SIMD_DECLARE(void, add_components,
             (const Components *part, const int32_t *rows, const double *factors, int count,
              double *sums));

#endif
