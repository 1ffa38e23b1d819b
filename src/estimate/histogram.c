#include "estimate/histogram.h"

void histogram_shares(const Levels *levels, const Bins *bins, Counting counting, double beta,
                      double *shares) {
  double total = 0;
  for (int bin = 0; bin < bins->count; bin++)
    shares[bin] = 0;
  for (int i = 0; i < levels->count; i++) {
    const double factor = beta == levels->model.beta ? 1 : exp(levels_log_factor(levels, beta, i));
    const double weight = factor * levels->at[i].count[counting];
    shares[(int)((levels->energy[i] - bins->lowest) / bins->width)] += weight;
    total += weight;
  }
  for (int bin = 0; bin < bins->count; bin++)
    shares[bin] /= total;
}

static void all_shares(const Levels *levels, const void *bins, double *values) {
  for (Counting k = 0; k < COUNTING_COUNT; k++)
    histogram_shares(levels, bins, k, levels->model.beta, values + k * MAX_HISTOGRAM_BINS);
}

/* Edges lie at multiples of the width, above the lowest possible energy, so that the histograms of
 * two runs line up. The width is the model's step times 1, 2, 3, 4, 6, 8, 12, ... */
static Bins bins_for(const Levels *levels, double lowest, double highest) {
  const double origin = levels->edge;
  for (int64_t steps = 1;; steps += steps < 2 ? 1 : steps % 3 ? steps / 2 : steps / 3) {
    const double width = (double)steps * levels->step;
    const double first = floor((lowest - origin) / width);
    const double count = floor((highest - origin) / width) - first + 1;
    if (count <= MAX_HISTOGRAM_BINS)
      return (Bins){origin + first * width, width, (int)count};
  }
}

Histogram histogram_between(const LevelSums *level_sums, double lowest, double highest) {
  Histogram histogram = {.bins = bins_for(level_sums_levels(level_sums), lowest, highest)};
  level_sums_jackknife(level_sums, all_shares, &histogram.bins, COUNTING_COUNT * MAX_HISTOGRAM_BINS,
                       (Estimate *)histogram.share);
  return histogram;
}

Histogram histogram_of(const LevelSums *level_sums, const Levels *levels) {
  return histogram_between(level_sums, levels->energy[0], levels->energy[levels->count - 1]);
}
