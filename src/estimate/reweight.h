/* Estimates at a beta near the run's own. */
#ifndef LANES_ESTIMATE_REWEIGHT_H
#define LANES_ESTIMATE_REWEIGHT_H

#include "estimate/energy_levels.h"

typedef struct {
  double beta;
  double ess;     /* of the weights at that beta */
  bool supported; /* the estimates are there only if so */
  Estimate log_z; /* for chains, ln Z less that at the run's beta */
  Estimate observables[OBSERVABLE_COUNT];
} Reweighted;

/* The observables, then ln Z. */
enum { REWEIGHTED_LOG_Z = OBSERVABLE_COUNT, REWEIGHTED_COUNT };

/* For combining runs. `weight` falls smoothly to 0 where the support ends. */
typedef struct {
  double weight;
  Resampled of[REWEIGHTED_COUNT];
  double doubt[REWEIGHTED_COUNT]; /* the random part of it */
} ReweightedBlocks;

Estimate reweighted_estimate(const ReweightedBlocks *blocks, int which);

/* How well the samples serve at another beta. The weight is 0 if they do not. */
typedef struct {
  double ess, weight;
} Support;

/* `tau_int` is that of the energy in Markov chains, and 1/2 for independent samples. `log_growth`
 * is the most that one more changed site gains there. */
Support reweight_support(const Levels *levels, double beta, double tau_int, double log_growth);

/* `blocks` may be NULL. */
Reweighted reweight(const LevelSums *level_sums, double beta, double tau_int,
                    ReweightedBlocks *blocks);

#endif
