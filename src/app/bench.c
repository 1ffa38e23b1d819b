/* `lanes bench`: the standard cases, and their figures as a table or as JSON. */
#include "app/commands.h"
#include "app/needs.h"
#include "app/timing.h"
#include "base/base.h"
#include "base/version.h"
#include "kernel/simd.h"

#include <jansson.h>
#include <stdio.h>
#include <string.h>

typedef struct {
  const char *name, *job;
} Case;

#define ISING(L) "model: {name: ising, beta: 0.44, L: " #L "}\n"
/* The net, optimiser and batch of the authors' PyTorch codes */
#define AS_PUBLISHED(name, symmetry)                                                               \
  "sampler: {name: " #name                                                                         \
  ", depth: 2, width: 1, activation: prelu, bias: yes, skip: no, neighbours: no, "                 \
  "symmetry: " #symmetry "}\ntrain: {optimizer: adam, batch: 1024, learning_rate: 1e-3}"

static const Case cases[] = {
    {"van-32-published", ISING(32) AS_PUBLISHED(van, z2)},
    {"han-32-published", ISING(32) AS_PUBLISHED(han, none)},
    {"han-64-published", ISING(64) AS_PUBLISHED(han, none)},
    {"van-16", ISING(16) "sampler: {name: van}"},
    {"van-32", ISING(32) "sampler: {name: van}"},
    {"han-32", ISING(32) "sampler: {name: han}"},
    {"han-128", ISING(128) "sampler: {name: han}"},
};

static json_t *figures_of(const char *name, const Job *job, const Timing *all, const Timing *one) {
  return json_pack("{s:s?, s:s, s:i, s:i, s:{s:f, s:f}, s:{s:f, s:f, s:f}, s:{s:f, s:f, s:f}}",
                   "name", name, "sampler", job->sampler.type->name, "L", job->model.L, "batch",
                   job->train.batch,                                                       //
                   "peak", "fmas_per_second", all->peak, "speedup", all->peak / one->peak, //
                   "draw", "samples_per_second", all->draws, "share_of_peak",
                   all->draws * all->draw_fmas / all->peak, "speedup", all->draws / one->draws, //
                   "step", "seconds", 1 / all->steps, "share_of_peak",
                   all->steps * all->step_fmas / all->peak, "speedup", all->steps / one->steps);
}

static void print_heading(const Team *team) {
  printf("%d rank(s) x %d thread(s), %s kernels. 'gain' is over one core; 'peak' is the share of "
         "the FMA peak.\n\n",
         team->ranks, team->threads, simd_path_names[simd_path]);
  printf("%-22s %8s %5s | %10s %5s %5s | %5s %10s %5s %5s\n", "case", "GFMA/s", "gain", "draws/s",
         "peak", "gain", "batch", "step, ms", "peak", "gain");
}

static void print_row(const char *name, const Job *job, const Timing *all, const Timing *one) {
  printf("%-22s %8.1f %5.2f | %10.0f %4.0f%% %5.2f | %5d %10.3f %4.0f%% %5.2f\n", name,
         all->peak / 1e9, all->peak / one->peak, all->draws,
         100 * all->draws * all->draw_fmas / all->peak, all->draws / one->draws, job->train.batch,
         1e3 / all->steps, 100 * all->steps * all->step_fmas / all->peak, all->steps / one->steps);
  fflush(stdout);
}

static const char *case_name(const Arguments *arguments, int k) {
  return arguments->operand_count ? arguments->operands[k] : cases[k].name;
}

static bool load_case(const Arguments *arguments, int k, const Team *team, Job *job,
                      LanesError *error) {
  const JobSource source = job_source(arguments, case_name(arguments, k), team);
  Needs needs;
  return (arguments->operand_count
              ? job_load(&source, job, error)
              : job_parse(&source, cases[k].job, strlen(cases[k].job), job, error)) &&
         needs_estimate(job, team, &needs, error) && needs_fit_node(&needs, team, error);
}

bool command_bench(const Arguments *arguments, const Team *team, LanesError *error) {
  const int count = arguments->operand_count ? arguments->operand_count : (int)COUNT_OF(cases);
  Job *jobs = NEW(Job, count);
  bool ok = true;
  for (int k = 0; ok && k < count; k++)
    ok =
        team_agree(team, team->rank > 0 || load_case(arguments, k, team, &jobs[k], error), error) &&
        job_share(&jobs[k], team, error);
  const bool prints_table = team->rank == 0 && !arguments->json;
  if (ok && prints_table)
    print_heading(team);
  json_t *results = json_array();
  for (int k = 0; ok && k < count; k++) {
    Timing all, one;
    ok = timing_measure(&jobs[k], team, &all, &one, error);
    if (ok && prints_table)
      print_row(case_name(arguments, k), &jobs[k], &all, &one);
    json_array_append_new(results, figures_of(case_name(arguments, k), &jobs[k], &all, &one));
  }
  json_t *document = json_pack("{s:i, s:s, s:s, s:i, s:i, s:o}", "schema", 1, "version",
                               lanes_version, "simd", simd_path_names[simd_path], "ranks",
                               team->ranks, "threads", team->threads, "cases", results);
  if (ok && team->rank == 0 && arguments->json) {
    json_dumpf(document, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(4));
    putchar('\n');
  }
  json_decref(document);
  free(jobs);
  return ok;
}
