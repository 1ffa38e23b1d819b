/* The `analyze` command line. */
#include "analysis/analysis.h"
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

int main(int argc, char **argv) {
  static const struct option options[] = {
      {"json", no_argument, NULL, 'j'},
      {"force", no_argument, NULL, 'f'},
      {"help", no_argument, NULL, 'h'},
      {"version", no_argument, NULL, 'v'},
      {0},
  };
  AnalysisOptions wanted = {0};
  for (int option = 0; (option = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
    if (option == '?') {
      fprintf(stderr, "analyze: unknown option %s; see analyze --help\n", argv[optind - 1]);
      return LANES_BAD_INPUT;
    }
    if (option == 'h')
      return fputs(USAGE, stdout) < 0;
    if (option == 'v')
      return printf("analyze %s (commit %s)\n", lanes_version, lanes_commit) < 0;
    wanted.json |= option == 'j';
    wanted.force |= option == 'f';
  }
  LanesError error;
  if (optind == argc)
    fputs(USAGE, stderr);
  else if (!simd_choose(&error))
    fprintf(stderr, "analyze: %s\n", error.message);
  else
    return analysis_print(argv + optind, argc - optind, &wanted);
  return LANES_BAD_INPUT;
}
