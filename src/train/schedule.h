/* The learning rate, the annealing of beta and the end of training: functions of the state alone,
 * so that a restart cannot change them. */
#ifndef LANES_TRAIN_SCHEDULE_H
#define LANES_TRAIN_SCHEDULE_H

#include "train/options.h"
#include "train/state.h"

#include <stdbool.h>

double schedule_rate(const TrainOptions *options, const TrainState *state);
/* The default of anneal_steps, given the limits of training. With growth it ends in the first
 * stage. */
int64_t schedule_usual_annealing(const Model *model, const TrainOptions *options, bool may_grow);
/* The fraction of the job's beta to train towards now. */
double schedule_beta_fraction(const TrainOptions *options, const TrainState *state);
/* Call after each step: where the job sets no horizon, sets one once more no longer pays.
 * A net that seeks a rare phase is given time to find it. */
void schedule_review(const TrainOptions *options, bool seeks_rare_phase, TrainState *state);

bool schedule_reached_ess(const TrainOptions *options, const TrainState *state);
/* Whether a small stage of growth is over. */
bool schedule_wants_growth(const TrainOptions *options, const TrainState *state);
bool schedule_finished(const TrainOptions *options, const TrainState *state);
/* NaN while the end is not known. */
double schedule_seconds_left(const TrainOptions *options, const TrainState *state);

#endif
