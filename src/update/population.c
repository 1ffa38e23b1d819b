#include "update/population.h"

#include "kernel/random.h"

#include <math.h>
#include <string.h>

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

/* Systematic resampling: a comb with a tooth for each member is laid over the summed weights. */
static void count_offspring(Population *population, int *offspring) {
  const int size = population->size;
  double sum = population_uniform(population);
  int given = 0, heaviest = 0;
  for (int i = 0; i < size; i++) {
    sum += exp(population->log_w[i]);
    offspring[i] = (sum < size ? (int)sum : size) - given;
    given += offspring[i];
    heaviest = offspring[i] > offspring[heaviest] ? i : heaviest;
  }
  offspring[heaviest] += size - given; /* what rounding may have left */
}

static float *member_sites(const Population *population, int member) {
  return (float *)population_tile(population, member / LANES_TILE) + member % LANES_TILE;
}

/* Those of one tile are copied side by side, for their parents share cache lines too. */
static void replace(Population *population, const int *dead, const int *parents, int count) {
  float *to[LANES_TILE];
  const float *from[LANES_TILE];
  for (int k = 0; k < count; k++) {
    to[k] = member_sites(population, dead[k]);
    from[k] = member_sites(population, parents[k]);
    population->h[dead[k]] = population->h[parents[k]];
    population->family[dead[k]] = population->family[parents[k]];
  }
  const size_t end = (size_t)model_sites(population->model) * LANES_TILE;
  for (size_t at = 0; count > 0 && at < end; at += LANES_TILE)
    for (int k = 0; k < count; k++)
      to[k][at] = from[k][at];
}

void population_resample(Population *population) {
  int *offspring = NEW(int, population->size);
  count_offspring(population, offspring);
  for (int first = 0, parent = 0; first < population->size; first += LANES_TILE) {
    int dead[LANES_TILE], parents[LANES_TILE], count = 0;
    for (int i = first; i < MIN(first + LANES_TILE, population->size); i++) {
      if (offspring[i] > 0)
        continue;
      while (offspring[parent] < 2)
        parent++;
      offspring[parent]--;
      dead[count] = i;
      parents[count++] = parent;
    }
    replace(population, dead, parents, count);
  }
  memset(population->log_w, 0, population->size * sizeof *population->log_w);
  free(offspring);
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
