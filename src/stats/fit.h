/* Weighted least squares. */
#ifndef LANES_STATS_FIT_H
#define LANES_STATS_FIT_H

#include "stats/estimate.h"

typedef struct {
  Estimate slope, intercept;
  double chi2;
} Line;

/* y = slope x + intercept, for independent y at two or more different x. */
Line fit_line(const double *x, const Estimate *y, int count);

#endif
