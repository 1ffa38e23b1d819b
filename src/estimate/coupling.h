/* Estimates at another coupling of one term, near the run's own. */
#ifndef LANES_ESTIMATE_COUPLING_H
#define LANES_ESTIMATE_COUPLING_H

#include "measure/observables.h"

typedef struct {
  int term;
  double J;
  double ess;     /* of the weights at that coupling */
  bool supported; /* the estimates are there only if so */
  Estimate log_z; /* for chains, ln Z less that at the run's coupling */
  Estimate observables[OBSERVABLE_COUNT], columns[MAX_MEASURED];
} ReweightedCoupling;

#endif
