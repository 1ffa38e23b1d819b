/* `lanes bench`: times jobs and prints the figures, as a table or as JSON. */
#include "app/bench_cases.h"
#include "app/commands.h"
#include "app/needs.h"
#include "app/stop.h"
#include "app/timing.h"
#include "base/base.h"
#include "base/version.h"
#include "kernel/simd.h"
#include "output/report/present.h"
#include "store/folder.h"

#include <jansson.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

static double nanoseconds_a_site(const Job *job, const Timing *all, const Team *team) {
  return 1e9 * team->workers / (all->draws * model_sites(&job->model));
}

static json_t *figures_of(const char *name, const Job *job, const Timing *all, const Timing *one,
                          const Team *team) {
  json_t *draw =
      json_pack("{s:f, s:f, s:f}", "samples_per_second", all->draws, "core_nanoseconds_per_site",
                nanoseconds_a_site(job, all, team), "speedup", all->draws / one->draws);
  json_t *figures =
      json_pack("{s:s?, s:s, s:i, s:{s:f, s:f}, s:o}", "name", name, "sampler",
                job_sampler_name(job), "L", lattice_side(&job->model.lattice), "peak",
                "fmas_per_second", all->peak, "speedup", all->peak / one->peak, "draw", draw);
  if (!job_has_net(job))
    return figures;
  json_object_set_new(draw, "share_of_peak", json_real(all->draws * all->draw_fmas / all->peak));
  json_object_set_new(figures, "batch", json_integer(job->train.batch));
  json_object_set_new(
      figures, "step",
      json_pack("{s:f, s:f, s:f, s:f, s:f}", "seconds", 1 / all->steps, "reduction_seconds",
                all->reduction, "optimizer_seconds", all->optimizer, "share_of_peak",
                all->steps * all->step_fmas / all->peak, "speedup", all->steps / one->steps));
  return figures;
}

static void print_heading(const Team *team) {
  printf("%d rank(s) x %d thread(s), %s kernels. 'gain' is over one core; 'peak' is the share of "
         "the FMA peak.\n\n",
         team->ranks, team->threads, simd_path_names[simd_path]);
  printf("%-22s %8s %5s | %10s %8s %5s %5s | %5s %10s %5s %5s\n", "case", "GFMA/s", "gain",
         "draws/s", "ns/site", "gain", "peak", "batch", "step, ms", "gain", "peak");
}

static void print_row(const char *name, const Job *job, const Timing *all, const Timing *one,
                      const Team *team) {
  printf("%-22s %8.1f %5.2f | %10.0f %8.1f %5.2f", name, all->peak / 1e9, all->peak / one->peak,
         all->draws, nanoseconds_a_site(job, all, team), all->draws / one->draws);
  if (job_has_net(job))
    printf(" %4.0f%% | %5d %10.3f %5.2f %4.0f%%", 100 * all->draws * all->draw_fmas / all->peak,
           job->train.batch, 1e3 / all->steps, all->steps / one->steps,
           100 * all->steps * all->step_fmas / all->peak);
  putchar('\n');
  fflush(stdout);
}

static bool load(const JobSource *source, const BenchCase *cases, const Team *team, Job *job,
                 LanesError *error) {
  char known[512] = "";
  for (; cases->name; cases++)
    append(known, sizeof known, " %s", cases->name);
  if (!source->text && !path_exists(source->name))
    return LANES_FAIL(error, LANES_BAD_INPUT, "%s is neither a job file nor one of:%s",
                      source->name, known);
  Needs needs;
  return job_load(source, job, error) && needs_estimate(job, team, &needs, error) &&
         needs_fit_node(&needs, team, error);
}

static bool time_jobs(const JobSource *sources, const Job *jobs, int count, bool json,
                      const Team *team, LanesError *error) {
  const bool prints_table = team->rank == 0 && !json;
  if (prints_table)
    print_heading(team);
  json_t *results = json_array();
  bool ok = true;
  for (int k = 0; ok && k < count; k++) {
    Timing all, one;
    ok = timing_measure(&jobs[k], team, &all, &one, error);
    if (ok && prints_table)
      print_row(sources[k].name, &jobs[k], &all, &one, team);
    json_array_append_new(results, figures_of(sources[k].name, &jobs[k], &all, &one, team));
  }
  json_t *document = json_pack("{s:i, s:s, s:s, s:i, s:i, s:o}", "schema", 1, "version",
                               lanes_version, "simd", simd_path_names[simd_path], "ranks",
                               team->ranks, "threads", team->threads, "cases", results);
  if (ok && team->rank == 0 && json) {
    json_dumpf(document, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(4));
    putchar('\n');
  }
  json_decref(document);
  return ok;
}

static bool run_jobs(const JobSource *sources, Job *jobs, int count, bool json, const Team *team,
                     LanesError *error) {
  stop_watch();
  char **folders = NEW(char *, count);
  bool ok = true;
  for (int k = 0; ok && k < count; k++) {
    ok = run_job(&sources[k], team, error);
    folders[k] = jobs[k].output;
  }
  if (ok && team->rank == 0 &&
      present_runs(folders, count, &(AnalysisOptions){.json = json, .force = true}) != LANES_OK)
    ok = LANES_FAIL(error, LANES_FAILED, "the runs could not all be analysed");
  free((void *)folders);
  return ok;
}

/* An operand is a standard case's name or else a job file; none means every standard case. */
bool command_bench(const Arguments *arguments, const Team *team, LanesError *error) {
  const BenchCase *cases = arguments->trained ? bench_trained_cases : bench_speed_cases;
  int count = arguments->operand_count;
  while (arguments->operand_count == 0 && cases[count].name)
    count++;
  char folder[64];
  struct tm now;
  strftime(folder, sizeof folder, "runs/bench-%Y%m%d-%H%M%S",
           gmtime_r(&(time_t){time(NULL)}, &now));
  JobSource *sources = NEW(JobSource, count);
  Job *jobs = NEW(Job, count);
  bool ok = true;
  for (int k = 0; ok && k < count; k++) {
    const char *name = arguments->operand_count ? arguments->operands[k] : cases[k].name;
    sources[k] = job_source(arguments, name, team);
    sources[k].folder = folder;
    for (const BenchCase *known = cases; known->name; known++)
      if (strcmp(known->name, name) == 0)
        sources[k].length = strlen(sources[k].text = known->job);
    ok = team_agree(team, team->rank > 0 || load(&sources[k], cases, team, &jobs[k], error),
                    error) &&
         job_share(&jobs[k], team, error);
  }
  ok = ok && (arguments->trained ? run_jobs(sources, jobs, count, arguments->json, team, error)
                                 : time_jobs(sources, jobs, count, arguments->json, team, error));
  free(jobs);
  free(sources);
  return ok;
}
