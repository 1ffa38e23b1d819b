/* Everything that analyze computes for one run, and the forms it is printed in. */
#ifndef LANES_ANALYSIS_RESULTS_H
#define LANES_ANALYSIS_RESULTS_H

#include "analysis/analysis.h"
#include "stats/correlations.h"
#include "stats/phases.h"
#include "stats/reweight.h"
#include "stats/series.h"
#include "stats/verdict.h"
#include "store/samples.h"

typedef struct {
  const char *path;
  Job job;
  int64_t train_steps;
  double train_seconds, train_core_seconds;
  SampleTotals samples;

  NisResult nis;                         /* of a net */
  ChainEstimate chain[OBSERVABLE_COUNT]; /* a net's NMCMC, or the chains' own */
  double acceptance, tail_index;
  OutOfReach out_of_reach;

  Correlations correlations, nmcmc_correlations; /* if it shows estimates */
  Information information[MAX_PARTITIONS];
  Histogram histogram;
  Phases phases;
  Reweighted *reweighted;
  int reweighted_count;
  bool has_exact;
  LanesExact exact;
  Verdict verdict;
  bool shows_estimates;
  bool repeats; /* an earlier run has the same random numbers, so this one counts in nothing that
                   combines runs */
} Results;

bool results_compute(const char *path, const AnalysisOptions *options, Results *results,
                     LanesError *error);
void results_release(Results *results);

Estimate results_best(const Results *results, Observable which);
/* NaN where there is no closed form. */
double results_exact(const Results *results, Observable which);
double results_exact_free_energy(const Results *results);

#endif
