/* Whether a run's estimates and errors can be trusted. */
#ifndef LANES_ANALYSIS_VERDICT_H
#define LANES_ANALYSIS_VERDICT_H

#include "estimate/information.h"
#include "estimate/phases.h"
#include "estimate/series.h"
#include "stats/weights.h"
#include "survey/probes.h"
#include "train/options.h"

enum { VERDICT_MAX_REASONS = 12 };

/* No reasons means that they can. A reason also says what to do. */
typedef struct {
  int count;
  char reasons[VERDICT_MAX_REASONS][448];
} Verdict;

void verdict_on_weights(Verdict *verdict, const WeightSums *weights, double tail_index,
                        const Model *model, const TrainOptions *training);
void verdict_on_probes(Verdict *verdict, const OutOfReach *out);
/* `length` is the number of measurements in each chain. */
void verdict_on_chains(Verdict *verdict, const ChainEstimate estimates[OBSERVABLE_COUNT],
                       int64_t length);
void verdict_on_information(Verdict *verdict, const char *partition,
                            const Information *information);

void verdict_on_phases(Verdict *verdict, const Levels *levels, double energy_error);
/* `gap` is between the means of cold and of hot starts, in standard errors. */
void verdict_on_starts(Verdict *verdict, double gap);

#endif
