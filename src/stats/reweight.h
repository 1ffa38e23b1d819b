/* Estimates at a beta near the run's own. */
#ifndef LANES_STATS_REWEIGHT_H
#define LANES_STATS_REWEIGHT_H

#include "stats/spectrum.h"

typedef struct {
  double beta;
  double ess;     /* of the weights at that beta */
  bool supported; /* the estimates are there only if so */
  Estimate log_z; /* for chains, ln Z less that at the run's beta */
  Estimate observables[OBSERVABLE_COUNT];
} Reweighted;

/* `tau_int` is that of the energy in Markov chains, and 1/2 for a net. */
Reweighted reweight(const Spectrum *spectrum, const Levels *levels, double beta, double tau_int);

#endif
