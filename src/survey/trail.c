#include "survey/trail.h"

#include "stats/weights.h"
#include "survey/configuration.h"

enum { STATES = ANNEALING_STEPS * LANES_TILE };

double trail_bytes(const Model *model) {
  return sizeof(Trail) + (double)TRAIL_STATES * model_sites(model);
}

/* Together, the stages draw from the mixture of their distributions. A state's mass is its
 * Boltzmann factor over that (Veach and Guibas's balance heuristic). */
static void follow(const Model *model, uint64_t seed, LanesPurpose purpose, int number,
                   Trail *trail) {
  const int first = number * STATES;
  double betas[ANNEALING_STEPS], log_z[ANNEALING_STEPS], energy[STATES];
  Population *population = population_create(model, LANES_TILE);
  population_start(population, seed, purpose, START_COUNT + number);
  for (int step = 0, i = first; step < ANNEALING_STEPS; step++) {
    short_annealing_step(population, step);
    betas[step] = population->t;
    log_z[step] = population->log_z;
    for (int l = 0; l < LANES_TILE; l++, i++) {
      energy[i - first] = population->h[l];
      colours_from_lane(model, population->sites, l,
                        trail->colours + (size_t)i * model_sites(model));
    }
  }
  for (int i = first; i < first + STATES; i++) {
    double log_ratios[ANNEALING_STEPS];
    for (int step = 0; step < ANNEALING_STEPS; step++)
      log_ratios[step] = (model->beta - betas[step]) * energy[i - first] - log_z[step];
    const WeightSums sums = weights_of(log_ratios, ANNEALING_STEPS);
    trail->log_mass[i] = -sums.largest - log(sums.sum * TRAIL_ANNEALINGS * LANES_TILE);
  }
  population_destroy(population);
}

Trail *trail_create(const Model *model, uint64_t seed, LanesPurpose purpose, int threads) {
  Trail *trail = NEW(Trail, 1);
  trail->colours = allocate(TRAIL_STATES, model_sites(model));
#pragma omp parallel for schedule(dynamic) num_threads(threads)
  for (int number = 0; number < TRAIL_ANNEALINGS; number++)
    follow(model, seed, purpose, number, trail);
  return trail;
}

void trail_destroy(Trail *trail) {
  free(trail->colours);
  free(trail);
}

double comb_pick(const double *log_weight, int count, int picks, int *picked) {
  double top = -INFINITY, total = 0, passed = 0;
  for (int i = 0; i < count; i++)
    top = fmax(top, log_weight[i]);
  for (int i = 0; i < count; i++)
    total += exp(log_weight[i] - top);
  for (int tooth = 0, i = -1; tooth < picks; picked[tooth++] = MAX(i, 0))
    while (i < count - 1 && passed * picks < (tooth + 0.5) * total)
      passed += exp(log_weight[++i] - top);
  return top + log(total / picks);
}
