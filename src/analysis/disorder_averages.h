/* Averages over the instances of random couplings. */
#ifndef LANES_ANALYSIS_DISORDER_AVERAGES_H
#define LANES_ANALYSIS_DISORDER_AVERAGES_H

#include "analysis/results.h"

/* The instances of one ensemble, at one size and beta. */
typedef struct {
  const Results **runs; /* one for each instance, by rising number */
  int count;
  int unreliable;
  const char *withheld; /* why it has no estimates, or NULL */
  Estimate of[QUANTITY_LENGTH], lowest_energy;
  Overlaps overlaps;
} DisorderAverage;

/* Where the overlap's Binder cumulant, or its correlation length over L, is the same at two sizes.
 */
typedef struct {
  const Model *model; /* of the larger size */
  int smaller_side;
  int which; /* OVERLAP_BINDER or OVERLAP_LENGTH */
  Estimate beta, height;
} DisorderCrossing;

typedef struct {
  DisorderAverage *of; /* by ensemble, then by rising size, and then by rising beta */
  int count;
  DisorderCrossing *crossings;
  int crossing_count;
  const Results **runs;
} DisorderAverages;

/* Borrows the runs. `has_gaps` says that some were asked for and could not be read. */
DisorderAverages disorder_averages_of(const Results *runs, int count, bool has_gaps, bool force);
void disorder_averages_release(DisorderAverages *all);

static inline const Model *average_model(const DisorderAverage *average) {
  return &average->runs[0]->job.model;
}

/* Whether they differ only in beta. */
bool averages_share_curve(const DisorderAverage *a, const DisorderAverage *b);

/* For the crossings. The overlap's values, without the instances whose number is `left_out` modulo
 * `blocks`; a negative one leaves all in. */
void average_overlap_values(const DisorderAverage *average, int64_t left_out, int64_t blocks,
                            double values[OVERLAP_VALUES]);
void disorder_find_crossings(DisorderAverages *all);

#endif
