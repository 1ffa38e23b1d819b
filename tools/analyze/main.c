/* The `analyze` command line. */
#include "job/keys.h"
#include "kernel/simd.h"
#include "output/output.h"
#include "output/report/present.h"
#include "output/version_text.h"

#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char USAGE[] =
    "usage: analyze [OPTION]... RUN...\n"
    "\n"
    "RUN is a run's folder, a scan's, or a samples.h5. All but ln Z and mutual information is per\n"
    "site; (41) is one standard error "
    "in the last digits, and pull is (estimate - exact) / error.\n"
    "\n"
    "  --json            print JSON in place of the table\n"
    "  --csv[=TABLE]     print a table for spreadsheets: by default, one row for each run\n"
    "  --report FILE.html  also write a page with plots\n"
    "  --plots FOLDER    also save each plot there, with its data and gnuplot script\n"
    "  --histogram       add the energy's histogram to the table\n"
    "  --correlator      add the correlator and the effective mass to the table\n"
    "  --beta FROM:TO:N  reweight to N evenly spaced betas; one number is one beta\n"
    "  --coupling TERM=FROM:TO:N\n"
    "                    the same for the coupling J of one of the job's terms\n"
    "  --force           show the estimates of an unreliable run\n"
    "  --help, --version\n"
    "\n"
    "Exit status: 0 done, 1 a file could not be read, 2 bad arguments, 3 a run is unreliable.\n";

/* FROM:TO:N, or one number. */
static bool parse_targets(const char *text, double lowest, double highest, Targets *targets) {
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
      count == 3 && parts[2] >= 2 && parts[2] <= MAX_TARGETS && parts[2] == floor(parts[2]);
  *targets = (Targets){parts[0], parts[count > 1], is_range ? (int)parts[2] : 1};
  return (count == 1 || is_range) && targets->first >= lowest && targets->first <= highest &&
         targets->last >= lowest && targets->last <= highest;
}

#define MISUSE(error, ...) LANES_FAIL(error, LANES_BAD_INPUT, __VA_ARGS__)

static bool parse_betas(const char *text, AnalysisOptions *wanted, LanesError *error) {
  const JobKey *key = key_named("model.beta");
  return parse_targets(text, key->min, key->max, &wanted->betas) ||
         MISUSE(error,
                "--beta '%s' is not FROM:TO:N, with betas from %g to %g and N from 2 to %d, or one "
                "beta",
                text, key->min, key->max, MAX_TARGETS);
}

static bool parse_coupling(const char *text, AnalysisOptions *wanted, LanesError *error) {
  const JobKey *key = key_of_term(0, "J");
  const size_t length = strcspn(text, "=");
  if (wanted->couplings.count > 0)
    return MISUSE(error, "--coupling takes one term at a time");
  snprintf(wanted->term, sizeof wanted->term, "%.*s", (int)length, text);
  return (length > 0 && length < sizeof wanted->term && text[length] &&
          parse_targets(text + length + 1, key->min, key->max, &wanted->couplings)) ||
         MISUSE(error,
                "--coupling '%s' is not TERM=J or TERM=FROM:TO:N, with couplings from %g to %g and "
                "N from 2 to %d",
                text, key->min, key->max, MAX_TARGETS);
}

static bool parse_table(const char *name, AnalysisOptions *wanted, LanesError *error) {
  char known[512] = "";
  for (const char *const *table = csv_tables; *table; table++) {
    append(known, sizeof known, "%s%s", *known ? ", " : "", *table);
    if (strcasecmp(name ? name : "runs", *table) == 0)
      wanted->csv = *table;
  }
  return wanted->csv || MISUSE(error, "--csv=%s is not one of %s", name, known);
}

/* The suffix keeps a forgotten file name from costing a run its samples. */
static bool parse_report(const char *path, AnalysisOptions *wanted, LanesError *error) {
  const char *dot = strrchr(path, '.');
  wanted->report = path;
  return (dot && (strcasecmp(dot, ".html") == 0 || strcasecmp(dot, ".htm") == 0)) ||
         MISUSE(error, "--report takes a file whose name ends in .html, not '%s'", path);
}

static bool parse_option(int option, const char *typed, AnalysisOptions *wanted,
                         LanesError *error) {
  wanted->json |= option == 'j';
  wanted->histogram |= option == 'g';
  wanted->correlator |= option == 'c';
  wanted->force |= option == 'f';
  switch (option) {
  case '?':
    return MISUSE(error, "unknown option %s; see analyze --help", typed);
  case ':':
    return MISUSE(error, "%s needs a value", typed);
  case 'b':
    return parse_betas(optarg, wanted, error);
  case 'J':
    return parse_coupling(optarg, wanted, error);
  case 's':
    return parse_table(optarg, wanted, error);
  case 'r':
    return parse_report(optarg, wanted, error);
  case 'p':
    wanted->plots = optarg;
    return *optarg || MISUSE(error, "--plots needs a folder");
  default:
    return true;
  }
}

int main(int argc, char **argv) {
  static const struct option options[] = {
      {"json", no_argument, NULL, 'j'},           {"csv", optional_argument, NULL, 's'},
      {"report", required_argument, NULL, 'r'},   {"plots", required_argument, NULL, 'p'},
      {"force", no_argument, NULL, 'f'},          {"histogram", no_argument, NULL, 'g'},
      {"correlator", no_argument, NULL, 'c'},     {"beta", required_argument, NULL, 'b'},
      {"coupling", required_argument, NULL, 'J'}, {"help", no_argument, NULL, 'h'},
      {"version", no_argument, NULL, 'v'},        {0},
  };
  AnalysisOptions wanted = {0};
  LanesError error;
  bool ok = simd_choose(&error);
  for (int option = 0; ok && (option = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
    if (option == 'h')
      return fputs(USAGE, stdout) < 0;
    if (option == 'v') {
      version_text_print("analyze");
      return LANES_OK;
    }
    ok = parse_option(option, argv[optind - 1], &wanted, &error);
  }
  ok = ok && (!(wanted.json && wanted.csv) || MISUSE(&error, "choose one of --json and --csv"));
  ok = ok && (optind < argc || MISUSE(&error, "no run given\n%s", USAGE));
  if (ok)
    return present_runs(argv + optind, argc - optind, &wanted);
  fprintf(stderr, "analyze: %s\n", error.message);
  return LANES_BAD_INPUT;
}
