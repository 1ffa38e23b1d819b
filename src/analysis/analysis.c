#include "analysis/analysis.h"

#include "analysis/results.h"
#include "base/base.h"

#include <stdio.h>

/* A run that cannot be read does not keep the others from being shown. */
LanesStatus analysis_print(char *const *paths, int count, const AnalysisOptions *options) {
  Results *runs = NEW(Results, count);
  LanesStatus failure = LANES_OK;
  bool withheld = false;
  int done = 0;
  for (int i = 0; i < count; i++) {
    LanesError error;
    if (!results_compute(paths[i], options, &runs[done], &error)) {
      fprintf(stderr, "analyze: %s\n", error.message);
      failure = error.status;
      continue;
    }
    if (!options->json) {
      fputs(done ? "\n" : "", stdout);
      print_table(&runs[done], options);
    }
    withheld |= !runs[done++].shows_estimates;
  }
  if (!options->json)
    print_comparison(runs, done);
  else if (done > 0)
    print_json(runs, done);
  for (int i = 0; i < done; i++)
    results_release(&runs[i]);
  free(runs);
  if (fflush(stdout) != 0 || ferror(stdout)) {
    perror("analyze: cannot write the output");
    return LANES_FAILED;
  }
  return failure == LANES_OK && withheld ? LANES_UNRELIABLE : failure;
}
