/* The one pass over a run's samples, which feeds every estimator. */
#ifndef LANES_ANALYSIS_ACCUMULATE_H
#define LANES_ANALYSIS_ACCUMULATE_H

#include "analysis/options.h"
#include "estimate/correlations.h"
#include "estimate/coupling.h"
#include "estimate/energy_levels.h"
#include "estimate/families.h"
#include "estimate/information.h"
#include "estimate/nmcmc.h"
#include "estimate/representatives.h"
#include "stats/tail.h"
#include "stats/weight_histogram.h"
#include "store/samples.h"

/* The first sample with the lowest energy. */
typedef struct {
  double energy;
  int64_t sample;
  uint8_t *spins; /* packed */
} LowestSample;

/* What a run does not have is NULL or zero. */
typedef struct {
  MomentBasis basis;
  Series *series; /* of the chains, or of NMCMC */
  LevelSums *level_sums;
  ColumnSums columns;
  CorrelatorSums *correlations;
  CouplingSums *couplings;
  /* Of a graph */
  Representatives representatives;
  LowestSample lowest;
  /* Of weighted samples */
  Nis *nis;
  double log_unit; /* of the scaled weights */
  Tail *tail;
  Families families; /* of a net that resamples */
                     /* Of proposed ones */
  Nmcmc nmcmc;
  ColumnSums nmcmc_columns;
  CorrelatorSums *nmcmc_correlations;
  InformationSums information;
  WeightHistogram weight_histogram;
} Accumulated;

/* The set must hold samples and a survey, and its model the options' term. Release `all` also after
 * a failure. */
bool accumulate_samples(const SampleSet *set, const AnalysisOptions *options, Accumulated *all,
                        LanesError *error);
void accumulated_release(Accumulated *all);

#endif
