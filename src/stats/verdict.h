/* Whether a run's estimates and errors can be trusted. */
#ifndef LANES_STATS_VERDICT_H
#define LANES_STATS_VERDICT_H

#include "stats/series.h"
#include "stats/weights.h"

enum { VERDICT_MAX_REASONS = 8 };

/* No reasons means that they can. A reason also says what to do. */
typedef struct {
  int count;
  char reasons[VERDICT_MAX_REASONS][256];
} Verdict;

void verdict_on_weights(Verdict *verdict, const WeightSums *weights);
/* `length` is the number of measurements in each chain. */
void verdict_on_chains(Verdict *verdict, const ChainEstimate estimates[OBSERVABLE_COUNT],
                       int64_t length);

#endif
