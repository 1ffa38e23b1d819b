/* Observables as continuous functions of beta, from runs of one model and size. At each beta every
 * run is reweighted, and counts by its effective samples there. */
#ifndef LANES_ESTIMATE_CURVE_H
#define LANES_ESTIMATE_CURVE_H

#include "estimate/reweight.h"

typedef struct {
  const LevelSums *level_sums;
  double tau_int;
  bool has_log_z;
} CurveSource;

typedef struct {
  CurveSource *sources;
  int count;
} Curve;

/* Its weight is 0 where no run supports beta. ln Z is NaN unless a net does. */
ReweightedBlocks curve_at(const Curve *curve, double beta);

/* The beta range that the runs can be expected to support, and the step over which the curve is
 * smooth. */
typedef struct {
  double low, high, step;
} CurveRange;

CurveRange curve_range(const Curve *curve);

/* Where something happens. The value of beta is NaN if it does not. */
typedef struct {
  Estimate beta, height;
} Landmark;

/* The susceptibility's clearest maximum within the range. */
Landmark curve_peak(const Curve *curve);
/* Where the larger lattice's Binder cumulant rises above the smaller's, by more than their errors
 * on both sides. */
Landmark curve_crossing(const Curve *smaller, const Curve *larger);

#endif
