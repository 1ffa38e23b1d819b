/* The distribution of the energy. */
#ifndef LANES_STATS_HISTOGRAM_H
#define LANES_STATS_HISTOGRAM_H

#include "stats/spectrum.h"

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
Histogram histogram_of(const Spectrum *spectrum, const Levels *levels);
/* With bins that span these total energies, which must enclose all of the spectrum's. */
Histogram histogram_between(const Spectrum *spectrum, double lowest, double highest);

#endif
