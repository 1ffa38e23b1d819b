/* A model seen as a ferromagnet of colours, in which each bond between unequal colours costs some
 * energy. Cluster algorithms need that. An antiferromagnet without frustration becomes one if the
 * colours of some sites are exchanged. */
#ifndef LANES_MODEL_BONDS_H
#define LANES_MODEL_BONDS_H

#include "model/model.h"

typedef struct {
  int count;
  Offset steps[MAX_CLUSTERS]; /* from a site to the other end; for ising and potts, the lattice's */
  double costs[MAX_CLUSTERS];
  Offset stagger;       /* 0 or 1 each. Colours are exchanged where stagger . x is odd. */
  double lowest_energy; /* with no bond broken */
} Bonds;

/* False if it is no such model. */
bool model_bonds(const Model *model, Bonds *bonds);

/* The cost, if the bonds are just those of the lattice, all alike and not staggered, and the values
 * are colours or +-1. Otherwise NaN. */
double model_neighbour_cost(const Model *model);

static inline bool model_is_neighbour_ferromagnet(const Model *model) {
  return !isnan(model_neighbour_cost(model));
}

#endif
