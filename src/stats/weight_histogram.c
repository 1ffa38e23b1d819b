#include "stats/weight_histogram.h"

#include <math.h>

/* In standard deviations, to either side of the mean. */
static const double RANGE = 8;

void weight_histogram_add(WeightHistogram *histogram, const double *log_w, int64_t count) {
  if (histogram->width == 0) {
    const WeightSums first = weights_of(log_w, count);
    const double spread = fmax(sqrt(weights_variance(&first)), 1e-6);
    histogram->lowest = first.mean - RANGE * spread;
    histogram->width = 2 * RANGE * spread / WEIGHT_BINS;
  }
  const double lowest = histogram->lowest, scale = 1 / histogram->width;
  for (int64_t i = 0; i < count; i++) {
    const double bin = (log_w[i] - lowest) * scale;
    histogram->counts[(int)(bin < 0 ? 0 : bin > WEIGHT_BINS - 1 ? WEIGHT_BINS - 1 : bin)]++;
  }
}
