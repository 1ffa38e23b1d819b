/* One run: takes a folder over and goes on from where it stands. Nothing is written until every
 * check has passed. */
#include "app/run.h"

#include "analysis/results.h"
#include "app/commands.h"
#include "app/needs.h"
#include "app/parent.h"
#include "app/run_status.h"
#include "app/stop.h"
#include "base/base.h"
#include "kernel/simd.h"
#include "source/net.h"
#include "store/checkpoint.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static bool has_work(const RunStatus *status, StageRange stages) {
  return status->stage <= stages.last || status->job_changed;
}

/* What keeps a run from starting yet: LOCK_WAIT or LOCK_DOUBT, or else LOCK_TAKEN. */
typedef struct {
  LockResult cause;
  LanesError reason;
} Delay;

static bool is_delayed(LockResult result) {
  return result == LOCK_WAIT || result == LOCK_DOUBT;
}

/* Says why, unless `earlier` did. The pauses grow, for many tasks may be waiting. */
static void sit_out(Progress *progress, const Delay *delay, Delay *earlier, int round) {
  if (round == 0 || strcmp(delay->reason.message, earlier->reason.message) != 0)
    progress_note(progress, "%s", delay->reason.message);
  *earlier = *delay;
  usleep(1000 * MIN(20 * (round + 1), 900));
}

/* On rank 0. Locks a folder that exists, unless all is done there. */
static bool plan(Job *job, StageRange stages, LockKind kind, FolderLock *lock, RunStatus *status,
                 Delay *delay, LanesError *error) {
  const bool verify = stages.last >= STAGE_SAMPLING;
  if (!folder_has_checkpoint(job->output) && !lock_may_be_held(job->output) &&
      !folder_is_unused(job->output, error))
    return false; /* before anything is written there */
  const LockResult locked =
      path_is_folder(job->output) ? lock_take(lock, job->output, kind, &delay->reason) : LOCK_TAKEN;
  const bool stands = run_status_for_job(job, verify && locked == LOCK_TAKEN, status, error);
  if (is_delayed(locked)) {
    /* A guest needs only the weights, and a change of limits is for whoever is there. */
    status->job_changed = false;
    if (!stands || verify || status->stage <= stages.last)
      delay->cause = locked;
    return true;
  }
  if (!stands)
    return false;
  if (locked == LOCK_FAILED && has_work(status, stages))
    return LANES_FAIL(error, delay->reason.status, "%s", delay->reason.message);
  return status->stage >= stages.first ||
         LANES_FAIL(error, LANES_BAD_INPUT,
                    "training in %s has not finished; use lanes train or lanes run", job->output);
}

static bool plan_patiently(Run *run, StageRange stages, LockKind kind, FolderLock *lock,
                           RunStatus *status, LanesError *error) {
  const Team *team = run->team;
  Delay earlier = {0};
  for (int round = 0;; round++) {
    Delay delay = {.cause = LOCK_TAKEN};
    if (!team_agree(team,
                    team->rank > 0 || plan(run->job, stages, kind, lock, status, &delay, error),
                    error))
      return false;
    team_broadcast(team, &delay.cause, sizeof delay.cause);
    if (!is_delayed(delay.cause))
      return true;
    /* A doubt is always sat out, or a short wall_time would never get past a killed job. */
    const Pulse pulse = stop_pulse(run->job, team);
    if (pulse.signal || (pulse.overdue && delay.cause == LOCK_WAIT))
      return stop_report(&pulse, path_of("while waiting for %s", run->job->output).text, error);
    sit_out(&run->progress, &delay, &earlier, round);
  }
}

bool run_lock_scan(const char *folder, const Team *team, FolderLock *lock, LanesError *error) {
  Progress progress = progress_start(team);
  Delay earlier = {0};
  for (int round = 0; !stop_signal; round++) {
    const LockResult locked = lock_take(lock, folder, LOCK_OWNER, error);
    if (!is_delayed(locked))
      return locked == LOCK_TAKEN;
    sit_out(&progress, &(Delay){locked, *error}, &earlier, round);
  }
  return stop_report(&(Pulse){.signal = stop_signal}, path_of("while waiting for %s", folder).text,
                     error);
}

static bool check_needs(const Run *run, const RunStatus *status, LanesError *error) {
  const Team *team = run->team;
  Needs needs;
  bool ok = needs_estimate(run->job, team, &needs, error) && needs_fit_node(&needs, team, error);
  if (ok && team->rank == 0) {
    DiskNeeds disk = {0};
    needs_add_disk(&disk, &needs, run->job, status->samples.count);
    ok = needs_fit_disk(&disk, run->job->output, error);
  }
  return team_agree(team, ok, error);
}

/* What a signal has cut short must not reach a checkpoint. */
static bool check_undisturbed(const Run *run, LanesError *error) {
  const Pulse pulse = stop_pulse(run->job, run->team);
  return !pulse.signal || stop_report(&pulse, "while starting", error);
}

/* On rank 0. A parent that cannot be read is refused before the survey takes its time. */
static bool begin_record(Run *run, Parent *parent, LanesError *error) {
  RunRecord *record = run->record;
  if (!parent_check(run->job, error))
    return false;
  record_settle_defaults(record);
  if (!record->has_survey)
    return true;
  if (!parent_choose(run->job, parent, error))
    return false;
  if (parent->sampler && !parent->finished)
    progress_note(&run->progress, "note: %s has not finished training", job_lender(run->job));
  train_state_start(&record->training);
  train_state_start(&record->conditional);
  record->training.halvings = parent_first_halvings(record, parent);
  return true;
}

/* On rank 0. The job has taken over what was decided at the first start. */
static void continue_record(Run *run, const RunStatus *status) {
  RunRecord *record = run->record;
  record->has_survey = status->record.has_survey;
  record->survey = status->record.survey;
  record->training = status->record.training;
  record->conditional = status->record.conditional;
  record_settle_defaults(record);
  run->samples = status->samples;
  run->probes = status->probes;
}

/* On rank 0. */
static bool load_arrays(Run *run, RunStatus *status, const Parent *parent, LanesError *error) {
  if (status->stage == STAGE_NEW) {
    Trainer *trainer = source_trainer(run->source);
    return !parent->sampler ||
           parent_lend_weights(run->job, parent, trainer->sampler, trainer->weights, error);
  }
  const StateArrays arrays = run->source->ops->arrays(run->source, IN_CHECKPOINT);
  return checkpoint_read(run->job->output, &status->record, &arrays, NULL, error);
}

static bool start_source(Run *run, RunStatus *status, const Parent *parent, LanesError *error) {
  const Team *team = run->team;
  const SourceOps *ops = source_ops(run->job);
  run->source = ops->create(run->record, team);
  if (!check_undisturbed(run, error) || !ops->gather(run->source, error) ||
      !team_agree(team, team->rank > 0 || load_arrays(run, status, parent, error), error))
    return false;
  ops->scatter(run->source);
  return true;
}

static bool restore(Run *run, RunStatus *status, LanesError *error) {
  const Team *team = run->team;
  Parent parent = {0};
  bool ok = true;
  if (team->rank == 0 && status->stage == STAGE_NEW)
    ok = begin_record(run, &parent, error);
  else if (team->rank == 0)
    continue_record(run, status);
  team_wait_quietly(team);
  ok = team_agree(team, ok, error) && check_undisturbed(run, error) &&
       record_share(run->record, team, error) && start_source(run, status, &parent, error);
  parent_destroy(&parent);
  return ok;
}

static bool write_checkpoint(const Run *run, bool twice, LanesError *error) {
  const StateArrays arrays = run->source->ops->arrays(run->source, IN_CHECKPOINT);
  for (int copy = 0; copy <= twice; copy++)
    if (!checkpoint_write(&run->claim, run->record, &arrays, run->team, error))
      return false;
  return true;
}

bool run_checkpoint(Run *run, bool twice, LanesError *error) {
  return run->source->ops->gather(run->source, error) &&
         team_agree(run->team, run->team->rank > 0 || write_checkpoint(run, twice, error), error);
}

/* On rank 0, for a folder that was not there when the run was planned. */
static bool lock_new_folder(const char *folder, FolderLock *lock, bool *overtaken,
                            LanesError *error) {
  if (!folder_create(folder, error))
    return false;
  const LockResult locked = lock_take(lock, folder, LOCK_OWNER, error);
  *overtaken = locked == LOCK_TAKEN ? folder_has_checkpoint(folder) : locked != LOCK_FAILED;
  return locked == LOCK_TAKEN && !*overtaken;
}

static bool set_damage_aside(Run *run, const RunStatus *status, LanesError *error) {
  const char *folder = run->job->output;
  progress_clear(&run->progress);
  if (status->checkpoint_damage.status)
    fprintf(stderr, "warning: %s; going on from the checkpoint before it\n",
            status->checkpoint_damage.message);
  if (status->sample_damage.status)
    fprintf(stderr, "warning: %s; its samples will be drawn again\n",
            status->sample_damage.message);
  const bool ok =
      (!status->checkpoint_damage.status ||
       claim_set_damaged_aside(&run->claim, path_of("%s/" CHECKPOINT_FILE, folder).text, error)) &&
      (!status->sample_damage.status ||
       claim_set_damaged_aside(&run->claim, status->damaged_samples.text, error));
  if (ok && status->stage != STAGE_NEW)
    claim_remove_segments(&run->claim, status->samples.count);
  return ok;
}

/* On rank 0. The checkpoint's copy of the job is the one that counts, so it is written first. */
static bool take_over_folder(Run *run, const RunStatus *status, LanesError *error) {
  if (!set_damage_aside(run, status, error))
    return false;
  if (status->stage == STAGE_TRAINING && run->samples.count > 0) {
    Path aside;
    if (!claim_set_samples_aside(&run->claim, run->record->training.step, &aside, error))
      return false;
    progress_note(&run->progress, "training goes on; the earlier samples are now in %s",
                  aside.text);
    run->samples = (SampleTotals){0};
  }
  const Path path = path_of("%s/" JOB_FILE, run->job->output);
  char *text = job_to_yaml(run->job);
  const bool ok =
      (!status->job_changed || write_checkpoint(run, true, error)) &&
      folder_commit_text(claim_draft(&run->claim, path.text).text, path.text, text, error);
  free(text);
  return ok;
}

static void announce(Run *run) {
  const Job *job = run->job;
  const Team *team = run->team;
  progress_note(&run->progress, "%s: %s, by %s on %d rank%s x %d thread%s (%s)", job->output,
                model_text(&job->model).text, job_sampler_name(job), team->ranks,
                team->ranks == 1 ? "" : "s", team->threads, team->threads == 1 ? "" : "s",
                simd_path_names[simd_path]);
  if (job->ignores_train)
    progress_note(&run->progress, "note: %s does not use the keys under train",
                  job_sampler_name(job));
  if (*team->advice)
    progress_note(&run->progress, "note: %s", team->advice);
}

static bool warn_if_unreliable(Run *run, LanesError *error) {
  Results *results = NEW(Results, 1);
  const bool ok = results_compute(run->job->output, &(AnalysisOptions){0}, results, error);
  progress_clear(&run->progress);
  for (int i = 0; ok && i < results->verdict.count; i++)
    fprintf(stderr, "warning: %s is unreliable: %s\n", run->job->output,
            results->verdict.reasons[i]);
  results_release(results);
  free(results);
  return ok;
}

static bool judge(Run *run, LanesError *error) {
  return team_agree(run->team, run->team->rank > 0 || warn_if_unreliable(run, error), error);
}

static bool go_on(Run *run, const RunStatus *status, StageRange stages, LanesError *error) {
  const Team *team = run->team;
  announce(run);
  if (!team_agree(team, team->rank > 0 || take_over_folder(run, status, error), error))
    return false;
  team_broadcast(team, &run->samples, sizeof run->samples);
  return run_train(run, error) &&
         (stages.last < STAGE_SAMPLING || (run_sample(run, error) && judge(run, error)));
}

static bool work(Run *run, FolderLock *lock, RunStatus *status, StageRange stages, bool *overtaken,
                 LanesError *error) {
  const Team *team = run->team;
  if (!job_share(run->job, team, error) || !check_needs(run, status, error) ||
      !restore(run, status, error))
    return false;
  const bool locked = team->rank > 0 || lock->heartbeat ||
                      lock_new_folder(run->job->output, lock, overtaken, error);
  team_broadcast(team, overtaken, sizeof *overtaken);
  if (!team_agree(team, locked, error))
    return false;
  run->claim = lock->claim;
  team_broadcast(team, &run->claim, sizeof run->claim);
  if (go_on(run, status, stages, error))
    return true;
  /* A lost claim is the true cause of whatever has failed. */
  team_agree(team, team->rank > 0 || claim_check(&run->claim, error), error);
  return false;
}

/* Fails with `overtaken` if another lanes made the new folder first, which calls for a new plan. */
static bool attempt(const Job *job, StageRange stages, LockKind kind, const Team *team,
                    bool *overtaken, LanesError *error) {
  RunRecord *record = NEW(RunRecord, 1);
  Run run = {record, &record->job, team, .progress = progress_start(team)};
  RunStatus *status = NEW(RunStatus, 1); /* only rank 0's is filled */
  FolderLock lock = {0};
  if (team->rank == 0)
    record->job = *job;
  else
    record->job.wall_time = NO_LIMIT; /* until the job is shared */
  bool ok = plan_patiently(&run, stages, kind, &lock, status, error);
  bool needed = has_work(status, stages);
  team_broadcast(team, &needed, sizeof needed);
  if (ok && needed)
    ok = work(&run, &lock, status, stages, overtaken, error);
  else if (ok && kind == LOCK_OWNER)
    progress_note(&run.progress, "%s: %s has already finished", run.job->output,
                  status->stage == STAGE_FINISHED ? "this run" : "training");
  progress_clear(&run.progress);
  lock_release(&lock);
  free(run.examples);
  if (run.source)
    run.source->ops->destroy(run.source);
  free(record);
  free(status);
  return ok;
}

bool run_stages(const Job *job, StageRange stages, LockKind kind, const Team *team,
                LanesError *error) {
  team_bind_threads(team);
  for (;;) {
    bool overtaken = false;
    const bool ok = attempt(job, stages, kind, team, &overtaken, error);
    if (!overtaken)
      return ok;
  }
}
