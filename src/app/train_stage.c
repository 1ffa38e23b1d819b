/* The loop that prepares a source, with its clock, checkpoints and progress. It trains a net,
 * thermalises chains, or runs the pilot of an annealing. */
#include "app/run.h"
#include "app/stop.h"
#include "base/base.h"
#include "train/schedule.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
  Preparation which;
  const TrainOptions *options;
  TrainState *state;
} Task;

static bool is_finished(const Run *run, const Task *task) {
  return task->which == PREPARE_MAIN ? record_is_prepared(run->record, run->job)
                                     : schedule_finished(task->options, task->state);
}

static void show_progress(Run *run, const Task *task) {
  const TrainState *state = task->state;
  const double left = schedule_seconds_left(task->options, state);
  SourceText line = run->source->ops->describe(run->source, task->which, false);
  if (!isnan(left))
    append(line.text, sizeof line.text, ", %s left", duration_text(left).text);
  else if (job_has_net(run->job) && task->options->target_ess == NO_LIMIT)
    /* The decay takes as long as the stage has so far. */
    append(line.text, sizeof line.text, ", at least %s left",
           duration_text(state->seconds - state->stage_seconds).text);
  progress_update(&run->progress, "%s", line.text);
}

static void show_end(Run *run, const Task *task) {
  progress_note(&run->progress, "%s",
                run->source->ops->describe(run->source, task->which, true).text);
  if (task->which == PREPARE_MAIN && task->options->target_ess != NO_LIMIT &&
      !schedule_reached_ess(task->options, task->state))
    progress_note(&run->progress, "note: training ended below train.target_ess");
  if (task->state->step < task->options->anneal_steps)
    progress_note(&run->progress, "note: training ended before train.anneal_steps, short of beta");
}

static bool prepare(Run *run, const Task *task, LanesError *error) {
  const SourceOps *ops = run->source->ops;
  TrainState *state = task->state;
  if (is_finished(run, task))
    return true;
  const int64_t first_step = state->step;
  Pulse last = stop_pulse(run->job, run->team);
  double saved_at = last.now;
  while (!ops->evaluate || ops->evaluate(run->source, task->which, error)) {
    const Pulse pulse = stop_pulse(run->job, run->team);
    state->seconds += pulse.now - last.now;
    state->core_seconds += (pulse.now - last.now) * run->team->workers;
    last = pulse;

    const bool finished = is_finished(run, task);
    const bool advanced = state->step > first_step; /* every invocation gets somewhere */
    const bool stopping = pulse.signal || (pulse.overdue && advanced);
    if (finished)
      record_mark_prepared(run->record);
    if (finished || stopping || (advanced && pulse.now - saved_at >= run->job->checkpoint_every)) {
      if (!run_checkpoint(run, finished, error))
        return false;
      saved_at = stop_pulse(run->job, run->team).now;
    }
    if (finished) {
      show_end(run, task);
      run->has_trained = true;
      return true;
    }
    if (stopping)
      return stop_report(&pulse, path_of("at %s %" PRId64, ops->step_name, state->step).text,
                         error);
    if (progress_due(&run->progress, pulse.now))
      show_progress(run, task);
    ops->advance(run->source, task->which);
  }
  return false;
}

bool run_train(Run *run, LanesError *error) {
  RunRecord *record = run->record;
  const TrainOptions conditional = job_conditional_training(run->job);
  return prepare(run, &(Task){PREPARE_MAIN, &run->job->train, &record->training}, error) &&
         prepare(run, &(Task){PREPARE_CONDITIONAL, &conditional, &record->conditional}, error);
}
