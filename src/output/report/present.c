#include "output/report/present.h"

#include "analysis/comparison.h"
#include "analysis/results.h"
#include "base/base.h"
#include "output/output.h"
#include "output/report/report.h"

#include <stdio.h>
#include <string.h>

/* A scan's folder stands for those of its points that have samples. */
static void add_path(PathList *paths, PathList *left_out, const char *path) {
  PathList points = folder_list_points(path);
  const int before = paths->count;
  for (int k = 0; k < points.count; k++) {
    if (folder_has(points.of[k], SAMPLES_FILE) ||
        path_exists(part_segment_path(points.of[k], 0).text))
      path_list_add(paths, points.of[k]);
    else
      path_list_add(left_out, path_of("%s has no samples yet", points.of[k]).text);
  }
  if (points.count == 0)
    path_list_add(paths, path);
  else if (paths->count - before < points.count)
    fprintf(stderr, "note: %d of the %d points in %s have samples\n", paths->count - before,
            points.count, path);
  path_list_release(&points);
}

static bool conclude(Results *runs, int count, const PathList *left_out,
                     const AnalysisOptions *options, bool *withheld) {
  Analysis analysis = {options, runs, count, left_out,
                       .combined = combined_of(runs, count, options)};
  analysis.fits = fits_of(runs, count, &analysis.combined);
  analysis.disorder = disorder_averages_of(runs, count, left_out->count > 0, options->force);
  for (int k = 0; k < analysis.disorder.count; k++)
    *withheld |= analysis.disorder.of[k].withheld != NULL;
  comparison_choose_references(runs, count);
  comparison_share_bins(runs, count);
  json_t *document = options->json || options->csv ? json_document(&analysis) : NULL;
  if (options->csv) {
    print_csv(stdout, document, options->csv);
  } else if (options->json) {
    json_dumpf(document, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(17));
    putchar('\n');
  } else {
    for (int i = 0; i < count; i++) {
      if (is_one_of_many(&runs[i], count) && runs[i].verdict.count == 0 &&
          analysis.disorder.count > 0)
        continue;
      fputs(i ? "\n" : "", stdout);
      print_table(stdout, &runs[i], options);
    }
    Sheet sheet = combined_tables(&analysis);
    sheet_print(stdout, &sheet);
    sheet_release(&sheet);
  }
  for (const Replicas *group = analysis.combined.replicas;
       document && group < analysis.combined.replicas + analysis.combined.replica_count; group++)
    if (!group->agree)
      fprintf(stderr, "warning: the runs of %s disagree\n",
              model_text(&group->runs[0]->job.model).text);
  json_decref(document);
  LanesError error;
  const bool ok = !(options->report || options->plots) || report_write(&analysis, &error);
  if (!ok)
    fprintf(stderr, "analyze: %s\n", error.message);
  disorder_averages_release(&analysis.disorder);
  fits_release(&analysis.fits);
  combined_release(&analysis.combined);
  return ok;
}

/* A run that cannot be read does not keep the others from being shown. */
LanesStatus present_runs(char *const *operands, int count, const AnalysisOptions *options) {
  PathList paths = {0}, left_out = {0};
  for (int i = 0; i < count; i++)
    add_path(&paths, &left_out, operands[i]);
  Results *runs = NEW(Results, paths.count);
  LanesStatus failure = paths.count > 0 ? LANES_OK : LANES_BAD_INPUT;
  bool withheld = false;
  int done = 0;
  for (int i = 0; i < paths.count; i++) {
    LanesError error;
    if (!results_compute(paths.of[i], options, &runs[done], &error)) {
      fprintf(stderr, "analyze: %s%s\n", error.message,
              strstr(error.message, " is damaged: ") ? "; running its job again replaces it" : "");
      failure = error.status;
      path_list_add(&left_out, error.message);
      results_release(&runs[done]);
      continue;
    }
    if (is_one_of_many(&runs[done], paths.count))
      results_forget_levels(&runs[done]);
    withheld |= !runs[done++].shows_estimates;
  }
  if (done > 0 && !conclude(runs, done, &left_out, options, &withheld))
    failure = LANES_FAILED;
  for (int i = 0; i < paths.count; i++)
    results_release(&runs[i]);
  path_list_release(&paths);
  path_list_release(&left_out);
  free(runs);
  if (fflush(stdout) != 0 || ferror(stdout)) {
    perror("analyze: cannot write the output");
    return LANES_FAILED;
  }
  return failure == LANES_OK && withheld ? LANES_UNRELIABLE : failure;
}
