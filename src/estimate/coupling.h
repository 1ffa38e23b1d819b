/* Estimates at another coupling of one term, near the run's own. */
#ifndef LANES_ESTIMATE_COUPLING_H
#define LANES_ESTIMATE_COUPLING_H

#include "estimate/column_sums.h"
#include "estimate/energy_levels.h"

typedef struct {
  int term;
  double J;
  double ess;     /* of the weights at that coupling */
  bool supported; /* the estimates are there only if so */
  Estimate log_z; /* for chains, ln Z less that at the run's coupling */
  Estimate observables[OBSERVABLE_COUNT], columns[MAX_MEASURED];
} ReweightedCoupling;

typedef struct CouplingSums CouplingSums;

/* For `count` couplings of the term. */
CouplingSums *coupling_sums_create(const MomentBasis *basis, int term, const double *couplings,
                                   int count, Layout layout);
void coupling_sums_destroy(CouplingSums *sums);
/* `weights` may be NULL. */
void coupling_sums_add(CouplingSums *sums, const SampleView *samples, const ColumnView *columns,
                       const ScaledWeights *weights);

/* Call it once, for it fills in all `results`. `run` has the same samples by their energy, and
 * `tau_int` is as for reweight_support. */
void coupling_results(CouplingSums *sums, const LevelSums *run, double tau_int,
                      ReweightedCoupling *results);

#endif
