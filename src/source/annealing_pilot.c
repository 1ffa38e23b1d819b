#include "source/annealing_pilot.h"

#include "model/field.h"
#include "source/annealing_run.h"
#include "store/samples.h"

#include <math.h>

enum { FIRST_SWEEPS = 64, MOST_SWEEPS = 1 << 15, FEWEST_TRIALS = 2 };
/* The variance of a population's ln Z is about one over its families. */
static const double ENOUGH_FAMILIES = 40;
/* A glass keeps that many only with far more sweeps than its precision repays. */
static const double GLASS_FAMILIES = 12;
/* Of a field's lightest mass. The weights of larger steps have a heavy tail, which no trial shows.
 */
static const double SWEEPS_AN_E_FOLD = 20;
/* In one population: some seconds' worth. */
static const double MOST_UPDATES = 0x1p35;
enum { BONDS_AN_UPDATE = 8 }; /* which take as long */
/* Fewer members measure a variance poorly, but a huge lattice has no room for more than a tile. */
enum { USUAL_SIZE = 128, HUGE_SITES = 1 << 16 };

int pilot_size(const Job *job) {
  const int fewest = model_sites(&job->model) < HUGE_SITES ? USUAL_SIZE : LANES_TILE;
  return (int)MAX(job->sample.population, fewest);
}

double pilot_target(const Job *job) {
  return fmin(job->model.graph ? GLASS_FAMILIES : ENOUGH_FAMILIES, pilot_size(job) / 3.0);
}

/* Without terms, each update measures the whole lattice. */
static double most_sweeps(const Job *job) {
  const Model *model = &job->model;
  const double sites = model_sites(model), bonds = model->graph ? (double)model->graph->count : 0;
  const double updates =
      pilot_size(job) *
      (model_is_opaque(model) ? sites * sites : fmax(sites, bonds / BONDS_AN_UPDATE));
  return fmin(MOST_UPDATES / updates, MOST_SWEEPS);
}

/* A field's slowest mode has a mass that falls with t, and would vanish just beyond the end. */
static double scale_of(const Population *population) {
  const Model *model = population->model;
  if (model_is_field(model) && field_stiffness(model) > 0)
    return -1 - model->scales.gaussian_mass / field_stiffness(model);
  double variance = 0; /* of H: half the mean square of a difference */
  for (int i = 1; i < population->size; i++)
    variance += pow(population->h[i] - population->h[i - 1], 2) / (2 * (population->size - 1));
  return variance > 0 ? sqrt(model_sites(model) / variance) : 1;
}

static AnnealingSchedule first_schedule(const Job *job, const Population *population) {
  const double end = job->model.beta, scale = scale_of(population);
  const int64_t usual = scale < 0
                            ? (int64_t)fmax(FIRST_SWEEPS, -SWEEPS_AN_E_FOLD * log1p(end / scale))
                            : FIRST_SWEEPS;
  const int64_t most = job->sample.sweeps != AUTOMATIC ? job->sample.sweeps : end > 0 ? usual : 1;
  return annealing_schedule_guess(end, scale, MIN(usual, most), annealing_resamples(job));
}

/* Sweeps that the job gives are approached in large steps, which only serve to place the knots. */
static double next_sweeps(const Job *job, const Pilot *pilot) {
  if (job->sample.sweeps != AUTOMATIC)
    return fmin(4 * pilot->sweeps, (double)job->sample.sweeps);
  const bool doubles = pilot->families < pilot_target(job) && 2 * pilot->sweeps <= most_sweeps(job);
  return (1 + doubles) * pilot->sweeps;
}

static void take_examples(const Population *population, float *examples) {
  for (int k = 0; k < EXAMPLE_COUNT; k++) {
    const int member = k * population->size / EXAMPLE_COUNT;
    const LanesRow *sites = population_tile(population, member / LANES_TILE);
    for (int site = 0; site < model_sites(population->model); site++)
      *examples++ = sites[site].lane[member % LANES_TILE];
  }
}

bool pilot_try(const Job *job, int64_t trial, Pilot *pilot, float *examples) {
  Population *population = population_create(&job->model, pilot_size(job));
  population_start(population, job->seed, LANES_FOR_PILOT, trial);
  const AnnealingSchedule tried = trial == 0 ? first_schedule(job, population) : pilot->schedule;
  KnotSums sums[MAX_KNOTS];
  double variances[MAX_KNOTS];
  const bool is_whole = annealing_run(population, &tried, sums, variances);
  if (is_whole) {
    take_examples(population, examples);
    pilot->sweeps = tried.sweeps;
    pilot->families = population_families(population);
    const double sweeps = next_sweeps(job, pilot);
    pilot->is_done = sweeps == tried.sweeps && trial + 1 >= FEWEST_TRIALS;
    pilot->schedule =
        annealing_schedule_refine(&tried, variances, (int64_t)sweeps, annealing_resamples(job));
  }
  population_destroy(population);
  return is_whole;
}
