#include "estimate/column_sums.h"

ColumnSums column_sums_create(const ColumnView *first, Layout layout) {
  ColumnSums sums = {
      binned_create(2 * first->count, layout, USUAL_BINS), first->count, layout.count, {0}};
  for (int k = 0; k < first->count; k++)
    sums.origins[k] = first->of[k][0];
  return sums;
}

void column_sums_add(ColumnSums *sums, const ColumnView *columns, int64_t count,
                     const double *weights, const int32_t *places) {
  const int width = 2 * sums->count;
  if (width == 0)
    return;
  double *vectors = resize(NULL, count * width, sizeof *vectors);
  for (int k = 0; k < sums->count; k++) {
    for (int64_t i = 0; i < count; i++) {
      const double x = columns->of[k][i] - sums->origins[k];
      vectors[i * width + k] = x;
      vectors[i * width + sums->count + k] = x * x;
    }
  }
  binned_add(&sums->binned,
             &(BinnedSamples){&(Components){vectors, NULL, width}, 1, count, weights, places});
  free(vectors);
}

static void derive(const void *context, const double *means, double *values) {
  const ColumnSums *sums = context;
  for (int k = 0; k < sums->count; k++)
    values[k] = means[k];
}

void column_sums_estimate(const ColumnSums *sums, double slowest_mode, const Unseen *unseen,
                          ChainEstimate *means) {
  if (sums->count == 0)
    return;
  Estimate estimates[MAX_MEASURED];
  double variances[MAX_MEASURED], *moments = binned_means(&sums->binned);
  binned_estimate(&sums->binned, &(Derived){derive, sums, sums->count}, slowest_mode, estimates,
                  variances);
  for (int k = 0; k < sums->count; k++) {
    const double spread = moments[sums->count + k] - moments[k] * moments[k];
    estimates[k].value += sums->origins[k];
    means[k] = (ChainEstimate){
        with_doubt(estimates[k], unseen_doubt_of_column(unseen, k)),
        tau_int_of(variances[k] * (double)sums->samples, spread, estimates[k].value)};
  }
  free(moments);
}
