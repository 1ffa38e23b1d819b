#include "app/run_status.h"

#include "app/parent.h"
#include "base/base.h"
#include "store/checkpoint.h"
#include "store/scan_folder.h"
#include "train/schedule.h"

#include <inttypes.h>

static Stage stage_under(const Job *job, const RunStatus *status, bool joined) {
  const TrainOptions conditional = job_conditional_training(job);
  if (!record_is_prepared(&status->record, job) ||
      !schedule_finished(&conditional, &status->record.conditional))
    return STAGE_TRAINING;
  return joined && samples_complete(&job->sample, &status->samples) ? STAGE_FINISHED
                                                                    : STAGE_SAMPLING;
}

/* `joined`: every sample is in samples.h5. */
static bool read_folder(const char *folder, bool verify, RunStatus *status, bool *joined,
                        LanesError *error) {
  if (!checkpoint_read(folder, &status->record, NULL, &status->checkpoint_damage, error))
    return false;
  SampleSet *set = samples_open(folder, error);
  if (!set)
    return false;
  if (verify)
    samples_verify(set);
  status->sample_damage = set->damage;
  status->damaged_samples = set->damaged;
  status->samples = set->totals;
  status->probes = set->probes;
  status->record.job.resampled =
      set->totals.count > 0 ? set->record.job.resampled : (ResamplingChoice){0};
  *joined = set->has_joined && !folder_has(folder, SEGMENTS_FOLDER);
  Job sampled = set->record.job, trained = status->record.job;
  const bool belong =
      set->part_count == 0 || (set->record.training.step == status->record.training.step &&
                               set->record.conditional.step == status->record.conditional.step &&
                               job_continue(&trained, &sampled, error));
  samples_close(set);
  return belong || LANES_FAIL(error, LANES_BAD_INPUT,
                              "the samples in %s were not drawn from its checkpoint; move one or "
                              "the other away",
                              folder);
}

bool run_status_of_folder(const char *folder, RunStatus *status, LanesError *error) {
  bool joined = false;
  if (!read_folder(folder, false, status, &joined, error))
    return false;
  status->stage = stage_under(&status->record.job, status, joined);
  return true;
}

bool folder_is_unused(const char *folder, LanesError *error) {
  static const char *const names[] = {JOB_FILE, SAMPLES_FILE, SEGMENTS_FOLDER};
  if (path_exists(folder) && !path_is_folder(folder))
    return LANES_FAIL(error, LANES_BAD_INPUT, "the output %s is a file, not a folder", folder);
  if (folder_holds_scan(folder))
    return LANES_FAIL(
        error, LANES_BAD_INPUT,
        "%s holds a scan, and this job has none. Choose another folder with --set output=FOLDER",
        folder);
  for (size_t k = 0; k < COUNT_OF(names); k++)
    if (folder_has(folder, names[k]))
      return LANES_FAIL(error, LANES_BAD_INPUT,
                        "%s holds %s but no " CHECKPOINT_FILE ", so it cannot be continued and "
                        "will not be overwritten. Choose another folder with --set output=FOLDER",
                        folder, names[k]);
  return true;
}

/* Training that had no limit may be given one later, but not one that it has passed already. */
static bool check_new_limits(const Job *job, const RunRecord *earlier, LanesError *error) {
  const TrainOptions *now = &job->train, *before = &earlier->job.train;
  const TrainState *state = &earlier->training;
  const char *passed = NULL;
  if (now->steps != before->steps && now->steps != NO_LIMIT && now->steps < state->step)
    passed = "train.steps";
  if (before->time == NO_LIMIT && now->time != NO_LIMIT && now->time < state->seconds)
    passed = "train.time";
  return !passed || LANES_FAIL(error, LANES_BAD_INPUT,
                               "%s has already trained for %" PRId64 " steps and %.3g s, which is "
                               "more than %s (a limit may only be raised)",
                               job->output, state->step, state->seconds, passed);
}

bool run_status_for_job(Job *job, bool verify, RunStatus *status, LanesError *error) {
  status->stage = STAGE_NEW;
  status->checkpoint_damage.status = status->sample_damage.status = LANES_OK;
  status->job_changed = true;
  if (!folder_has_checkpoint(job->output))
    return folder_is_unused(job->output, error) && parent_settle_defaults(job, error);
  RunRecord *earlier = &status->record;
  bool joined = false;
  if (!read_folder(job->output, verify, status, &joined, error) ||
      !job_continue(job, &earlier->job, error) || !check_new_limits(job, earlier, error))
    return false;
  if (job->train.target_ess != earlier->job.train.target_ess)
    earlier->training.decay_start = 0; /* the stall was judged against another aim */
  status->job_changed = job_limits_differ(job, &earlier->job) || status->checkpoint_damage.status ||
                        !folder_has(job->output, CHECKPOINT_FILE);
  status->stage = stage_under(job, status, joined);
  if (status->stage != STAGE_TRAINING) /* samples keep the way in which they began */
    job->resampled = earlier->job.resampled;
  return true;
}
