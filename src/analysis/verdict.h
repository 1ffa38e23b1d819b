/* Whether a run's estimates and errors can be trusted. */
#ifndef LANES_ANALYSIS_VERDICT_H
#define LANES_ANALYSIS_VERDICT_H

#include "estimate/information.h"
#include "estimate/missed.h"
#include "estimate/series.h"
#include "job/job.h"
#include "stats/weights.h"
#include "survey/probes.h"

enum { VERDICT_MAX_REASONS = 12 };

/* No reasons means that they can. A reason also says what to do. */
typedef struct {
  int count;
  char reasons[VERDICT_MAX_REASONS][448];
} Verdict;

void verdict_on_weights(Verdict *verdict, const WeightSums *weights, double tail_index,
                        const Job *job);
/* Each of the `populations` counts as one sample. */
void verdict_on_populations(Verdict *verdict, const WeightSums *populations, const Job *job);
void verdict_on_families(Verdict *verdict, const WeightSums *populations,
                         const WeightSums *families, const Job *job);
void verdict_on_probes(Verdict *verdict, const OutOfReach *out);
/* `tau_int` is the longest of any estimate. */
void verdict_on_chains(Verdict *verdict, double tau_int, int64_t samples, int chains,
                       const Job *job);
void verdict_on_information(Verdict *verdict, const char *partition,
                            const Information *information);

void verdict_on_missed(Verdict *verdict, const LevelSums *level_sums, const Unseen *unseen,
                       double energy_error, const Job *job);
/* `gap` is between the means of cold and of hot starts, in standard errors. */
void verdict_on_starts(Verdict *verdict, double gap, const Job *job);

#endif
