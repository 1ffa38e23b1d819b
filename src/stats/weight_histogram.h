/* The distribution of ln w. */
#ifndef LANES_STATS_WEIGHT_HISTOGRAM_H
#define LANES_STATS_WEIGHT_HISTOGRAM_H

#include "stats/weights.h"

#include <stdint.h>

enum { WEIGHT_BINS = 64 };

/* All zeros at first. The first samples fix the range; the end bins also take all beyond it. */
typedef struct {
  double lowest, width;
  int64_t counts[WEIGHT_BINS];
} WeightHistogram;

void weight_histogram_add(WeightHistogram *histogram, const double *log_w, int64_t count);

#endif
