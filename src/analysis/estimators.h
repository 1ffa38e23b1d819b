/* One pass over a run's samples. */
#ifndef LANES_ANALYSIS_ESTIMATORS_H
#define LANES_ANALYSIS_ESTIMATORS_H

#include "analysis/results.h"

/* Fills in all of `results` that follows from the samples; its job must be there. */
bool estimators_run(const SampleSet *set, const AnalysisOptions *options, Results *results,
                    LanesError *error);

#endif
