#include "survey/witnesses.h"

#include "survey/configuration.h"
#include "survey/landscape.h"

#include <string.h>

/* Tiles of each kind. The quenched ones come first. */
enum { TILES = 8, QUENCHED = TILES * LANES_TILE, ENDS = 2 * QUENCHED };

typedef struct {
  Witness witness;
  uint64_t hash; /* of its configuration */
} End;

/* Quenches start from ever colder populations, since resampling drives out the lighter valleys. */
static void find_ends(const Sampler *sampler, const LanesRow *weights, uint64_t seed, int number,
                      End *ends) {
  Model model = sampler->model;
  const double beta = model.beta;
  const bool is_quenched = number < TILES;
  Population *population = population_create(&model, LANES_TILE);
  model.beta *= is_quenched ? (number + 1.0) / TILES : 1;
  short_annealing(population, seed, LANES_FOR_PROBES, START_COUNT + number);
  if (is_quenched)
    quench(population);
  LanesTile tile = {.sites = population->sites};
  Measurement measured;
  model_measure(&model, tile.sites, &measured);
  void *work = sampler_work(sampler, false);
  sampler->ops->score(sampler, weights, &tile, work);
  for (int l = 0; l < LANES_TILE; l++) {
    const double log_mass =
        is_quenched ? -beta * measured.energy[l] : population->log_z - log(ENDS - QUENCHED);
    ends[l] = (End){{1, tile.log_q[l], log_mass, measured_unsigned(&model, &measured, l)}, 0};
    for (int site = 0; site < model_sites(&model); site++)
      ends[l].hash =
          (ends[l].hash + colour_of(&model, tile.sites[site].lane[l]) + 1) * 0x9E3779B97F4A7C15U +
          (ends[l].hash >> 32);
  }
  free(work);
  population_destroy(population);
}

static double log_weight(const Witness *witness, double beta) {
  return -beta * witness->measured.energy - witness->log_q;
}

/* Of one tile of the net's own. A run has many more samples, and so a larger one. */
static double largest_log_weight(const Sampler *sampler, const LanesRow *weights, uint64_t seed) {
  const Model *model = &sampler->model;
  LanesTile tile = {.sites = NEW(LanesRow, model_sites(model))};
  void *work = sampler_work(sampler, false);
  Measurement measured;
  sampler->ops->draw(sampler, weights, &(LanesStream){seed, LANES_FOR_SAMPLING, 0}, &tile, work);
  model_measure(model, tile.sites, &measured);
  double largest = -INFINITY;
  for (int l = 0; l < LANES_TILE; l++)
    largest = fmax(largest, -model->beta * measured.energy[l] - tile.log_q[l]);
  free(work);
  free(tile.sites);
  return largest;
}

static int by_mass(const void *a, const void *b) {
  const double first = ((const Witness *)a)->log_mass, second = ((const Witness *)b)->log_mass;
  return (first < second) - (first > second);
}

/* The heaviest stand for themselves. In the other half of the places, a comb picks among the rest.
 */
static void choose(Witness *all, int count, Witness *chosen) {
  qsort(all, count, sizeof *all, by_mass);
  const int kept = count <= LANES_TILE ? count : LANES_TILE / 2, teeth = LANES_TILE - kept;
  memcpy(chosen, all, kept * sizeof *all);
  double total = 0, passed = 0;
  for (int i = kept; i < count; i++)
    total += exp(all[i].log_mass - all[kept].log_mass);
  for (int i = kept, tooth = 0; i < count; i++) {
    passed += exp(all[i].log_mass - all[kept].log_mass);
    for (; tooth < teeth && (tooth + 0.5) * total < passed * teeth; tooth++) {
      chosen[kept + tooth] = all[i];
      chosen[kept + tooth].log_mass = all[kept].log_mass + log(total / teeth);
    }
  }
}

void witnesses_find(const Sampler *sampler, const LanesRow *weights, uint64_t seed, int threads,
                    Witness witnesses[LANES_TILE]) {
  End *ends = NEW(End, ENDS);
#pragma omp parallel for schedule(dynamic) num_threads(threads)
  for (int number = 0; number < 2 * TILES; number++)
    find_ends(sampler, weights, seed, number, ends + (ptrdiff_t)number * LANES_TILE);
  const double reach = largest_log_weight(sampler, weights, seed);
  Witness *starved = NEW(Witness, ENDS);
  int count = 0;
  for (int i = 0; i < ENDS; i++) {
    bool is_counted = false; /* a quenched end has its exact mass, once */
    for (int j = 0; j < MIN(i, QUENCHED); j++)
      is_counted |= ends[j].hash == ends[i].hash;
    if (!is_counted && probes_is_beyond(log_weight(&ends[i].witness, sampler->model.beta), reach))
      starved[count++] = ends[i].witness;
  }
  choose(starved, count, witnesses);
  free(starved);
  free(ends);
}

LostValleys probes_lost_valleys(const Probes *probes, double beta, double log_z,
                                double largest_log_w) {
  bool is_lost[LANES_TILE];
  double top = log_z, lost = 0;
  for (int k = 0; k < LANES_TILE; k++) {
    const Witness *witness = &probes->witnesses[k];
    is_lost[k] = witness->is_there && probes_is_beyond(log_weight(witness, beta), largest_log_w);
    top = is_lost[k] ? fmax(top, witness->log_mass) : top;
  }
  Measured sum = {0};
  for (int k = 0; k < LANES_TILE; k++) {
    const double mass = is_lost[k] ? exp(probes->witnesses[k].log_mass - top) : 0;
    measured_add(&sum, mass, &probes->witnesses[k].measured);
    lost += mass;
  }
  LostValleys valleys = {0};
  if (lost > 1e-100) {
    valleys.share = lost / (lost + exp(log_z - top));
    measured_add(&valleys.mean, 1 / lost, &sum);
  }
  return valleys;
}
