/* The loop that trains a net or thermalises chains, with its clock, checkpoints and progress. */
#include "app/run.h"
#include "app/stop.h"
#include "base/base.h"
#include "train/growth.h"
#include "train/schedule.h"

#include <inttypes.h>
#include <math.h>

/* What is being trained. Chains have no trainer. */
typedef struct {
  const char *label;
  const TrainOptions *options;
  TrainState *state;
  Trainer **trainer; /* growth replaces it */
} Trainee;

static double latest_ess(const Trainee *trainee) {
  return trainee->state->ess > 0 ? trainee->state->ess : weights_ess(&(*trainee->trainer)->batch);
}

static void show_progress(Run *run, const Trainee *trainee) {
  const TrainState *state = trainee->state;
  const double left = schedule_seconds_left(trainee->options, state);
  if (run->chains) {
    progress_update(&run->progress, "thermalize: sweep %" PRId64 ", %s left", state->step,
                    duration_text(left).text);
    return;
  }
  char stage[32] = "";
  if (state->halvings > 0 || state->stage_step > 0)
    append(stage, sizeof stage, "L = %d of %d, ", lattice_side(&run->net->sampler->model.lattice),
           lattice_side(&run->job->model.lattice));
  char end[64] = "";
  if (!isnan(left))
    append(end, sizeof end, ", %s left", duration_text(left).text);
  else if (trainee->options->target_ess ==
           NO_LIMIT) /* the decay takes as long as the stage has so far */
    append(end, sizeof end, ", at least %s left",
           duration_text(state->seconds - state->stage_seconds).text);
  progress_update(&run->progress, "train%s: %sstep %" PRId64 ", var(log w) %.3g, ESS %.3f%s",
                  trainee->label, stage, state->step, weights_variance(&(*trainee->trainer)->batch),
                  latest_ess(trainee), end);
}

static void show_end(Run *run, const Trainee *trainee) {
  const TrainState *state = trainee->state;
  if (run->chains)
    progress_note(&run->progress, "thermalized: %" PRId64 " sweeps of %d chains in %s", state->step,
                  run->job->sample.chains, duration_text(state->seconds).text);
  else
    progress_note(&run->progress, "trained%s: %" PRId64 " steps in %s, ESS %.3f", trainee->label,
                  state->step, duration_text(state->seconds).text, latest_ess(trainee));
  if (!*trainee->label && trainee->options->target_ess != NO_LIMIT &&
      !schedule_reached_ess(trainee->options, state))
    progress_note(&run->progress, "note: training ended below train.target_ess");
  if (state->step < trainee->options->anneal_steps)
    progress_note(&run->progress, "note: training ended before train.anneal_steps, short of beta");
}

static void advance(Run *run, const Trainee *trainee) {
  if (run->chains)
    chains_thermalize(run->chains, trainee->state->step++);
  else
    growth_advance((GrowthTarget){&run->job->model, &run->job->sampler}, trainee->trainer);
}

static bool train(Run *run, const Trainee *trainee, LanesError *error) {
  const TrainOptions *options = trainee->options;
  TrainState *state = trainee->state;
  if (schedule_finished(options, state))
    return true;
  const int64_t first_step = state->step;
  Pulse last = stop_pulse(run->job, run->team);
  double saved_at = last.now;
  while (run->chains || trainer_evaluate(*trainee->trainer, error)) {
    const Pulse pulse = stop_pulse(run->job, run->team);
    state->seconds += pulse.now - last.now;
    state->core_seconds += (pulse.now - last.now) * run->team->workers;
    last = pulse;

    const bool finished = schedule_finished(options, state);
    const bool advanced = state->step > first_step; /* every invocation gets somewhere */
    const bool stopping = pulse.signal || (pulse.overdue && advanced);
    if (finished || stopping || (advanced && pulse.now - saved_at >= run->job->checkpoint_every)) {
      if (!run_checkpoint(run, finished, error))
        return false;
      saved_at = stop_pulse(run->job, run->team).now;
    }
    if (finished) {
      show_end(run, trainee);
      run->has_trained = true;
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
      show_progress(run, trainee);
    advance(run, trainee);
  }
  return false;
}

bool run_train(Run *run, LanesError *error) {
  RunRecord *record = run->record;
  return train(run, &(Trainee){"", &run->job->train, &record->training, &run->net}, error) &&
         (!run->conditional || train(run,
                                     &(Trainee){" conditional nets", &run->conditional->options,
                                                &record->conditional, &run->conditional},
                                     error));
}
