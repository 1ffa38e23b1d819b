#include "train/schedule.h"

#include <math.h>

/* With no horizon the rate holds for this many steps and then falls as 1 / sqrt(step). Progress is
 * reviewed from then on. */
enum { HOLD_STEPS = 1024, REVIEW_EVERY = 256 };

static bool has_horizon(const TrainOptions *options) {
  return options->steps != NO_LIMIT || options->time != NO_LIMIT;
}

/* How much of the decay is done, from 0 to 1. A found horizon doubles the steps taken so far. */
static double decay_done(const TrainOptions *options, const TrainState *state) {
  const double step = (double)state->step;
  double done = 0;
  if (options->steps != NO_LIMIT)
    done = options->steps > 0 ? step / (double)options->steps : 1;
  if (options->time != NO_LIMIT)
    done = fmax(done, state->seconds / options->time);
  if (!has_horizon(options) && state->decay_start > 0)
    done = step / (double)state->decay_start - 1;
  return fmin(done, 1);
}

double schedule_rate(const TrainOptions *options, const TrainState *state) {
  const double step = (double)state->step, done = decay_done(options, state);
  const double rate =
      options->learning_rate * fmin(1, (step + 1) / fmax(1, (double)options->warmup_steps));
  if (options->schedule == SCHEDULE_CONSTANT)
    return rate;
  const double decay = options->schedule == SCHEDULE_COSINE ? (1 + cos(M_PI * done)) / 2 : 1 - done;
  return rate * decay * sqrt(HOLD_STEPS / fmax(HOLD_STEPS, step));
}

double schedule_beta_fraction(const TrainOptions *options, const TrainState *state) {
  return fmin(1, (double)(state->step + 1) / fmax(1, (double)options->anneal_steps));
}

/* The mean variance of log w over the steps after `from`, up to `to`. */
static double mean_variance(const TrainState *state, int64_t from, int64_t to) {
  double total = 0;
  const int64_t first = from / state->stride, end = to / state->stride;
  for (int64_t row = first; row < end; row++)
    total += weights_variance(&state->history[row].weights);
  return total / (double)(end - first);
}

/* ESS is about exp(-variance). Training no longer pays once doubling it has raised the ESS by under
 * 2%, or has cut the variance by under a tenth. */
static bool has_stalled(const TrainOptions *options, const TrainState *state) {
  const int64_t t = state->step;
  const double before = mean_variance(state, 3 * t / 8, t / 2);
  const double now = mean_variance(state, 3 * t / 4, t);
  const double worthwhile = options->target_ess == NO_LIMIT ? 0.02 : 0;
  return before - now <= fmax(worthwhile, 0.1 * before);
}

void schedule_review(const TrainOptions *options, TrainState *state) {
  const int64_t settled = 4 * (options->anneal_steps + options->warmup_steps);
  if (!has_horizon(options) && state->decay_start == 0 && state->step >= HOLD_STEPS &&
      state->step >= settled && state->step % REVIEW_EVERY == 0 && has_stalled(options, state))
    state->decay_start = state->step;
}

bool schedule_reached_ess(const TrainOptions *options, const TrainState *state) {
  return options->target_ess != NO_LIMIT &&
         fmin(state->ess, state->previous_ess) >= options->target_ess;
}

bool schedule_finished(const TrainOptions *options, const TrainState *state) {
  return decay_done(options, state) >= 1 || schedule_reached_ess(options, state);
}

double schedule_seconds_left(const TrainOptions *options, const TrainState *state) {
  const double per_step = state->step ? state->seconds / (double)state->step : NAN;
  const int64_t last = has_horizon(options) ? options->steps : 2 * state->decay_start;
  const double by_steps = last > 0 ? per_step * (double)(last - state->step) : NAN;
  return fmin(by_steps, options->time == NO_LIMIT ? NAN : options->time - state->seconds);
}
