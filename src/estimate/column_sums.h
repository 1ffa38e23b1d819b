/* The means of the columns that a model measures. */
#ifndef LANES_ESTIMATE_COLUMN_SUMS_H
#define LANES_ESTIMATE_COLUMN_SUMS_H

#include "estimate/series.h"
#include "estimate/unseen.h"
#include "stats/binned.h"

/* Consecutive samples. */
typedef struct {
  int count; /* of columns */
  const double *of[MAX_MEASURED];
} ColumnView;

/* A sample's vector is each column less its origin, and then the squares of those. */
typedef struct {
  Binned binned;
  int count;
  int64_t samples;
  double origins[MAX_MEASURED];
} ColumnSums;

/* `first` holds the first samples. Release binned.sums with free(). */
ColumnSums column_sums_create(const ColumnView *first, Layout layout);
/* `weights` and `places` are as in BinnedSamples. */
void column_sums_add(ColumnSums *sums, const ColumnView *columns, int64_t count,
                     const double *weights, const int32_t *places);
/* `slowest_mode` is as for binned_estimate. */
void column_sums_estimate(const ColumnSums *sums, double slowest_mode, const Unseen *unseen,
                          ChainEstimate *means);

#endif
