#include "train/schedule.h"

#include "base/base.h"
#include "survey/short_chain.h"

#include <math.h>

/* With no horizon the rate holds for this many steps and then falls as 1 / sqrt(step). It can
 * stall from then on. */
enum { HOLD_STEPS = 1024, REVIEW_EVERY = 256 };

/* The ESS is near 1 if the variance of log w is below this for each review so far, up to a limit.
 * The longer training has taken, the less the rest is worth waiting for. */
static const double SMALL_VARIANCE = 0.01, LARGEST_SMALL_VARIANCE = 0.08;

/* A stage of growth takes this many times as long as the one before; its steps cost 4 times more.
 */
static const double TIME_RATIO = 2, STEP_RATIO = 2.0 / 4;

/* A net that starts cold settles in the first valley that it meets. So where a model may have
 * several, beta rises through this share of a limit, or else through so many steps. */
static const double ANNEAL_SHARE = 2.0 / 3;
enum { ANNEAL_STEPS = 512 };

static bool has_horizon(const TrainOptions *options) {
  return options->steps != NO_LIMIT || options->time != NO_LIMIT;
}

/* This stage and those still to come, in units of this one. */
static double stages_ahead(const TrainState *state, double ratio) {
  return (pow(ratio, (double)state->halvings + 1) - 1) / (ratio - 1);
}

/* The stage's share of what was left of `limit` at its `start`, and how much of that is used. */
static double share_used(double now, double start, double limit, double stages) {
  return now < limit ? (now - start) * stages / (limit - start) : 1;
}

/* How much of the stage's decay is done, from 0 to 1. Small stages have a set length unless a
 * horizon is all that ends training. With no horizon, a stage doubles the steps that it had taken
 * when more stopped paying. */
static double decay_done(const TrainOptions *options, const TrainState *state) {
  const double step = (double)state->step, start = (double)state->stage_step;
  double done = 0;
  if (options->steps != NO_LIMIT)
    done = share_used(step, start, (double)options->steps, stages_ahead(state, STEP_RATIO));
  if (options->time != NO_LIMIT)
    done = fmax(done, share_used(state->seconds, state->stage_seconds, options->time,
                                 stages_ahead(state, TIME_RATIO)));
  if (state->halvings > 0 && (!has_horizon(options) || options->target_ess != NO_LIMIT))
    done = fmax(done, (step - start) * pow(STEP_RATIO, (double)state->halvings) / (2 * HOLD_STEPS));
  /* What a small lattice gains at last does not carry over, so there it never waits for a stall. */
  if (options->ends_small && !train_has_limit(options))
    done = fmax(done, (step - start) * pow(STEP_RATIO, (double)state->halvings) / HOLD_STEPS);
  if (!has_horizon(options) && state->decay_start > 0)
    done = fmax(done, (step - start) / ((double)state->decay_start - start) - 1);
  return fmin(done, 1);
}

double schedule_rate(const TrainOptions *options, const TrainState *state) {
  const double step = (double)(state->step - state->stage_step), done = decay_done(options, state);
  const double rate =
      options->learning_rate * fmin(1, (step + 1) / fmax(1, (double)options->warmup_steps));
  if (options->schedule == SCHEDULE_CONSTANT)
    return rate;
  const double decay = options->schedule == SCHEDULE_COSINE ? (1 + cos(M_PI * done)) / 2 : 1 - done;
  return rate * decay * sqrt(HOLD_STEPS / fmax(HOLD_STEPS, step));
}

int64_t schedule_usual_annealing(const Model *model, const TrainOptions *options, bool may_grow) {
  if (!short_chains_may_stick(model))
    return 0;
  if (options->steps == NO_LIMIT)
    return ANNEAL_STEPS;
  const int64_t share = (int64_t)(ANNEAL_SHARE * (double)options->steps);
  return may_grow ? MIN(share / 2, ANNEAL_STEPS) : share;
}

double schedule_beta_fraction(const TrainOptions *options, const TrainState *state) {
  const double by_steps = (double)(state->step + 1) / fmax(1, (double)options->anneal_steps);
  const double by_time =
      options->time == NO_LIMIT ? 0 : state->seconds / (ANNEAL_SHARE * options->time);
  return fmin(1, fmax(by_steps, by_time));
}

/* The mean variance of log w over the stage's steps after `from`, up to `to`. */
static double mean_variance(const TrainState *state, int64_t from, int64_t to) {
  double total = 0;
  const int64_t first = (state->stage_step + from) / state->stride;
  const int64_t end = MAX((state->stage_step + to) / state->stride, first + 1);
  for (int64_t row = first; row < end; row++)
    total += weights_variance(&state->history[row].weights);
  return total / (double)(end - first);
}

/* ESS is about exp(-variance). Training no longer pays once doubling it has raised the ESS by under
 * 2%, or has cut the variance by under a tenth. */
static bool has_stalled(const TrainOptions *options, const TrainState *state) {
  const int64_t t = state->step - state->stage_step;
  const double before = mean_variance(state, 3 * t / 8, t / 2);
  const double now = mean_variance(state, 3 * t / 4, t);
  const double worthwhile = options->target_ess == NO_LIMIT ? 0.02 : 0;
  return before - now <= fmax(worthwhile, 0.1 * before);
}

/* On the job's lattice, where the variance is 4 times as large for each doubling. */
static bool is_nearly_exact(const TrainState *state) {
  const int64_t t = state->step - state->stage_step;
  return ldexp(mean_variance(state, 3 * t / 4, t), 2 * (int)state->halvings) <=
         fmin(SMALL_VARIANCE * (double)t / REVIEW_EVERY, LARGEST_SMALL_VARIANCE);
}

void schedule_review(const TrainOptions *options, bool seeks_rare_phase, TrainState *state) {
  const int64_t settled = (options->grow ? 2 : 4) * (options->anneal_steps + options->warmup_steps);
  const int64_t in_stage = state->step - state->stage_step;
  if (has_horizon(options) || state->decay_start > 0 || state->step < settled ||
      in_stage % REVIEW_EVERY != 0 || (seeks_rare_phase && in_stage < HOLD_STEPS))
    return;
  if ((options->target_ess == NO_LIMIT && is_nearly_exact(state)) ||
      (state->halvings == 0 && in_stage >= HOLD_STEPS && has_stalled(options, state)))
    state->decay_start = state->step;
}

bool schedule_reached_ess(const TrainOptions *options, const TrainState *state) {
  return options->target_ess != NO_LIMIT &&
         fmin(state->ess, state->previous_ess) >= options->target_ess;
}

bool schedule_wants_growth(const TrainOptions *options, const TrainState *state) {
  return state->halvings > 0 && decay_done(options, state) >= 1;
}

bool schedule_finished(const TrainOptions *options, const TrainState *state) {
  return state->halvings == 0 &&
         (decay_done(options, state) >= 1 || schedule_reached_ess(options, state));
}

double schedule_seconds_left(const TrainOptions *options, const TrainState *state) {
  const double spent = state->seconds - state->stage_seconds, done = decay_done(options, state);
  if (!has_horizon(options) && state->halvings == 0 && !options->ends_small)
    return state->decay_start > 0 ? spent * (1 - done) / (1 + done) : NAN;
  const double by_pace = done > 0 ? spent * (stages_ahead(state, TIME_RATIO) / done - 1) : NAN;
  return fmin(by_pace, options->time == NO_LIMIT ? NAN : options->time - state->seconds);
}
