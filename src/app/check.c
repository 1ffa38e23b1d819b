/* `lanes check`. What it prints is itself a job file. */
#include "app/commands.h"
#include "app/needs.h"
#include "app/parent.h"
#include "app/run_status.h"
#include "base/base.h"

#include <math.h>
#include <stdio.h>

static void print(const Job *job, const RunStatus *status, const Needs *needs, const Team *team) {
  static const char *const stages[] = {"holds no run yet", "holds this run, still training",
                                       "holds this run, trained", "holds this run, finished"};
  char *text = job_to_yaml(job);
  fputs(text, stdout);
  free(text);
  printf("# folder: %s\n", stages[status->stage]);
  if (job->ignores_train)
    printf("# %s does not use the keys under train\n", job_sampler_name(job));
  if (job_has_net(job))
    printf("# weights: %.0f\n", needs->weights);
  printf("# memory: about %s for each rank of %d thread%s\n", bytes_text(needs->memory).text,
         team->threads, team->threads == 1 ? "" : "s");
  printf("# disk: about %s for the checkpoint, and ", bytes_text(needs->checkpoint).text);
  if (isnan(needs->samples))
    printf("%zu bytes for each sample", sample_bytes(job));
  else
    printf("%s for the samples", bytes_text(needs->samples).text);
  puts("; three checkpoints and twice the samples while files are replaced");
}

static bool check_point(ScanPoint *point, const Team *team, RunStatus *status, Needs *needs,
                        LanesError *error) {
  Job *job = &point->job;
  status->samples.count = 0;
  return run_status_for_job(job, false, status, error) && needs_estimate(job, team, needs, error) &&
         (status->stage != STAGE_NEW || parent_check(job, error));
}

static void print_points(const Scan *scan, int shown, const Needs *largest, const DiskNeeds *disk) {
  printf("# The job above is point %d of a scan.\n# in the folder: %s\n# points: %d\n", shown,
         scan->output, scan->count);
  for (int k = 0; k < scan->count; k++) {
    printf("#   %d  %s", k, scan->points[k].name);
    if (scan->points[k].parent != NO_PARENT)
      printf(", from point %d", scan->points[k].parent);
    putchar('\n');
  }
  printf("# all chosen points: at most %s of memory for each rank, and %s of disk besides samples "
         "that are limited by time\n",
         bytes_text(largest->memory).text, bytes_text(disk->kept + disk->passing).text);
}

bool command_check(const Arguments *arguments, const Team *team, LanesError *error) {
  if (team->rank > 0)
    return true;
  const JobSource source = job_source(arguments, arguments->operands[0], team);
  RunStatus *status = NEW(RunStatus, 1);
  Scan scan;
  Needs needs = {0}, largest = {0};
  DiskNeeds disk = {0};
  int first = 0, end = 0;
  bool ok =
      scan_load(&source, &scan, error) && scan_select(&scan, arguments->point, &first, &end, error);
  for (int k = end - 1; ok && k >= first; k--) { /* which leaves those of the first */
    ok = check_point(&scan.points[k], team, status, &needs, error);
    needs.memory += scan_bytes(&scan);
    largest.memory = fmax(largest.memory, needs.memory);
    needs_add_disk(&disk, &needs, &scan.points[k].job, status->samples.count);
  }
  if (ok)
    print(&scan.points[first].job, status, &needs, team);
  if (ok && scan.is_scan)
    print_points(&scan, first, &largest, &disk);
  LanesError too_large; /* no failure: the job may be meant for a larger node */
  if (ok && !(needs_fit_node(&largest, team, &too_large) &&
              needs_fit_disk(&disk, scan.output, &too_large)))
    fprintf(stderr, "note: %s\n", too_large.message);
  free(scan.points);
  free(status);
  return ok;
}
