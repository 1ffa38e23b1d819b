/* Runs of the same model side by side: what an error of a given size costs in each. */
#ifndef LANES_ANALYSIS_COMPARISON_H
#define LANES_ANALYSIS_COMPARISON_H

#include "analysis/results.h"

enum { COMPARED_COUNT = 3 };
extern const Observable compared_observables[COMPARED_COUNT];

typedef struct {
  double cost;                /* error^2 x core-seconds of sampling */
  double ratio;               /* to the reference's cost; the square of the errors' ratio */
  double ratio_with_training; /* the same with both stages counted */
  double samples_to_repay;    /* after which training has paid off; NaN if it never does */
} Comparison;

/* Sets each run's reference. Among two or more runs of one model that show estimates, that is the
 * run without a net that has the cheapest energy, or else the first run. Replicas of one sampler
 * have none. */
void comparison_choose_references(Results *runs, int count);

/* Gives the runs of each model the same bins. Their phases, found with their own bins, stay. */
void comparison_share_bins(Results *runs, int count);

Comparison comparison_of(const Results *run, const Results *reference, Observable which);

#endif
