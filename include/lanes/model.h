/* A model of your own on the periodic L x L lattice, with p proportional to exp(-beta E). */
#ifndef LANES_MODEL_H
#define LANES_MODEL_H

#include "lanes/tile.h"

#include <stdbool.h>
#include <stddef.h>

enum { LANES_MAX_COLOURS = 64 };

typedef struct LanesModelType LanesModelType;

typedef struct {
  const LanesModelType *type;
  int L;
  double beta;
  int states;               /* sites are 1 ... states; with 0 they are spins of +-1 */
  double m2, kappa, lambda; /* these four are for your own use */
  const void *parameters;
} LanesModel;

typedef struct {
  double energy[LANES_TILE];        /* total */
  double magnetization[LANES_TILE]; /* the order parameter, per site */
  double square[LANES_TILE];        /* not read */
} LanesMeasurement;

struct LanesModelType {
  const char *name;
  /* Threads call it at the same time. */
  void (*measure)(const LanesModel *model, const LanesRow *sites, LanesMeasurement *result);
  /* Not called: LANES finds the excitations by itself. */
  void (*lowest_excitation)(const LanesModel *model, double *energy, double *magnetization);
};

static inline int lanes_site_count(const LanesModel *model) {
  return model->L * model->L;
}

#endif
