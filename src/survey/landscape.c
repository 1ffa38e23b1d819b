#include "survey/landscape.h"

#include "survey/configuration.h"
#include "survey/small_model.h"

#include <string.h>

/* In units of the spread, the grid runs from 0.05 to 48. The Ising model orders at 0.6. */
static const double FIRST_BETA = 0.05, GRID_RATIO = 1.1;
/* A chain needs some N sweeps to cross a small lattice's slowest barrier. */
static const double LEAST_SWEEPS = 512, SWEEPS_A_SITE = 4, STAGE_SECONDS = 0.25;
enum { FEWEST_SITES = 64, MOST_SITES = 1024 };
enum { HOT_TILES = 4, MOST_BOTTOM_TILES = 64, QUENCH_STEPS = 6, LONGEST_CELL = 6 };

double landscape_beta(const Landscape *landscape, double step) {
  return FIRST_BETA * pow(GRID_RATIO, step) / landscape->spread;
}

double landscape_resolution(const Landscape *landscape) {
  return 1e-7 * landscape->spread + 1e-13 * fabs(landscape->measured.energy);
}

void cold_state(const Model *model, float *values) {
  if (model_is_field(model)) {
    for (int site = 0; site < model_sites(model); site++)
      values[site] = (float)model->scales.mean;
    return;
  }
  StateReader *reader = state_reader_create(model);
  void *cold = allocate(1, state_bytes(model));
  memcpy(values, state_values(reader, cold), model_sites(model) * sizeof *values);
  free(cold);
  state_reader_destroy(reader);
}

/* A polarized model's m is large even between independent sites, so only its variance counts. */
static void measure_independent_sites(Landscape *landscape) {
  const Model *model = landscape->model;
  Population *hot = population_create(model, HOT_TILES * LANES_TILE);
  population_start(hot, SURVEY_SEED, LANES_FOR_SURVEY, RUN_COOLING);
  double energy = 0, energy2 = 0, m = 0, m2 = 0;
  for (int tile = 0; tile < HOT_TILES; tile++) {
    Measurement measured;
    model_measure(model, population_tile(hot, tile), &measured);
    for (int l = 0; l < LANES_TILE; l++) {
      const double e = measured.energy[l] - hot->h[0], one = measured.magnetization[l];
      energy += e / hot->size;
      energy2 += e * e / hot->size;
      m += one / hot->size;
      m2 += one * one / hot->size;
    }
  }
  landscape->hot_energy = hot->h[0] + energy;
  landscape->spread = sqrt(fmax(energy2 - energy * energy, 0) / model_sites(model));
  landscape->hot_m2 = m2 - (model_is_polarized(model) ? m * m : 0);
  population_destroy(hot);
}

/* Images have the same |m|, and an opaque model has none. */
static bool is_no_image(const Landscape *landscape, const LanesRow *sites, int lane, double m) {
  const double lowest_m = landscape->measured.magnetization;
  bool differs = fabs(m - lowest_m) > 1e-5 * (1 + lowest_m);
  for (int site = 0; model_is_opaque(landscape->model) && site < model_sites(landscape->model);
       site++)
    differs |= sites[site].lane[lane] != landscape->lowest[site];
  return differs;
}

static void keep_lowest(Landscape *landscape, const LanesRow *sites) {
  Measurement measured;
  model_measure(landscape->model, sites, &measured);
  for (int l = 0; l < LANES_TILE; l++) {
    const Measured one = measured_unsigned(landscape->model, &measured, l);
    const double above = one.energy - landscape->measured.energy;
    if (above < -landscape_resolution(landscape)) {
      landscape->measured = one;
      landscape->is_degenerate = false;
      configuration_from_lane(landscape->model, sites, l, landscape->lowest);
    } else if (above <= landscape_resolution(landscape)) {
      landscape->is_degenerate |= is_no_image(landscape, sites, l, one.magnetization);
    }
  }
}

static void fill_with_uniform_states(const Model *model, int first, LanesRow *sites) {
  for (int site = 0; site < model_sites(model); site++)
    for (int l = 0; l < LANES_TILE; l++)
      sites[site].lane[l] = (float)model->values.of[(first + l) % model->values.count];
}

/* Cooling can pass by a uniform state, which no domain leads to. */
static void try_uniform_states(Landscape *landscape, LanesRow *sites) {
  const Model *model = landscape->model;
  for (int first = 0; first < model->values.count; first += LANES_TILE) {
    fill_with_uniform_states(model, first, sites);
    keep_lowest(landscape, sites);
  }
}

/* Cooling leaves walls between domains. A cell of one domain, repeated, has none. */
static void try_crystals(Landscape *landscape, LanesRow *sites) {
  const Lattice *lattice = &landscape->model->lattice;
  for (int period = 2; period <= LONGEST_CELL; period++) {
    for (int site = 0; site < lattice_sites(lattice); site++) {
      Offset place = lattice_place(lattice, site);
      for (int axis = 0; axis < lattice->dimensions; axis++)
        place.of[axis] = place.of[axis] % period + MAX(lattice->side[axis] - period, 0) / 2;
      sites[site] = landscape->valleys[lattice_site_at(lattice, place)];
    }
    keep_lowest(landscape, sites);
  }
}

/* Resampling leads to the lowest valley, and without it the members keep their own. */
static void cool(const Landscape *landscape, Population *population, SurveyRun run,
                 int64_t sweeps) {
  population_start(population, SURVEY_SEED, LANES_FOR_SURVEY, run);
  for (int step = 0; step <= GRID_STEPS; step++) {
    population_advance(population, landscape_beta(landscape, step), CEIL_DIV(sweeps, GRID_STEPS));
    if (run == RUN_COOLING)
      population_resample(population);
  }
  for (int step = 0; step < QUENCH_STEPS; step++)
    population_advance(population, 4 * population->t, 2);
}

static void search(Landscape *landscape) {
  const Model *model = landscape->model;
  Population *population = population_create(model, LANES_TILE);
  try_uniform_states(landscape, population->sites);
  cool(landscape, population, RUN_VALLEYS, landscape->sweeps / 4);
  keep_lowest(landscape, population->sites);
  landscape->valleys = NEW(LanesRow, model_sites(model));
  memcpy(landscape->valleys, population->sites, model_sites(model) * sizeof(LanesRow));
  try_crystals(landscape, population->sites);
  cool(landscape, population, RUN_COOLING, landscape->sweeps / 2);
  keep_lowest(landscape, population->sites);
  population_destroy(population);
}

Population *landscape_bottoms(const Landscape *landscape) {
  const Model *model = landscape->model;
  const int64_t sweeps = MAX(landscape->sweeps / 4, GRID_STEPS);
  const double tiles = STAGE_SECONDS / ((double)sweeps * tile_sweep_seconds(model));
  Population *bottoms =
      population_create(model, LANES_TILE * (int)fmax(fmin(tiles, MOST_BOTTOM_TILES), 2));
  cool(landscape, bottoms, RUN_VALLEYS, sweeps);
  fill_with_uniform_states(model, 0, bottoms->sites);
  return bottoms;
}

Model landscape_model(const Model *model) {
  const double site_seconds = tile_sweep_seconds(model) / model_sites(model);
  const double sites =
      model_is_field(model) ? MOST_SITES : STAGE_SECONDS / (SETTLING_SWEEPS * site_seconds);
  return small_model(model, (int)fmax(fmin(sites, MOST_SITES), FEWEST_SITES));
}

Landscape landscape_of(const Model *model) {
  const int sites = model_sites(model);
  Landscape landscape = {model, .hot_energy = NAN, .lowest = NEW(float, sites)};
  if (model_is_field(model)) {
    landscape.spread = 1;
    landscape.hot_m2 = model->scales.rms * model->scales.rms / sites;
  } else {
    landscape.sweeps = (int64_t)fmax(
        fmin(LEAST_SWEEPS + SWEEPS_A_SITE * sites, STAGE_SECONDS / tile_sweep_seconds(model)), 16);
    measure_independent_sites(&landscape);
  }
  cold_state(model, landscape.lowest);
  landscape.measured = configuration_measure(model, landscape.lowest);
  if (short_chains_may_stick(model) && landscape.spread > 0)
    search(&landscape);
  return landscape;
}

void landscape_release(Landscape *landscape) {
  free(landscape->valleys);
  free(landscape->lowest);
}
