/* Population annealing on one thread (Hukushima and Iba, AIP Conf. Proc. 690, 200). The path is
 * that of metropolis.h. With steps that are fixed beforehand, exp(log_z) has the mean Z. */
#ifndef LANES_UPDATE_POPULATION_H
#define LANES_UPDATE_POPULATION_H

#include "update/metropolis.h"

/* Member i is lane i % 32 of tile i / 32. Lanes beyond `size` count for nothing. */
typedef struct {
  const Model *model;
  int size, tile_count;
  LanesRow *sites; /* tile after tile */
  double *h;       /* of each member */
  double *log_w;   /* the same, since the last resampling; their exponentials have the mean 1 */
  int *family;     /* the member that each descends from */
  double t, log_z;
  LanesStream stream;
  void *work;
} Population;

double population_bytes(const Model *model, int size);
/* Borrows the model. */
Population *population_create(const Model *model, int size);
void population_destroy(Population *population);

/* At t = 0. A population takes the 2^32 samples from number << 32 on, of that seed and purpose. */
void population_start(Population *population, uint64_t seed, LanesPurpose purpose, uint64_t number);
/* The same, but with every member in one given configuration, which stands for exp(log_z) at t. */
void population_start_from(Population *population, uint64_t seed, LanesPurpose purpose,
                           uint64_t number, const float *sites, double t, double log_z);

/* Anneals up or down to t. False if a signal has cut it short, which spoils the population. */
bool population_advance(Population *population, double t, int64_t sweeps);
/* Makes all weights equal. */
void population_resample(Population *population);

/* Their effective number: one over the sum of each family's squared share of the weight. */
double population_families(const Population *population);
/* The next random number of its stream, strictly between 0 and 1. */
double population_uniform(Population *population);

static inline LanesRow *population_tile(const Population *population, int tile) {
  return population->sites + (size_t)tile * model_sites(population->model);
}

#endif
