/* One run: takes a folder over and goes on from where it stands. Nothing is written until every
 * check has passed. */
#include "app/run.h"

#include "analysis/results.h"
#include "app/commands.h"
#include "app/needs.h"
#include "app/parent.h"
#include "app/standing.h"
#include "app/stop.h"
#include "base/base.h"
#include "kernel/simd.h"
#include "sampler/conditional.h"
#include "store/checkpoint.h"
#include "train/growth.h"

#include <stdio.h>
#include <unistd.h>

static bool has_work(const Standing *standing, Span span) {
  return standing->stage <= span.last || standing->job_changed;
}

/* On rank 0. Locks a folder that exists, unless all is done there; `*waits` if that is not possible
 * yet. */
static bool plan(Job *job, Span span, LockKind kind, FolderLock *lock, Standing *standing,
                 bool *waits, LanesError *error) {
  const bool verify = span.last >= STAGE_SAMPLING;
  if (!folder_has_checkpoint(job->output) && !lock_is_held(job->output) &&
      !folder_is_unused(job->output, error))
    return false; /* before a lock's file is left there */
  LanesError locking;
  const LockResult locked =
      path_is_folder(job->output) ? lock_take(lock, job->output, kind, &locking) : LOCK_TAKEN;
  if (!standing_for_job(job, verify && locked == LOCK_TAKEN, standing, error) &&
      locked != LOCK_WAIT)
    return false;
  *waits = locked == LOCK_WAIT && (verify || standing->stage <= span.last);
  if (locked == LOCK_WAIT)
    standing->job_changed = false; /* that is for whoever is there */
  if (locked == LOCK_FAILED && has_work(standing, span))
    return LANES_FAIL(error, locking.status, "%s", locking.message);
  return *waits || standing->stage >= span.first ||
         LANES_FAIL(error, LANES_BAD_INPUT,
                    "training in %s has not finished; use lanes train or lanes run", job->output);
}

static bool plan_patiently(Run *run, Span span, LockKind kind, FolderLock *lock, Standing *standing,
                           LanesError *error) {
  const Team *team = run->team;
  for (int round = 0;; round++) {
    bool waits = false;
    if (!team_agree(team,
                    team->rank > 0 || plan(run->job, span, kind, lock, standing, &waits, error),
                    error))
      return false;
    team_broadcast(team, &waits, sizeof waits);
    if (!waits)
      return true;
    const Pulse pulse = stop_pulse(run->job, team);
    if (pulse.signal || pulse.overdue)
      return stop_report(&pulse, path_of("while waiting for %s", run->job->output).text, error);
    if (round == 0)
      progress_note(&run->progress, "waiting while %s is trained elsewhere", run->job->output);
    usleep(1000 * MIN(20 * (round + 1), 900));
  }
}

static NetArrays arrays_of_net(const Trainer *trainer) {
  if (!trainer)
    return (NetArrays){0};
  return (NetArrays){trainer->weights, trainer->optimizer.state, trainer->sampler->weight_rows,
                     trainer->optimizer.state_rows};
}

static CheckpointArrays arrays_of(const Run *run) {
  return (CheckpointArrays){arrays_of_net(run->net), arrays_of_net(run->conditional),
                            run->chains ? &run->chains->states : NULL};
}

static void start_conditional(Run *run) {
  const Job *job = run->job;
  const TrainOptions options = job_conditional_training(job);
  run->conditional = trainer_create(conditional_create(&job->model, &job->measure.partitions),
                                    &options, &run->record->conditional, job->seed, run->team);
}

static void broadcast_net(const Team *team, const NetArrays *net) {
  team_broadcast(team, net->weights, net->weight_rows * sizeof(LanesRow));
  team_broadcast(team, net->optimizer, net->optimizer_rows * sizeof(LanesRow));
}

/* On rank 0. */
static bool load(Run *run, Standing *standing, const Parent *parent, LanesError *error) {
  const CheckpointArrays arrays = arrays_of(run);
  if (standing->stage == STAGE_NEW)
    return !run->net ||
           parent_lend_weights(run->job, parent, run->net->sampler, run->net->weights, error);
  run->samples = standing->samples;
  run->probes = standing->probes;

  return checkpoint_read(run->job->output, &standing->record, &arrays, NULL, error);
}

static bool start(Run *run, Standing *standing, const Parent *parent, LanesError *error) {
  const Team *team = run->team;
  team_broadcast(team, &run->record->training, sizeof(TrainState));
  team_broadcast(team, &run->record->conditional, sizeof(TrainState));
  if (run->job->chain) {
    run->chains = ensemble_create(run->job, team);
    ensemble_gather(run->chains);
  } else {
    const Job *job = run->job;
    run->net = growth_start((GrowthTarget){&job->model, &job->sampler}, &job->train,
                            &run->record->training, job->seed, team);
  }
  if (run->job->measure.partitions.count > 0)
    start_conditional(run);
  if (!team_agree(team, team->rank > 0 || load(run, standing, parent, error), error))
    return false;
  const CheckpointArrays arrays = arrays_of(run);
  broadcast_net(team, &arrays.net);
  broadcast_net(team, &arrays.conditional);
  if (run->chains)
    ensemble_scatter(run->chains);
  return true;
}

static bool restore(Run *run, Standing *standing, LanesError *error) {
  const Team *team = run->team;
  Needs needs;
  Parent parent = {0};
  bool ok = needs_estimate(run->job, team, &needs, error) && needs_fit_node(&needs, team, error);
  if (ok && team->rank == 0) {
    DiskNeeds disk = {0};
    needs_add_disk(&disk, &needs, run->job, standing->samples.count);
    ok = needs_fit_disk(&disk, run->job->output, error);
  }
  if (ok && team->rank == 0 && standing->stage == STAGE_NEW) {
    ok = parent_read(run->job, &parent, error);
    if (ok && parent.sampler && !parent.finished)
      progress_note(&run->progress, "note: %s has not finished training", job_lender(run->job));
    train_state_start(&run->record->training);
    train_state_start(&run->record->conditional);
    run->record->training.halvings = parent_first_halvings(run->job, &parent);
  } else {
    run->record->training = standing->record.training;
    run->record->conditional = standing->record.conditional;
  }
  ok = team_agree(team, ok, error) && start(run, standing, &parent, error);
  parent_destroy(&parent);
  return ok;
}

static bool write_checkpoint(const Run *run, bool twice, LanesError *error) {
  const CheckpointArrays arrays = arrays_of(run);
  for (int copy = 0; copy <= twice; copy++)
    if (!checkpoint_write(run->record, &arrays, run->team, error))
      return false;
  return true;
}

bool run_checkpoint(Run *run, bool twice, LanesError *error) {
  if (run->chains)
    ensemble_gather(run->chains);
  return (!run->net || trainer_collect(run->net, error)) &&
         (!run->conditional || trainer_collect(run->conditional, error)) &&
         team_agree(run->team, run->team->rank > 0 || write_checkpoint(run, twice, error), error);
}

static bool claim_new_folder(const char *folder, FolderLock *lock, LanesError *error) {
  if (!folder_create(folder, error))
    return false;
  const LockResult locked = lock_take(lock, folder, LOCK_OWNER, error);
  return locked != LOCK_FAILED &&
         ((locked == LOCK_TAKEN && !folder_has_checkpoint(folder)) ||
          LANES_FAIL(error, LANES_BAD_INPUT, "another lanes has just started in %s", folder));
}

static bool set_damage_aside(Run *run, const Standing *standing, LanesError *error) {
  const char *folder = run->job->output;
  progress_clear(&run->progress);
  if (standing->checkpoint_damage.status)
    fprintf(stderr, "warning: %s; going on from the checkpoint before it\n",
            standing->checkpoint_damage.message);
  if (standing->sample_damage.status)
    fprintf(stderr, "warning: %s; its samples will be drawn again\n",
            standing->sample_damage.message);
  const bool ok =
      (!standing->checkpoint_damage.status ||
       folder_set_damaged_aside(folder, path_of("%s/" CHECKPOINT_FILE, folder).text, error)) &&
      (!standing->sample_damage.status ||
       folder_set_damaged_aside(folder, standing->damaged_samples.text, error));
  if (ok && standing->stage != STAGE_NEW)
    folder_remove_segments(folder, standing->samples.count);
  return ok;
}

/* On rank 0. The checkpoint's copy of the job is the one that counts, so it is written first. */
static bool take_over_folder(Run *run, FolderLock *lock, const Standing *standing,
                             LanesError *error) {
  const char *folder = run->job->output;
  if ((!lock->is_open && !claim_new_folder(folder, lock, error)) ||
      !set_damage_aside(run, standing, error))
    return false;
  if (lock->is_pretended)
    fprintf(stderr,
            "warning: the file system of %s has no locks, so nothing keeps a second lanes out\n",
            folder);
  if (standing->stage == STAGE_TRAINING && run->samples.count > 0) {
    Path aside;
    if (!folder_set_samples_aside(folder, run->record->training.step, &aside, error))
      return false;
    progress_note(&run->progress, "training goes on; the earlier samples are now in %s",
                  aside.text);
    run->samples = (SampleTotals){0};
  }
  char *text = job_to_yaml(run->job);
  const bool ok = (!standing->job_changed || write_checkpoint(run, true, error)) &&
                  folder_write_text(path_of("%s/" JOB_FILE, folder).text, text, error);
  free(text);
  return ok;
}

static void announce(Run *run) {
  const Job *job = run->job;
  const Team *team = run->team;
  progress_note(&run->progress, "%s: %s, by %s on %d rank%s x %d thread%s (%s)", job->output,
                lanes_model_text(&job->model).text, job_sampler_name(job), team->ranks,
                team->ranks == 1 ? "" : "s", team->threads, team->threads == 1 ? "" : "s",
                simd_path_names[simd_path]);
  if (job->ignores_train)
    progress_note(&run->progress, "note: %s does not use the keys under train", job->chain->name);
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

/* Only now, for the checkpoint must keep the state that sampling starts from. */
static bool resume_chains(Run *run, LanesError *error) {
  if (!run->chains || run->samples.count == 0)
    return true;
  if (!team_agree(run->team,
                  run->team->rank > 0 || samples_read_chains(run->job->output, run->samples.count,
                                                             &run->chains->states, error),
                  error))
    return false;
  ensemble_scatter(run->chains);
  return true;
}

static bool work(Run *run, FolderLock *lock, Standing *standing, Span span, LanesError *error) {
  const Team *team = run->team;
  if (!job_share(run->job, team, error) || !restore(run, standing, error))
    return false;
  announce(run);
  if (!team_agree(team, team->rank > 0 || take_over_folder(run, lock, standing, error), error))
    return false;
  team_broadcast(team, &run->samples, sizeof run->samples);
  return resume_chains(run, error) && run_train(run, error) &&
         (span.last < STAGE_SAMPLING || (run_sample(run, error) && judge(run, error)));
}

bool run_stages(const Job *job, Span span, LockKind kind, const Team *team, LanesError *error) {
  RunRecord *record = NEW(RunRecord, 1);
  Run run = {record, &record->job, team, .progress = progress_start(team)};
  Standing *standing = NEW(Standing, 1); /* only rank 0's is filled */
  FolderLock lock = {0};
  if (team->rank == 0)
    record->job = *job;
  else
    record->job.wall_time = NO_LIMIT; /* until the job is shared */
  bool ok = plan_patiently(&run, span, kind, &lock, standing, error);
  bool needed = has_work(standing, span);
  team_broadcast(team, &needed, sizeof needed);
  if (ok && needed)
    ok = work(&run, &lock, standing, span, error);
  else if (ok && kind == LOCK_OWNER)
    progress_note(&run.progress, "%s: %s has already finished", run.job->output,
                  standing->stage == STAGE_FINISHED ? "this run" : "training");
  progress_clear(&run.progress);
  lock_release(&lock);
  free(run.examples);
  ensemble_destroy(run.chains);
  trainer_destroy_with_sampler(run.net);
  trainer_destroy_with_sampler(run.conditional);
  free(record);
  free(standing);
  return ok;
}
