/* The overlap q = sum s s' / N between independent samples of a glass. */
#ifndef LANES_ESTIMATE_OVERLAPS_H
#define LANES_ESTIMATE_OVERLAPS_H

#include "estimate/representatives.h"
#include "estimate/unseen.h"

enum { OVERLAP_BINS = 41, FEWEST_OVERLAP_BLOCKS = 4 };

/* Means over pairs. The last is of |q(k)|^2 at the least momentum, over the axes of overlap_side.
 */
enum { OVERLAP_SQUARED, OVERLAP_FOURTH, OVERLAP_AT_MOMENTUM, OVERLAP_MOMENTS };
/* What is estimated from them. */
enum { OVERLAP_BINDER = OVERLAP_MOMENTS, OVERLAP_LENGTH, OVERLAP_VALUES };

typedef struct {
  Estimate of[OVERLAP_VALUES]; /* NaN where there is none */
  Doubt doubts[OVERLAP_VALUES];
  int bins;
  double q[OVERLAP_BINS];
  Estimate density[OVERLAP_BINS];
} Overlaps;

/* The longest periodic side, along which the correlation length is taken. It is 0 if there is none,
 * or if a field makes the overlap's own correlations something else. */
int overlap_side(const Model *model);
/* Fills OVERLAP_VALUES from the moments. */
void overlap_values(const Model *model, const double *moments, double *values);

Overlaps overlaps_of(const Representatives *all, const Unseen *unseen);

#endif
