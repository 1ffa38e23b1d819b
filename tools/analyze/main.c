/* The `analyze` command line. */
#include "results.h"

#include "base/base.h"
#include "base/version.h"
#include "kernel/simd.h"

#include <getopt.h>
#include <stdio.h>

static const char USAGE[] =
    "usage: analyze [OPTION]... RUN...\n"
    "\n"
    "RUN is a run's folder or a samples.h5. All but ln Z is per site; (41) is one standard error\n"
    "in the last digits, and pull is (estimate - exact) / error.\n"
    "\n"
    "  --json    print JSON in place of the table\n"
    "  --force   show the estimates of an unreliable run\n"
    "  --help, --version\n"
    "\n"
    "Exit status: 0 done, 1 a file could not be read, 2 bad arguments, 3 a run is unreliable.\n";

/* A run that cannot be read does not keep the others from being shown. */
static LanesStatus analyze(char **paths, int count, bool json, bool force) {
  Results *runs = NEW(Results, count);
  LanesStatus failure = LANES_OK;
  bool withheld = false;
  int done = 0;
  for (int i = 0; i < count; i++) {
    LanesError error;
    if (!results_compute(paths[i], force, &runs[done], &error)) {
      fprintf(stderr, "analyze: %s\n", error.message);
      failure = error.status;
      continue;
    }
    if (!json) {
      fputs(done ? "\n" : "", stdout);
      print_table(&runs[done]);
    }
    withheld |= !runs[done++].shows_estimates;
  }
  if (json && done > 0)
    print_json(runs, done);
  free(runs);
  if (fflush(stdout) != 0 || ferror(stdout)) {
    perror("analyze: cannot write the output");
    return LANES_FAILED;
  }
  return failure == LANES_OK && withheld ? LANES_UNRELIABLE : failure;
}

int main(int argc, char **argv) {
  static const struct option options[] = {
      {"json", no_argument, NULL, 'j'},
      {"force", no_argument, NULL, 'f'},
      {"help", no_argument, NULL, 'h'},
      {"version", no_argument, NULL, 'v'},
      {0},
  };
  bool json = false, force = false;
  for (int option = 0; (option = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
    if (option == '?') {
      fprintf(stderr, "analyze: unknown option %s; see analyze --help\n", argv[optind - 1]);
      return LANES_BAD_INPUT;
    }
    if (option == 'h')
      return fputs(USAGE, stdout) < 0;
    if (option == 'v')
      return printf("analyze %s (commit %s)\n", lanes_version, lanes_commit) < 0;
    json |= option == 'j';
    force |= option == 'f';
  }
  LanesError error;
  if (optind == argc)
    fputs(USAGE, stderr);
  else if (!simd_choose(&error))
    fprintf(stderr, "analyze: %s\n", error.message);
  else
    return analyze(argv + optind, argc - optind, json, force);
  return LANES_BAD_INPUT;
}
