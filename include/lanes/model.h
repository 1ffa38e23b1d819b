/* A lattice model on the periodic L x L square lattice, with p proportional to exp(-beta E). */
#ifndef LANES_MODEL_H
#define LANES_MODEL_H

#include "lanes/tile.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct LanesModelType LanesModelType;

typedef struct {
  const LanesModelType *type;
  int L;
  double beta;
  int states;               /* sites are 1 ... states; with 0 they are spins of +-1, or a field */
  double m2, kappa, lambda; /* phi4, whose beta is 1. m2 is NaN in the hopping form. */
  const void *parameters;   /* for a model of your own */
} LanesModel;

typedef struct {
  double energy[LANES_TILE];        /* total */
  double magnetization[LANES_TILE]; /* the order parameter, per site */
  double square[LANES_TILE];        /* fields only: the mean of phi^2 */
} LanesMeasurement;

enum { LANES_MAX_COLOURS = 64 };

/* One configuration, counted. */
typedef struct {
  int equal_bonds;
  int sites[LANES_MAX_COLOURS]; /* of each colour */
} LanesCensus;

/* Closed-form results, for tests and display only. All but log_z are per site. */
typedef struct {
  double log_z, energy, entropy, specific_heat;
  double square, mass, correlation_length; /* fields only */
} LanesExact;

/* Only `name` and `measure` are required. Such a model can be sampled by van, through lanes.h. */
struct LanesModelType {
  const char *name;
  void (*measure)(const LanesModel *model, const LanesRow *sites, LanesMeasurement *result);
  /* What changing one site of a ground state does to the energy and to |magnetization|. Errors then
   * allow for excitations too rare to be drawn. */
  void (*lowest_excitation)(const LanesModel *model, double *energy, double *magnetization);
  /* Why Z diverges, or NULL if it does not. */
  const char *(*divergence)(const LanesModel *model);
  bool (*is_ordered)(const LanesModel *model); /* beyond the critical window */
  /* False where no closed form is known. */
  bool (*exact)(const LanesModel *model, LanesExact *result);

  /* The group that acts on the sites' values and leaves E unchanged. Element 0 is the identity, and
   * is not applied. NULL where every net has it built in. */
  int (*symmetry_count)(const LanesModel *model);
  void (*apply_symmetry)(const LanesModel *model, int element, LanesRow *sites);

  /* -dE/dphi. Only a field, whose sites are real numbers, has it. */
  void (*force)(const LanesModel *model, const LanesRow *sites, LanesRow *force);

  /* The rest is for models of colours from 0, with evenly spaced values, in which each bond between
   * equal colours multiplies p by exp(bond_strength). */
  double (*bond_strength)(const LanesModel *model);
  int (*colour_count)(const LanesModel *model);
  int (*colour_value)(int colour);
  void (*measure_counts)(const LanesModel *model, const LanesCensus *counts, double *energy,
                         double *magnetization);
  int (*energy_step)(
      const LanesModel *model); /* energies are whole numbers, a multiple of this apart */
  double (*critical_beta)(const LanesModel *model);
  bool (*is_first_order)(const LanesModel *model); /* NULL if it never is */
  /* If so: the energy per site midway between the phases, of which colour_count are ordered. */
  double (*parting_energy)(const LanesModel *model);
};

/* Every model, then NULL. */
extern const LanesModelType *const lanes_model_types[];

bool lanes_same_model(const LanesModel *a, const LanesModel *b);

static inline bool lanes_is_field(const LanesModel *model) {
  return model->type->force != NULL;
}

static inline bool lanes_has_colour_bonds(const LanesModel *model) {
  return model->type->bond_strength != NULL;
}

static inline bool lanes_is_first_order(const LanesModel *model) {
  return model->type->is_first_order && model->type->is_first_order(model);
}

static inline bool lanes_is_ordered(const LanesModel *model) {
  return model->type->is_ordered && model->type->is_ordered(model);
}

/* is_ordered for a model with a critical_beta: the window's width is of order 1 / L. */
bool lanes_is_past_critical_beta(const LanesModel *model);

/* "potts, Q = 12, L = 32, beta = 1.5" */
typedef struct {
  char text[96];
} LanesModelText;
LanesModelText lanes_model_text(const LanesModel *model);

static inline int lanes_site_count(const LanesModel *model) {
  return model->L * model->L;
}

#endif
