/* The `analyze` command line. */
#include "analysis/analysis.h"
#include "base/version.h"
#include "kernel/simd.h"

#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const char USAGE[] =
    "usage: analyze [OPTION]... RUN...\n"
    "\n"
    "RUN is a run's folder or a samples.h5. All but ln Z is per site; (41) is one standard error\n"
    "in the last digits, and pull is (estimate - exact) / error.\n"
    "\n"
    "  --json            print JSON in place of the table\n"
    "  --histogram       add the energy's histogram to the table\n"
    "  --correlator      add the correlator and the effective mass to the table\n"
    "  --beta FROM:TO:N  reweight to N evenly spaced betas; one number is one beta\n"
    "  --force           show the estimates of an unreliable run\n"
    "  --help, --version\n"
    "\n"
    "Exit status: 0 done, 1 a file could not be read, 2 bad arguments, 3 a run is unreliable.\n";

static bool parse_betas(const char *text, AnalysisOptions *wanted) {
  double parts[3] = {0};
  int count = 0;
  for (char *end = NULL; count < 3; text = end + 1) {
    parts[count++] = strtod(text, &end);
    if (end == text || (*end && (*end != ':' || count == 3)))
      return false;
    if (!*end)
      break;
  }
  const bool is_range =
      count == 3 && parts[2] >= 2 && parts[2] <= MAX_BETAS && parts[2] == floor(parts[2]);
  wanted->first_beta = parts[0];
  wanted->last_beta = parts[count > 1];
  wanted->beta_count = is_range ? (int)parts[2] : 1;
  return (count == 1 || is_range) && parts[0] >= 0 && parts[0] <= 100 && parts[1] >= 0 &&
         parts[1] <= 100;
}

int main(int argc, char **argv) {
  static const struct option options[] = {
      {"json", no_argument, NULL, 'j'},       {"force", no_argument, NULL, 'f'},
      {"histogram", no_argument, NULL, 'g'},  {"beta", required_argument, NULL, 'b'},
      {"correlator", no_argument, NULL, 'c'}, {"help", no_argument, NULL, 'h'},
      {"version", no_argument, NULL, 'v'},    {0},
  };
  AnalysisOptions wanted = {0};
  for (int option = 0; (option = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
    if (option == '?' || option == ':') {
      fprintf(stderr,
              option == '?' ? "analyze: unknown option %s; see analyze --help\n"
                            : "analyze: %s needs a value\n",
              argv[optind - 1]);
      return LANES_BAD_INPUT;
    }
    if (option == 'b' && !parse_betas(optarg, &wanted)) {
      fprintf(stderr,
              "analyze: --beta '%s' is not FROM:TO:N, with betas from 0 to 100 and N from 2 to %d, "
              "or one beta\n",
              optarg, MAX_BETAS);
      return LANES_BAD_INPUT;
    }
    if (option == 'h')
      return fputs(USAGE, stdout) < 0;
    if (option == 'v')
      return printf("analyze %s (commit %s)\n", lanes_version, lanes_commit) < 0;
    wanted.json |= option == 'j';
    wanted.histogram |= option == 'g';
    wanted.correlator |= option == 'c';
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
