/* The one pass over a run's samples, which feeds every estimator. */
#ifndef LANES_ANALYSIS_ACCUMULATE_H
#define LANES_ANALYSIS_ACCUMULATE_H

#include "estimate/correlations.h"
#include "estimate/energy_levels.h"
#include "estimate/information.h"
#include "estimate/nmcmc.h"
#include "stats/tail.h"
#include "stats/weight_histogram.h"
#include "store/samples.h"

/* Only a net has the members from `nis` on. Its series is that of NMCMC. */
typedef struct {
  MomentBasis basis;
  Series *series;
  LevelSums *level_sums;
  CorrelatorSums *correlations;
  Nis *nis;
  double log_unit; /* of the scaled weights */
  Tail *tail;
  Nmcmc nmcmc;
  CorrelatorSums *nmcmc_correlations;
  InformationSums information;
  WeightHistogram weight_histogram;
} Accumulated;

/* The set must hold samples. Release `all` also after a failure. */
bool accumulate_samples(const SampleSet *set, Accumulated *all, LanesError *error);
void accumulated_release(Accumulated *all);

#endif
