/* `lanes check`. What it prints is itself a job file. */
#include "app/commands.h"
#include "app/needs.h"
#include "app/parent.h"
#include "app/progress.h"
#include "app/standing.h"
#include "base/base.h"

#include <math.h>
#include <stdio.h>

static bool check_parent(const Job *job, LanesError *error) {
  LanesSampler *sampler = lanes_sampler_create(&job->model, &job->sampler);
  LanesRow *weights = NEW(LanesRow, sampler->weight_rows);
  Parent parent;
  const bool ok = parent_read(job, &parent, error) &&
                  parent_lend_weights(job, &parent, sampler, weights, error);
  parent_destroy(&parent);
  free(weights);
  lanes_sampler_destroy(sampler);
  return ok;
}

static void print(const Job *job, Stage stage, const Needs *needs, const Team *team) {
  static const char *const stages[] = {"holds no run yet", "holds this run, still training",
                                       "holds this run, trained", "holds this run, finished"};
  char *text = job_to_yaml(job);
  fputs(text, stdout);
  free(text);
  printf("# folder: %s\n", stages[stage]);
  if (job->ignores_train)
    printf("# %s does not use the keys under train\n", job->chain->name);
  if (!job->chain)
    printf("# weights: %.0f\n", needs->weights);
  printf("# memory: about %s for each rank of %d thread%s\n", bytes_text(needs->memory).text,
         team->threads, team->threads == 1 ? "" : "s");
  printf("# disk: about %s for the checkpoint, and ", bytes_text(needs->checkpoint).text);
  if (isnan(needs->samples))
    printf("%zu bytes for each sample", sample_bytes(job));
  else
    printf("%s for the samples", bytes_text(needs->samples).text);
  puts("; twice that while a file is replaced");
  LanesError too_large; /* no failure: the job may be meant for a larger node */
  if (!needs_fit_node(needs, team, &too_large))
    fprintf(stderr, "note: %s\n", too_large.message);
}

bool command_check(const Arguments *arguments, const Team *team, LanesError *error) {
  if (team->rank > 0)
    return true;
  const JobSource source = job_source(arguments, arguments->operands[0], team);
  Standing *standing = NEW(Standing, 1);
  Job job;
  Needs needs;
  const bool ok = job_load(&source, &job, error) && standing_for_job(&job, standing, error) &&
                  needs_estimate(&job, team, &needs, error) &&
                  (standing->stage != STAGE_NEW || !*job.from || check_parent(&job, error));
  if (ok)
    print(&job, standing->stage, &needs, team);
  free(standing);
  return ok;
}
