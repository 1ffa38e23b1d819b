#include "stats/series.h"

#include "base/base.h"
#include "stats/gamma.h"

enum { MAX_BINS = 1 << 16, FEWEST_BINS_EACH = 256 };

struct Series {
  MomentBasis basis;
  int replicas;
  int64_t bin_size, bin_count; /* whole bins of each replica; one more holds what is left over */
  Moments *bins;               /* sums, as [bin][replica] */
  int replica;                 /* where the next measurement goes */
  int64_t bin, filled;
  int64_t count;
  Moments first;                  /* sums are of differences from it, which keeps their digits */
  Moments products[MOMENT_COUNT]; /* sums over single measurements */
};

Series *series_create(const MomentBasis *basis, int64_t count, int replicas) {
  const int64_t length = count / replicas, most = MAX(MAX_BINS / replicas, FEWEST_BINS_EACH);
  Series *series = NEW(Series, 1);
  series->basis = *basis;
  series->replicas = replicas;
  series->bin_size = MAX(CEIL_DIV(length, most), 1);
  series->bin_count = length / series->bin_size;
  series->bins = NEW(Moments, (series->bin_count + 1) * replicas);
  return series;
}

void series_destroy(Series *series) {
  free(series->bins);
  free(series);
}

void series_add(Series *series, const Moments *moments) {
  if (series->count++ == 0)
    series->first = *moments;
  Moments difference = *moments;
  moments_add(&difference, -1, &series->first);
  moments_add(&series->bins[series->bin * series->replicas + series->replica], 1, &difference);
  for (int k = 0; k < MOMENT_COUNT; k++)
    moments_add(&series->products[k], difference.of[k], &difference);
  if (++series->replica < series->replicas)
    return;
  series->replica = 0;
  if (++series->filled == series->bin_size && series->bin < series->bin_count) {
    series->filled = 0;
    series->bin++;
  }
}

static double dot(const Moments *a, const Moments *b) {
  double total = 0;
  for (int k = 0; k < MOMENT_COUNT; k++)
    total += a->of[k] * b->of[k];
  return total;
}

/* A derived observable is linearised about the means, which makes it one more series. */
ChainEstimate series_estimate(const Series *series, Observable which, double slowest_mode) {
  const double count = (double)series->count, size = (double)series->bin_size;
  const int64_t length = series->bin_count;
  Moments offset = {0}, means = series->first, gradient;
  for (int64_t i = 0; i < (length + 1) * series->replicas; i++)
    moments_add(&offset, 1 / count, &series->bins[i]);
  moments_add(&means, 1, &offset);
  const double value = observable_value(which, &series->basis, &means, &gradient);
  const double centre = dot(&gradient, &offset);

  double *deviations = NEW(double, length * series->replicas);
  for (int r = 0; r < series->replicas; r++)
    for (int64_t t = 0; t < length; t++)
      deviations[r * length + t] =
          dot(&gradient, &series->bins[t * series->replicas + r]) / size - centre;
  const double binned_share = (double)length * series->replicas * size / count;
  const double variance_of_mean =
      binned_share *
      gamma_variance_of_mean(deviations, length, series->replicas, slowest_mode / size);
  free(deviations);

  double variance = -centre * centre;
  for (int k = 0; k < MOMENT_COUNT; k++)
    variance += gradient.of[k] * dot(&gradient, &series->products[k]) / count;
  const double resolution = observable_resolution(which, &series->basis, &means, count);
  return (ChainEstimate){{value, hypot(sqrt(variance_of_mean), resolution)},
                         variance > 0 ? variance_of_mean * count / (2 * variance) : 0.5};
}
