#include "update/population.h"

#include "kernel/random.h"
#include "stats/resampler.h"

#include <math.h>

static int padded(int size) {
  return CEIL_DIV(size, LANES_TILE) * LANES_TILE;
}

double population_bytes(const Model *model, int size) {
  return padded(size) *
             ((double)model_sites(model) * sizeof(float) + 2 * sizeof(double) + 2 * sizeof(int)) +
         (double)metropolis_type.work_bytes(model);
}

Population *population_create(const Model *model, int size) {
  const int room = padded(size), tile_count = room / LANES_TILE;
  Population *population = NEW(Population, 1);
  *population = (Population){model,
                             size,
                             tile_count,
                             .sites = NEW(LanesRow, (size_t)tile_count * model_sites(model)),
                             .h = NEW(double, room),
                             .log_w = NEW(double, room),
                             .family = NEW(int, room),
                             .work = update_work(&metropolis_type, model)};
  return population;
}

void population_destroy(Population *population) {
  if (!population)
    return;
  free(population->work);
  free(population->family);
  free(population->log_w);
  free(population->h);
  free(population->sites);
  free(population);
}

static LanesStream next_stream(Population *population) {
  const LanesStream stream = population->stream;
  population->stream.first += LANES_TILE;
  return stream;
}

double population_uniform(Population *population) {
  const LanesStream stream = next_stream(population);
  RandomBlock random;
  SIMD(random_block)(&stream, 0, &random);
  return random_uniform(random.flat[0]);
}

/* Moves the mean weight into log_z. */
static void normalize(Population *population) {
  double *log_w = population->log_w, top = -INFINITY, sum = 0;
  for (int i = 0; i < population->size; i++)
    top = MAX(top, log_w[i]);
  for (int i = 0; i < population->size; i++)
    sum += exp(log_w[i] - top);
  const double log_mean = log(sum / population->size);
  for (int i = 0; i < population->size; i++)
    log_w[i] = log_w[i] - top - log_mean;
  population->log_z += top + log_mean;
}

static void begin(Population *population, LanesStream stream, double t, double log_z) {
  population->stream = stream;
  population->t = t;
  population->log_z = log_z;
  for (int i = 0; i < padded(population->size); i++) {
    population->family[i] = i;
    population->log_w[i] = 0;
  }
}

void population_start(Population *population, uint64_t seed, LanesPurpose purpose,
                      uint64_t number) {
  begin(population, (LanesStream){seed, purpose, number << 32}, 0, 0);
  for (int tile = 0, first = 0; tile < population->tile_count; tile++, first += LANES_TILE) {
    const LanesStream stream = next_stream(population);
    LanesRow *sites = population_tile(population, tile);
    metropolis_start(population->model, &stream, sites, population->log_w + first,
                     population->work);
    metropolis_path_energy(population->model, sites, population->h + first);
  }
  normalize(population);
}

void population_start_from(Population *population, uint64_t seed, LanesPurpose purpose,
                           uint64_t number, const float *sites, double t, double log_z) {
  begin(population, (LanesStream){seed, purpose, number << 32}, t, log_z);
  for (int tile = 0, first = 0; tile < population->tile_count; tile++, first += LANES_TILE) {
    LanesRow *rows = population_tile(population, tile);
    for (int site = 0; site < model_sites(population->model); site++)
      EACH_LANE (l)
        rows[site].lane[l] = sites[site];
    metropolis_path_energy(population->model, rows, population->h + first);
  }
}

bool population_advance(Population *population, double t, int64_t sweeps) {
  for (int tile = 0, first = 0; tile < population->tile_count; tile++, first += LANES_TILE) {
    const LanesStream stream = next_stream(population);
    metropolis_anneal(population->model, &stream, population->t, t, sweeps,
                      population_tile(population, tile), population->h + first,
                      population->log_w + first, population->work);
  }
  population->t = t;
  normalize(population);
  return !stop_signal;
}

void population_resample(Population *population) {
  const int size = population->size;
  int *parents = NEW(int, size);
  resampler_choose(population->log_w, size, population_uniform(population), parents);
  resampler_copy(parents, size, model_sites(population->model), population->sites);
  for (int i = 0; i < size; i++) {
    population->h[i] = population->h[parents[i]];
    population->family[i] = population->family[parents[i]];
    population->log_w[i] = 0;
  }
  free(parents);
}

double population_families(const Population *population) {
  double *shares = NEW(double, population->size), squares = 0;
  for (int i = 0; i < population->size; i++)
    shares[population->family[i]] += exp(population->log_w[i]) / population->size;
  for (int i = 0; i < population->size; i++)
    squares += shares[i] * shares[i];
  free(shares);
  return 1 / squares;
}
