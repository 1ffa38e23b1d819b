/* The loop that trains a net or thermalises chains, with its clock, checkpoints and progress. */
#include "app/run.h"
#include "app/stop.h"
#include "base/base.h"
#include "train/schedule.h"

#include <inttypes.h>
#include <math.h>

static double latest_ess(const Run *run) {
  return run->training->ess > 0 ? run->training->ess : weights_ess(&run->trainer->batch);
}

static void show_progress(Run *run) {
  const TrainState *state = run->training;
  const double left = schedule_seconds_left(&run->job.train, state);
  if (run->chains) {
    progress_update(&run->progress, "thermalize: sweep %" PRId64 ", %s left", state->step,
                    duration_text(left).text);
    return;
  }
  char stage[32] = "";
  if (state->halvings > 0 || state->stage_step > 0)
    append(stage, sizeof stage, "L = %d of %d, ", run->sampler->model.L, run->job.model.L);
  char end[64] = "";
  if (!isnan(left))
    append(end, sizeof end, ", %s left", duration_text(left).text);
  else if (run->job.train.target_ess ==
           NO_LIMIT) /* the decay takes as long as the stage has so far */
    append(end, sizeof end, ", at least %s left",
           duration_text(state->seconds - state->stage_seconds).text);
  progress_update(&run->progress, "train: %sstep %" PRId64 ", var(log w) %.3g, ESS %.3f%s", stage,
                  state->step, weights_variance(&run->trainer->batch), latest_ess(run), end);
}

static void show_end(Run *run) {
  const TrainState *state = run->training;
  if (run->chains)
    progress_note(&run->progress, "thermalized: %" PRId64 " sweeps of %d chains in %s", state->step,
                  run->job.sample.chains, duration_text(state->seconds).text);
  else
    progress_note(&run->progress, "trained: %" PRId64 " steps in %s, ESS %.3f", state->step,
                  duration_text(state->seconds).text, latest_ess(run));
  if (run->job.train.target_ess != NO_LIMIT && !schedule_reached_ess(&run->job.train, state))
    progress_note(&run->progress, "note: training ended below train.target_ess");
  if (state->step < run->job.train.anneal_steps)
    progress_note(&run->progress, "note: training ended before train.anneal_steps, short of beta");
}

static void advance(Run *run) {
  if (run->chains)
    ensemble_thermalize(run->chains, run->training->step++);
  else if (schedule_wants_growth(&run->job.train, run->training))
    run_grow(run);
  else
    trainer_update(run->trainer);
}

bool run_train(Run *run, LanesError *error) {
  const TrainOptions *options = &run->job.train;
  TrainState *state = run->training;
  if (schedule_finished(options, state))
    return true;
  const int64_t first_step = state->step;
  Pulse last = stop_pulse(&run->job, run->team);
  double saved_at = last.now;
  while (run->chains || trainer_evaluate(run->trainer, error)) {
    const Pulse pulse = stop_pulse(&run->job, run->team);
    state->seconds += pulse.now - last.now;
    state->core_seconds += (pulse.now - last.now) * run->team->workers;
    last = pulse;

    const bool finished = schedule_finished(options, state);
    const bool advanced = state->step > first_step; /* every invocation gets somewhere */
    const bool stopping = pulse.signal || (pulse.overdue && advanced);
    if (finished || stopping || (advanced && pulse.now - saved_at >= run->job.checkpoint_every)) {
      if (!run_checkpoint(run, error))
        return false;
      saved_at = stop_pulse(&run->job, run->team).now;
    }
    if (finished) {
      show_end(run);
      return true;
    }
    if (stopping)
      return stop_report(&pulse,
                         path_of("at %s %" PRId64,
                                 run->chains ? "thermalization sweep" : "training step",
                                 state->step)
                             .text,
                         error);
    if (progress_due(&run->progress, pulse.now))
      show_progress(run);
    advance(run);
  }
  return false;
}
