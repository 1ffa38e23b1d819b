/* Everything that analyze computes for one run, and the forms it is printed in. */
#ifndef LANES_ANALYSIS_RESULTS_H
#define LANES_ANALYSIS_RESULTS_H

#include "analysis/accumulate.h"
#include "analysis/verdict.h"
#include "estimate/annealing_curve.h"
#include "estimate/correlations.h"
#include "estimate/coupling.h"
#include "estimate/overlaps.h"
#include "estimate/phases.h"
#include "estimate/reweight.h"
#include "estimate/series.h"
#include "model/columns.h"
#include "stats/weight_histogram.h"
#include "store/samples.h"

enum { HISTORY_POINTS = 128 };

typedef struct Results {
  const char *path;
  Job job;
  Sampling sampling;
  Survey *survey;
  int64_t train_steps;
  double train_seconds, train_core_seconds;
  SampleTotals samples;

  NisResult nis;                         /* of weighted samples; F_q only of proposed ones */
  ChainEstimate chain[OBSERVABLE_COUNT]; /* NMCMC on proposed samples, or the chains' own */
  Estimate wide[OBSERVABLE_COUNT];       /* the best ones, withheld or not */
  /* The means of model_columns. The first are the best ones. Only chains have a tau_int. */
  ChainEstimate columns[MAX_MEASURED], nmcmc_columns[MAX_MEASURED];
  Unseen unseen;
  /* Of the net's plain weights, which for a run that resamples are its pilot's. */
  WeightSums plain_weights;
  Estimate variational_free_energy;
  WeightSums populations, families; /* of such a run; each counts as one sample */
  double acceptance, tail_index;
  OutOfReach out_of_reach;
  AnnealingCurve annealing; /* empty for other sources */

  Correlations correlations, nmcmc_correlations; /* if it shows estimates */
  Overlaps overlaps;                             /* these two of a graph */
  LowestSample lowest;
  Information information[MAX_PARTITIONS];
  HistoryRow history[HISTORY_POINTS + MAX_HALVINGS + 2];
  int history_rows;
  WeightHistogram weight_histogram;
  Autocorrelation autocorrelation;
  float *examples; /* these two only for a report */
  char *provenance;
  LevelSums *level_sums; /* NULL once results_forget_levels has been called */
  Histogram histogram;
  Phases phases;
  Reweighted *reweighted;
  int reweighted_count;
  ReweightedCoupling *reweighted_coupling;
  int reweighted_coupling_count;
  bool has_exact;
  ExactResults exact;
  Verdict verdict;
  bool shows_estimates;
  const struct Results *reference; /* see comparison.h */
  bool repeats; /* a better run has the same random numbers, so this one counts in nothing that
                   combines runs */
} Results;

bool results_compute(const char *path, const AnalysisOptions *options, Results *results,
                     LanesError *error);
void results_release(Results *results);
/* They take most of its memory, and serve only to combine it with other runs of its model. */
void results_forget_levels(Results *results);

Estimate results_best(const Results *results, Observable which);
/* NaN where there is no closed form. */
double results_exact(const Results *results, Observable which);
double results_exact_free_energy(const Results *results);
/* Of the energy in the samples that are reweighted. */
double results_tau_int(const Results *results);
/* The same of the slowest estimate. */
double results_longest_tau_int(const Results *results);

/* The single numbers that a run estimates. */
enum {
  QUANTITY_LOG_Z,
  QUANTITY_FREE_ENERGY,
  QUANTITY_ENTROPY,
  QUANTITY_OBSERVABLES,
  QUANTITY_COLUMNS = QUANTITY_OBSERVABLES + OBSERVABLE_COUNT,
  QUANTITY_OVERLAPS = QUANTITY_COLUMNS + MAX_MEASURED, /* the first is the mean of q^2 */
  QUANTITY_OVERLAP_BINDER,
  QUANTITY_OVERLAP_LENGTH,
  QUANTITY_OVERLAP_FOURTH,
  QUANTITY_LENGTH,
  QUANTITY_CONNECTED_LENGTH, /* in an ordered phase */
  QUANTITY_KINDS
};

/* Which of the overlap's values each of those quantities is. */
static const int SHOWN_OVERLAPS[] = {OVERLAP_SQUARED, OVERLAP_BINDER, OVERLAP_LENGTH,
                                     OVERLAP_FOURTH};

/* NaN stands for what the run does not have. A column that the model lacks has no name. */
typedef struct {
  const char *name, *label;
  Estimate best;
  double exact;
  Doubt doubt; /* that its error includes */
  bool is_term;
} Quantity;

Quantity results_quantity(const Results *results, int which);

/* For means over runs. A run withholds an observable by what it happened to see, so there it counts
 * all the same. */
Estimate results_for_averaging(const Results *results, int which);

/* An estimate that a reliable run does not show. Its name is its path in the run's JSON. */
typedef struct {
  char name[64];
  const char *label, *reason;
  bool is_of_nmcmc;
} Withheld;

enum { MAX_WITHHELD = 2 * (OBSERVABLE_COUNT + 3) + OVERLAP_VALUES };

/* Returns their number. */
int results_withheld(const Results *results, Withheld list[MAX_WITHHELD]);

/* -1 if it shows no mutual information of that name. */
int results_find_partition(const Results *results, const char *name);

#endif
