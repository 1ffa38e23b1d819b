/* `lanes status`: one line for each run, from what it has committed. */
#include "app/commands.h"

#include "app/run_status.h"
#include "base/base.h"
#include "source/source.h"
#include "store/lock.h"
#include "store/scan_folder.h"
#include "train/growth.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static void print(const char *folder, const RunStatus *status) {
  const Job *job = &status->record.job;
  const TrainState *training = &status->record.training;
  const bool trained = status->stage > STAGE_TRAINING;
  const char *state = trained ? "stopped, trained" : "stopped while training";
  if (status->stage != STAGE_FINISHED && lock_is_held(folder))
    state = trained ? "running, sampling" : "running, training";
  printf("%s: %s; %s, by %s; %" PRId64, folder,
         status->stage == STAGE_FINISHED ? "finished" : state, model_text(&job->model).text,
         job_sampler_name(job), training->step);
  if (job->train.steps != NO_LIMIT)
    printf(" of %" PRId64, job->train.steps);
  printf(" %s in %s", strrchr(source_ops(job)->steps_name, ' ') + 1,
         duration_text(training->seconds).text);
  if (training->halvings > 0) {
    const Model grown = job_trained_model(job);
    const Stages stages = stages_of(&grown);
    printf(", growing, at L = %d", lattice_longest_side(&stages.of[training->halvings]));
  }
  if (status->record.conditional.step > 0)
    printf(", %" PRId64 " of the conditional nets", status->record.conditional.step);
  if (training->ess > 0)
    printf(", ESS %.3f", training->ess);
  printf("; %" PRId64, status->samples.count);
  if (job->sample.count != NO_LIMIT)
    printf(" of %" PRId64, job->sample.count);
  puts(" samples");
  if (status->checkpoint_damage.status)
    printf("  %s; the checkpoint before it counts\n", status->checkpoint_damage.message);
  if (status->sample_damage.status)
    printf("  %s; run the job again to replace it\n", status->sample_damage.message);
}

static bool report(const char *folder, RunStatus *status, LanesError *error) {
  if (!folder_has_checkpoint(folder))
    return LANES_FAIL(error, LANES_BAD_INPUT,
                      "%s is not a run's folder: it has no " CHECKPOINT_FILE, folder);
  /* A running job may replace a file between two of our reads. */
  for (int attempt = 0; attempt < 3; attempt++) {
    if (run_status_of_folder(folder, status, error)) {
      print(folder, status);
      return true;
    }
  }
  return false;
}

/* The caller prints the last failure. */
static void report_or_note(const char *folder, RunStatus *status, LanesError *error) {
  LanesError latest;
  if (report(folder, status, &latest))
    return;
  if (error->status)
    fprintf(stderr, "lanes: %s\n", error->message);
  *error = latest;
}

static void report_scan(const char *folder, RunStatus *status, LanesError *error) {
  int finished = 0;
  PathList points = folder_list_points(folder);
  for (int k = 0; k < points.count; k++) {
    status->stage = STAGE_NEW;
    if (folder_has_checkpoint(points.of[k]))
      report_or_note(points.of[k], status, error);
    else
      printf("%s: %s\n", points.of[k], lock_is_held(points.of[k]) ? "starting" : "not started");
    finished += status->stage == STAGE_FINISHED;
  }
  path_list_release(&points);
  printf("%s: %d of %d points finished\n", folder, finished, points.count);
}

/* So that writers on other nodes are all watched at the same time. */
static void start_watching(const char *folder) {
  PathList points = folder_list_points(folder);
  lock_start_watching(folder);
  for (int k = 0; k < points.count; k++)
    lock_start_watching(points.of[k]);
  path_list_release(&points);
}

bool command_status(const Arguments *arguments, const Team *team, LanesError *error) {
  RunStatus *status = NEW(RunStatus, 1);
  error->status = LANES_OK;
  for (int i = 0; team->rank == 0 && i < arguments->operand_count; i++)
    start_watching(arguments->operands[i]);
  for (int i = 0; team->rank == 0 && i < arguments->operand_count; i++)
    (folder_holds_scan(arguments->operands[i]) ? report_scan : report_or_note)(
        arguments->operands[i], status, error);
  free(status);
  return error->status == LANES_OK;
}
