/* The training loop, with its clock, checkpoints and progress. */
#include "app/run.h"
#include "app/stop.h"
#include "base/base.h"
#include "train/schedule.h"

#include <inttypes.h>
#include <math.h>

static double latest_ess(const Trainer *trainer) {
  return trainer->state.ess > 0 ? trainer->state.ess : weights_ess(&trainer->batch);
}

static void show_progress(Run *run) {
  const Trainer *trainer = run->trainer;
  const double left = schedule_seconds_left(&trainer->options, &trainer->state);
  const bool known = !isnan(left);
  /* With no end in sight yet, the decay still to come takes as long as all steps so far. */
  progress_update(&run->progress, "train: step %" PRId64 ", var(log w) %.3g, ESS %.3f, %s%s left",
                  trainer->state.step, weights_variance(&trainer->batch), latest_ess(trainer),
                  known || trainer->options.target_ess != NO_LIMIT ? "" : "at least ",
                  duration_text(known ? left : trainer->state.seconds).text);
}

static void show_end(Run *run) {
  const Trainer *trainer = run->trainer;
  progress_note(&run->progress, "trained: %" PRId64 " steps in %s, ESS %.3f", trainer->state.step,
                duration_text(trainer->state.seconds).text, latest_ess(trainer));
  if (trainer->options.target_ess != NO_LIMIT &&
      !schedule_reached_ess(&trainer->options, &trainer->state))
    progress_note(&run->progress, "note: training ended below train.target_ess");
}

bool run_train(Run *run, LanesError *error) {
  Trainer *trainer = run->trainer;
  TrainState *state = &trainer->state;
  if (schedule_finished(&trainer->options, state))
    return true;
  const int64_t first_step = state->step;
  Pulse last = stop_pulse(&run->job, run->team);
  double saved_at = last.now;
  while (trainer_evaluate(trainer, error)) {
    const Pulse pulse = stop_pulse(&run->job, run->team);
    state->seconds += pulse.now - last.now;
    state->core_seconds += (pulse.now - last.now) * run->team->workers;
    last = pulse;

    const bool finished = schedule_finished(&trainer->options, state);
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
      return stop_report(&pulse, path_of("at training step %" PRId64, state->step).text, error);
    if (progress_due(&run->progress, pulse.now))
      show_progress(run);
    trainer_update(trainer);
  }
  return false;
}
