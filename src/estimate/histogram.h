/* The distribution of the energy. */
#ifndef LANES_ESTIMATE_HISTOGRAM_H
#define LANES_ESTIMATE_HISTOGRAM_H

#include "estimate/energy_levels.h"

enum { MAX_HISTOGRAM_BINS = 48 };

/* In total energy. Each bin spans the same number of the model's levels. */
typedef struct {
  double lowest, width; /* the first bin's lower edge */
  int count;
} Bins;

typedef struct {
  Bins bins;
  Estimate share[COUNTING_COUNT][MAX_HISTOGRAM_BINS]; /* of the probability in each bin */
} Histogram;

static inline double bins_centre(const Bins *bins, int bin) {
  return bins->lowest + (bin + 0.5) * bins->width;
}

/* The share of each bin at `beta`. */
void histogram_shares(const Levels *levels, const Bins *bins, Counting counting, double beta,
                      double *shares);
Histogram histogram_of(const LevelSums *level_sums, const Levels *levels);
/* With bins that span these total energies, which must enclose all levels. */
Histogram histogram_between(const LevelSums *level_sums, double lowest, double highest);

#endif
