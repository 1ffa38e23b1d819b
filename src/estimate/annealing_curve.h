/* What an annealing run has measured on its way, at each knot of its schedule. t is beta, or for a
 * field the factor of its hopping term; a field's energy is its action at that t. */
#ifndef LANES_ESTIMATE_ANNEALING_CURVE_H
#define LANES_ESTIMATE_ANNEALING_CURVE_H

#include "measure/observables.h"
#include "store/samples.h"

/* Resampling copies a member about so often before its excitation decays. */
static const double ANNEALING_LIFETIME = 2;

/* The errors are NaN while there is only one population. */
typedef struct {
  double t;
  Estimate log_z, observables[OBSERVABLE_COUNT], columns[MAX_MEASURED];
} AnnealingPoint;

/* With t rising. Release `points` with free(). */
typedef struct {
  int count;
  AnnealingPoint *points;
} AnnealingCurve;

/* After a failure the curve is empty. */
bool annealing_curve_read(const SampleSet *set, AnnealingCurve *curve, LanesError *error);

#endif
