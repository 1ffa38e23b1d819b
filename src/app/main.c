/* The `lanes` command line. */
#include "app/commands.h"
#include "app/stop.h"
#include "base/base.h"
#include "kernel/simd.h"
#include "output/version_text.h"
#include "store/file.h"

#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <malloc.h>
#include <stdio.h>
#include <string.h>

static const char USAGE[] =
    "usage: lanes COMMAND [OPTION]...\n"
    "\n"
    "  run JOB.yaml         train, then sample; the same command continues a stopped run\n"
    "  train JOB.yaml       only train\n"
    "  sample JOB.yaml      only sample, once training has finished\n"
    "  check JOB.yaml       print the job with its defaults, memory and disk; write nothing\n"
    "  status RUN...        say where each run stands\n"
    "  bench [CASE]...      time draws and training steps; CASE is a standard one or a job file\n"
    "\n"
    "  --set KEY=VALUE      replace a key of the job, as in --set model.L=64; may be repeated\n"
    "  --point N            only point N of a scan, counting from 0\n"
    "  --groups N           run a scan's points on N groups of ranks; by default, one for each "
    "rank\n"
    "  --json               bench: print JSON\n"
    "  --trained            bench: run the cases in full, under runs/, and analyse them\n"
    "  --help, --version\n"
    "\n"
    "Exit status: 0 done, 1 failed, 2 bad job or arguments, 75 stopped and can be continued.\n";

typedef struct {
  const char *name;
  bool (*function)(const Arguments *arguments, const Team *team, LanesError *error);
  const char *operands;
  int fewest, most;
  bool takes_set, takes_point, takes_bench_options;
  bool stops_cleanly; /* on a signal */
} Command;

static const Command commands[] = {
    {"run", command_run, "one job file", 1, 1, .takes_set = true, .takes_point = true,
     .stops_cleanly = true},
    {"train", command_train, "one job file", 1, 1, .takes_set = true, .takes_point = true,
     .stops_cleanly = true},
    {"sample", command_sample, "one job file", 1, 1, .takes_set = true, .takes_point = true,
     .stops_cleanly = true},
    {"check", command_check, "one job file", 1, 1, .takes_set = true, .takes_point = true},
    {"status", command_status, "one or more runs' folders", 1, INT_MAX, .takes_set = false},
    {"bench", command_bench, "job files", 0, INT_MAX, .takes_set = true,
     .takes_bench_options = true},
};

static bool print_help(const Arguments *arguments, const Team *team, LanesError *error) {
  (void)arguments, (void)error;
  if (team->rank == 0)
    fputs(USAGE, stdout);
  return true;
}

static bool print_version(const Arguments *arguments, const Team *team, LanesError *error) {
  (void)arguments, (void)error;
  if (team->rank == 0)
    version_text_print("lanes");
  return true;
}

#define MISUSE(error, format, ...)                                                                 \
  LANES_FAIL(error, LANES_BAD_INPUT, format "; see lanes --help", __VA_ARGS__)

static bool find_command(const char *name, const Arguments *arguments, Command *command,
                         LanesError *error) {
  for (size_t k = 0; k < COUNT_OF(commands); k++)
    if (strcmp(name, commands[k].name) == 0)
      *command = commands[k];
  if (!command->name)
    return MISUSE(error, "unknown command '%s'", name);
  if (arguments->operand_count < command->fewest || arguments->operand_count > command->most)
    return MISUSE(error, "%s takes %s", name, command->operands);
  if (arguments->override_count > 0 && !command->takes_set)
    return MISUSE(error, "%s does not take --set", name);
  if ((arguments->point != ALL_POINTS || arguments->groups) && !command->takes_point)
    return MISUSE(error, "%s does not take --%s", name, arguments->groups ? "groups" : "point");
  return !(arguments->json || arguments->trained) || command->takes_bench_options ||
         MISUSE(error, "%s does not take --%s", name, arguments->json ? "json" : "trained");
}

static bool parse_number(const char *text, int lowest, int *number, LanesError *error) {
  char *end = NULL;
  const long value = strtol(text, &end, 10);
  *number = (int)value;
  return (end > text && !*end && value >= lowest && value < INT_MAX) ||
         MISUSE(error, "'%s' is not a whole number from %d up", text, lowest);
}

static bool parse(int argc, char **argv, Arguments *arguments, Command *command,
                  LanesError *error) {
  static const struct option options[] = {
      {"set", required_argument, NULL, 's'},    {"point", required_argument, NULL, 'p'},
      {"groups", required_argument, NULL, 'g'}, {"json", no_argument, NULL, 'j'},
      {"trained", no_argument, NULL, 't'},      {"help", no_argument, NULL, 'h'},
      {"version", no_argument, NULL, 'v'},      {0},
  };
  bool only_prints = false, ok = true;
  for (int option = 0; ok && (option = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
    if (option == 's')
      arguments->overrides[arguments->override_count++] = optarg;
    else if (option == 'p' || option == 'g')
      ok = parse_number(optarg, option == 'g',
                        option == 'g' ? &arguments->groups : &arguments->point, error);
    else if (option == 'j')
      arguments->json = true;
    else if (option == 't')
      arguments->trained = true;
    else if (option == 'h' || option == 'v')
      command->function = option == 'h' ? print_help : print_version;
    else
      return MISUSE(error, option == ':' ? "%s needs a value" : "unknown option %s",
                    argv[optind - 1]);
    only_prints |= option == 'h' || option == 'v';
  }
  if (only_prints || !ok)
    return ok;
  if (optind == argc)
    return LANES_FAIL(error, LANES_BAD_INPUT, "no command given\n%s", USAGE);
  arguments->operands = argv + optind + 1;
  arguments->operand_count = argc - optind - 1;
  return find_command(argv[optind], arguments, command, error);
}

int main(int argc, char **argv) {
  LanesError error = {.status = LANES_OK};
  Arguments arguments = {.overrides = NEW(const char *, argc), .point = ALL_POINTS};
  Command command = {.function = print_help};
  bool ok = parse(argc, argv, &arguments, &command, &error) && simd_choose(&error);
  if (command.stops_cleanly) /* before MPI starts, which can take a while */
    stop_watch();
  mallopt(M_ARENA_MAX, 1); /* each further one would take 64 MB of what ulimit -v allows */
  file_library_start();
  const Team team = team_start();
  ok = team_agree(&team, ok, &error) && command.function(&arguments, &team, &error);
  if (ok && fflush(stdout) != 0)
    ok = LANES_FAIL(&error, LANES_FAILED, "cannot write the output: %s", strerror(errno));
  ok = team_agree(&team, ok, &error);
  if (!ok && team.rank == 0)
    fprintf(stderr, "lanes: %s\n", error.message);
  team_finish();
  free(arguments.overrides);
  return ok ? LANES_OK : (int)error.status;
}
