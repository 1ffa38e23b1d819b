/* `lanes run`, `train` and `sample`: takes a folder over and goes on from where it stands. Nothing
 * is written until every check has passed. */
#include "app/run.h"

#include "analysis/results.h"
#include "app/commands.h"
#include "app/needs.h"
#include "app/parent.h"
#include "app/standing.h"
#include "base/base.h"
#include "kernel/simd.h"
#include "sampler/conditional.h"
#include "store/checkpoint.h"
#include "train/growth.h"

#include <stdio.h>

/* The stages that a command covers. */
typedef struct {
  Stage first, last;
} Span;

static bool has_work(const Standing *standing, Span span) {
  return standing->stage <= span.last || standing->job_changed;
}

/* On rank 0. Locks a folder that exists, if there is work to do in it. */
static bool plan(const JobSource *source, Span span, Job *job, Standing *standing,
                 LanesError *error) {
  if (!job_load(source, job, error) || !standing_for_job(job, standing, error))
    return false;
  if (standing->stage != STAGE_NEW && has_work(standing, span) &&
      !(folder_lock(job->output, error) && standing_for_job(job, standing, error)))
    return false;
  return standing->stage >= span.first ||
         LANES_FAIL(error, LANES_BAD_INPUT,
                    "training in %s has not finished; use lanes train or lanes run", job->output);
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

static void start_stage(Run *run) {
  const Job *job = run->job;
  TrainState *state = &run->record->training;
  run->net = trainer_create(growth_sampler(&job->model, &job->sampler, state->halvings),
                            &job->train, state, job->seed, run->team);
}

static void start_conditional(Run *run) {
  const Job *job = run->job;
  const TrainOptions options = job_conditional_training(job);
  run->conditional = trainer_create(conditional_create(&job->model, &job->measure.partitions),
                                    &options, &run->record->conditional, job->seed, run->team);
}

static void destroy_net(Trainer *trainer) {
  LanesSampler *sampler = trainer ? (LanesSampler *)trainer->sampler : NULL;
  trainer_destroy(trainer);
  lanes_sampler_destroy(sampler);
}

void run_grow(Run *run) {
  Trainer *smaller = run->net;
  LanesError unused;
  train_state_grow(smaller->state);
  start_stage(run);
  run->net->sampler->ops->inherit(run->net->sampler, run->net->weights, smaller->sampler,
                                  smaller->weights, &unused);
  destroy_net(smaller);
}

static void broadcast_net(const Team *team, const NetArrays *net) {
  team_broadcast(team, net->weights, net->weight_rows * sizeof(LanesRow));
  team_broadcast(team, net->optimizer, net->optimizer_rows * sizeof(LanesRow));
}

/* On rank 0. */
static bool load(Run *run, Standing *standing, const Parent *parent, LanesError *error) {
  const CheckpointArrays arrays = arrays_of(run);
  if (standing->stage == STAGE_NEW)
    return run->chains ||
           parent_lend_weights(run->job, parent, run->net->sampler, run->net->weights, error);
  run->samples = standing->samples;
  run->probes = standing->probes;
  if (run->chains && run->samples.count > 0)
    return samples_read_chains(run->job->output, arrays.chains, error);
  return checkpoint_read(run->job->output, &standing->record, &arrays, error);
}

static bool start(Run *run, Standing *standing, const Parent *parent, LanesError *error) {
  const Team *team = run->team;
  team_broadcast(team, &run->record->training, sizeof(TrainState));
  team_broadcast(team, &run->record->conditional, sizeof(TrainState));
  if (run->job->chain) {
    run->chains = ensemble_create(run->job, team);
    ensemble_gather(run->chains);
  } else {
    start_stage(run);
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
  if (ok && team->rank == 0 && standing->stage == STAGE_NEW) {
    ok = parent_read(run->job, &parent, error);
    if (ok && parent.sampler && !parent.finished)
      progress_note(&run->progress, "note: %s has not finished training", run->job->from);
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

static bool write_checkpoint(const Run *run, LanesError *error) {
  const CheckpointArrays arrays = arrays_of(run);
  return checkpoint_write(run->record, &arrays, run->team, error);
}

bool run_checkpoint(Run *run, LanesError *error) {
  if (run->chains)
    ensemble_gather(run->chains);
  return (!run->net || trainer_collect(run->net, error)) &&
         (!run->conditional || trainer_collect(run->conditional, error)) &&
         team_agree(run->team, run->team->rank > 0 || write_checkpoint(run, error), error);
}

static bool claim_new_folder(const char *folder, LanesError *error) {
  return folder_create(folder, error) && folder_lock(folder, error) &&
         (!folder_has(folder, CHECKPOINT_FILE) ||
          LANES_FAIL(error, LANES_BAD_INPUT, "another lanes has just started in %s", folder));
}

/* On rank 0. The checkpoint's copy of the job is the one that counts, so it is written first. */
static bool take_over_folder(Run *run, const Standing *standing, LanesError *error) {
  const char *folder = run->job->output;
  if (standing->stage == STAGE_NEW && !claim_new_folder(folder, error))
    return false;
  if (standing->stage == STAGE_TRAINING && run->samples.count > 0) {
    Path aside;
    if (!folder_set_samples_aside(folder, run->record->training.step, &aside, error))
      return false;
    progress_note(&run->progress, "training goes on; the earlier samples are now in %s",
                  aside.text);
    run->samples = (SampleTotals){0};
  }
  char *text = job_to_yaml(run->job);
  const bool ok = (!standing->job_changed || write_checkpoint(run, error)) &&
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

static bool work(Run *run, Standing *standing, Span span, LanesError *error) {
  const Team *team = run->team;
  if (!job_share(run->job, team, error) || !restore(run, standing, error))
    return false;
  announce(run);
  if (!team_agree(team, team->rank > 0 || take_over_folder(run, standing, error), error))
    return false;
  team_broadcast(team, &run->samples, sizeof run->samples);
  return run_train(run, error) &&
         (span.last < STAGE_SAMPLING || (run_sample(run, error) && judge(run, error)));
}

static bool run_stages(const JobSource *source, const Team *team, Span span, LanesError *error) {
  RunRecord *record = NEW(RunRecord, 1);
  Run run = {record, &record->job, team, .progress = progress_start(team)};
  Standing *standing = NEW(Standing, 1); /* only rank 0's is filled */

  bool ok = team_agree(team, team->rank > 0 || plan(source, span, run.job, standing, error), error);
  bool needed = has_work(standing, span);
  team_broadcast(team, &needed, sizeof needed);
  if (ok && needed)
    ok = work(&run, standing, span, error);
  else if (ok)
    progress_note(&run.progress, "%s: %s has already finished", run.job->output,
                  standing->stage == STAGE_FINISHED ? "this run" : "training");
  progress_clear(&run.progress);
  ensemble_destroy(run.chains);
  destroy_net(run.net);
  destroy_net(run.conditional);
  free(record);
  free(standing);
  return ok;
}

bool run_job(const JobSource *source, const Team *team, LanesError *error) {
  return run_stages(source, team, (Span){STAGE_NEW, STAGE_SAMPLING}, error);
}

static bool run_operand(const Arguments *arguments, const Team *team, Span span,
                        LanesError *error) {
  const JobSource source = job_source(arguments, arguments->operands[0], team);
  return run_stages(&source, team, span, error);
}

bool command_run(const Arguments *arguments, const Team *team, LanesError *error) {
  return run_operand(arguments, team, (Span){STAGE_NEW, STAGE_SAMPLING}, error);
}

bool command_train(const Arguments *arguments, const Team *team, LanesError *error) {
  return run_operand(arguments, team, (Span){STAGE_NEW, STAGE_TRAINING}, error);
}

bool command_sample(const Arguments *arguments, const Team *team, LanesError *error) {
  return run_operand(arguments, team, (Span){STAGE_SAMPLING, STAGE_SAMPLING}, error);
}
