/* `lanes status`: one line for each run, from what it has committed. */
#include "app/commands.h"
#include "app/progress.h"
#include "app/standing.h"
#include "base/base.h"
#include "train/growth.h"

#include <inttypes.h>
#include <stdio.h>

static void print(const char *folder, const Standing *standing) {
  const Job *job = &standing->record.job;
  const TrainState *training = &standing->record.training;
  const bool trained = standing->stage > STAGE_TRAINING;
  const char *state = trained ? "stopped, trained" : "stopped while training";
  if (folder_is_locked(folder))
    state = trained ? "running, sampling" : "running, training";
  printf("%s: %s; %s, by %s; %" PRId64, folder,
         standing->stage == STAGE_FINISHED ? "finished" : state, lanes_model_text(&job->model).text,
         job_sampler_name(job), training->step);
  if (job->train.steps != NO_LIMIT)
    printf(" of %" PRId64, job->train.steps);
  printf(" %s in %s", job->chain ? "sweeps" : "steps", duration_text(training->seconds).text);
  if (training->halvings > 0)
    printf(", growing, at L = %d", growth_side(job->model.L, training->halvings));
  if (standing->record.conditional.step > 0)
    printf(", %" PRId64 " of the conditional nets", standing->record.conditional.step);
  if (training->ess > 0)
    printf(", ESS %.3f", training->ess);
  printf("; %" PRId64, standing->samples.count);
  if (job->sample.count != NO_LIMIT)
    printf(" of %" PRId64, job->sample.count);
  puts(" samples");
}

static bool report(const char *folder, Standing *standing, LanesError *error) {
  if (!folder_has(folder, CHECKPOINT_FILE))
    return LANES_FAIL(error, LANES_BAD_INPUT,
                      "%s is not a run's folder: it has no " CHECKPOINT_FILE, folder);
  /* A running job may replace a file between two of our reads. */
  for (int attempt = 0; attempt < 3; attempt++) {
    if (standing_of_folder(folder, standing, error)) {
      print(folder, standing);
      return true;
    }
  }
  return false;
}

bool command_status(const Arguments *arguments, const Team *team, LanesError *error) {
  Standing *standing = NEW(Standing, 1);
  bool ok = true;
  for (int i = 0; team->rank == 0 && i < arguments->operand_count; i++) {
    LanesError latest;
    if (report(arguments->operands[i], standing, &latest))
      continue;
    if (!ok) /* the caller prints the last one */
      fprintf(stderr, "lanes: %s\n", error->message);
    *error = latest;
    ok = false;
  }
  free(standing);
  return ok;
}
