/* How far training has come: with the weights and the optimiser's state, all that a restart needs.
 */
#ifndef LANES_TRAIN_STATE_H
#define LANES_TRAIN_STATE_H

#include "stats/weights.h"
#include "train/stages.h"

#include <stdint.h>

enum { HISTORY_ROWS = 2048 };

/* Pools the batches of `stride` consecutive steps. */
typedef struct {
  WeightSums weights;            /* at the job's beta, also while annealing */
  double step;                   /* steps done after the last of them */
  double rate, beta, seconds, L; /* at the last of them; L is the longest side */
} HistoryRow;

typedef struct {
  int64_t step;
  double seconds, core_seconds;
  int64_t halvings;   /* of the job's lattice, in this stage of growth */
  int64_t stage_step; /* when the stage began */
  double stage_seconds;
  int64_t decay_start; /* with no limit in steps or time: the step at which more stopped paying */
  WeightSums window;   /* the batches since `ess` was last measured */
  double ess, previous_ess;
  double variance;          /* of log w, averaged over the latest steps; 0 before the first */
  double best_loss;         /* the lowest <beta E + log q> that a batch has surely reached */
  double rare_phase_offset; /* see rare_phase.h */
  int64_t stride, rows;     /* when the history is full, its rows merge in pairs */
  HistoryRow history[HISTORY_ROWS];
} TrainState;

/* The history as users plot it. The model is the job's. */
enum {
  CURVE_STEP,
  CURVE_BOUND,
  CURVE_VARIANCE,
  CURVE_ESS,
  CURVE_RATE,
  CURVE_BETA,
  CURVE_SIDE,
  CURVE_SECONDS,
  HISTORY_CURVES
};
extern const char *const history_curve_names[HISTORY_CURVES];
double history_curve(const HistoryRow *row, const Model *model, const Stages *stages, int curve);

/* Pools their batches, unless they are of different stages. */
HistoryRow history_merged(HistoryRow earlier, HistoryRow later);

void train_state_start(TrainState *state);
/* Begins the next stage of growth. */
void train_state_grow(TrainState *state);
/* Counts one step, whose batch and settings are in `latest`. */
void train_state_record(TrainState *state, HistoryRow latest);

#endif
