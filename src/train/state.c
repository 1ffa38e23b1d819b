#include "train/state.h"

#include <math.h>
#include <string.h>

/* A single batch overestimates the ESS. */
enum { ESS_WINDOW = 4096 };

void train_state_start(TrainState *state) {
  memset(state, 0, sizeof *state);
  state->best_loss = INFINITY;
  state->stride = 1;
}

void train_state_grow(TrainState *state) {
  state->halvings--;
  state->stage_step = state->step;
  state->stage_seconds = state->seconds;
  state->window = (WeightSums){0};
  state->ess = state->previous_ess = state->variance = state->rare_phase_offset = 0;
  state->decay_start = 0;
  state->best_loss = INFINITY;
}

const char *const history_curve_names[HISTORY_CURVES] = {
    "step", "variational_free_energy", "variance", "ess", "learning_rate", "beta", "L", "seconds"};

double history_curve(const HistoryRow *row, const Model *model, const Stages *stages, int curve) {
  int stage = stages->count - 1;
  while (stage > 0 && lattice_longest_side(&stages->of[stage]) != row->L)
    stage--;
  const double scale = model->beta * lattice_sites(&stages->of[stage]);
  const double values[HISTORY_CURVES] = {row->step,
                                         scale > 0 ? -row->weights.mean / scale : NAN,
                                         weights_variance(&row->weights),
                                         weights_ess(&row->weights),
                                         row->rate,
                                         row->beta,
                                         row->L,
                                         row->seconds};
  return values[curve];
}

HistoryRow history_merged(HistoryRow earlier, HistoryRow later) {
  if (earlier.L == later.L) {
    weights_merge(&earlier.weights, &later.weights);
    later.weights = earlier.weights;
  }
  return later;
}

void train_state_record(TrainState *state, HistoryRow latest) {
  if (state->step == HISTORY_ROWS * state->stride) {
    for (ptrdiff_t i = 0; i < HISTORY_ROWS / 2; i++)
      state->history[i] = history_merged(state->history[2 * i], state->history[2 * i + 1]);
    state->stride *= 2;
  }
  const int64_t row = state->step / state->stride;
  latest.step = (double)(state->step + 1);
  state->history[row] =
      state->step % state->stride ? history_merged(state->history[row], latest) : latest;
  state->rows = row + 1;
  state->step++;

  weights_merge(&state->window, &latest.weights);
  if (state->window.count >= ESS_WINDOW) {
    state->previous_ess = state->ess;
    state->ess = weights_ess(&state->window);
    state->window = (WeightSums){0};
  }
}
