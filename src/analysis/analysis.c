#include "analysis/analysis.h"

#include "analysis/comparison.h"
#include "analysis/output.h"
#include "analysis/results.h"
#include "base/base.h"
#include "report/report.h"

#include <stdio.h>
#include <string.h>

typedef struct {
  char **of;
  int count;
} Paths;

/* A scan's folder stands for those of its points that have samples. */
static void add_path(Paths *paths, const char *path) {
  int count = 0, waiting = 0;
  char **points = folder_list_points(path, &count);
  paths->of = resize((void *)paths->of, paths->count + count + 1, sizeof *paths->of);
  for (int k = 0; k < count; k++) {
    if (folder_has(points[k], SAMPLES_FILE) || path_exists(part_segment_path(points[k], 0).text)) {
      paths->of[paths->count++] = points[k];
    } else {
      free(points[k]);
      waiting++;
    }
  }
  if (waiting > 0)
    fprintf(stderr, "note: %d of the %d points in %s have no samples yet\n", waiting, count, path);
  if (count == 0)
    paths->of[paths->count++] = text_of("%s", path);
  free((void *)points);
}

static bool conclude(Results *runs, int count, const AnalysisOptions *options) {
  Analysis analysis = {options, runs, count, .combined = combined_of(runs, count, options)};
  analysis.fits = fits_of(runs, count, &analysis.combined);
  comparison_choose_references(runs, count);
  json_t *document = options->json || options->csv ? json_document(&analysis) : NULL;
  if (options->csv) {
    print_csv(stdout, document, options->csv);
  } else if (options->json) {
    json_dumpf(document, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(17));
    putchar('\n');
  } else {
    print_together(stdout, &analysis);
  }
  for (const Replicas *group = analysis.combined.replicas;
       document && group < analysis.combined.replicas + analysis.combined.replica_count; group++)
    if (!group->agree)
      fprintf(stderr, "warning: the runs of %s disagree\n",
              lanes_model_text(&group->runs[0]->job.model).text);
  json_decref(document);
  LanesError error;
  const bool ok = !(options->report || options->plots) || report_write(&analysis, &error);
  if (!ok)
    fprintf(stderr, "analyze: %s\n", error.message);
  fits_release(&analysis.fits);
  combined_release(&analysis.combined);
  return ok;
}

/* A run that cannot be read does not keep the others from being shown. */
LanesStatus analysis_print(char *const *operands, int count, const AnalysisOptions *options) {
  Paths paths = {0};
  for (int i = 0; i < count; i++)
    add_path(&paths, operands[i]);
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
      results_release(&runs[done]);
      continue;
    }
    if (!options->json && !options->csv) {
      fputs(done ? "\n" : "", stdout);
      print_table(stdout, &runs[done], options);
    }
    withheld |= !runs[done++].shows_estimates;
  }
  if (done > 0 && !conclude(runs, done, options))
    failure = LANES_FAILED;
  for (int i = 0; i < paths.count; i++) {
    results_release(&runs[i]);
    free(paths.of[i]);
  }
  free((void *)paths.of);
  free(runs);
  if (fflush(stdout) != 0 || ferror(stdout)) {
    perror("analyze: cannot write the output");
    return LANES_FAILED;
  }
  return failure == LANES_OK && withheld ? LANES_UNRELIABLE : failure;
}
