#include "model/phi4/phi4.h"
#include "model/ising/ising.h"

#include <stddef.h>

static const char *divergence(const LanesModel *model) {
  if (model->lambda > 0 || phi4_action(model).mass > 0)
    return NULL;
  return isnan(model->m2) ? "with lambda = 0, kappa must be below 1/4"
                          : "with lambda = 0, m2 must be above 0";
}

/* On the critical line, 2 kappa mean^2 of mean-field theory is about 0.4 at any strong coupling. */
static bool is_ordered(const LanesModel *model) {
  const double mean = phi4_scales(model).mean;
  return 2 * phi4_action(model).kappa * mean * mean > 0.55 * (1 + 2.0 / model->L);
}

static void measure(const LanesModel *model, const LanesRow *sites, LanesMeasurement *result) {
  SIMD(phi4_measure)(model, sites, result);
}

static void force(const LanesModel *model, const LanesRow *sites, LanesRow *result) {
  SIMD(phi4_force)(model, sites, result);
}

/* A site that jumps to the other well, at the field's mean-field size. */
static void lowest_excitation(const LanesModel *model, double *energy, double *magnetization) {
  const Phi4Scales scales = phi4_scales(model);
  *energy = 16 * phi4_action(model).kappa * scales.mean * scales.mean;
  *magnetization = -2 * scales.mean / lanes_site_count(model);
}

/* The free field is one Gaussian for each momentum. */
static bool exact(const LanesModel *model, LanesExact *result) {
  const Phi4Action s = phi4_action(model);
  const double sites = lanes_site_count(model);
  if (s.lambda > 0)
    return false;
  *result = (LanesExact){.energy = 0.5,
                         .specific_heat = 0.5,
                         .mass = acosh(1 + s.mass / (2 * s.kappa)),
                         .correlation_length = sqrt(s.kappa / s.mass)};
  for (int y = 0; y < model->L; y++) {
    for (int x = 0; x < model->L; x++) {
      const double stiffness = s.mass + s.kappa * lattice_momentum_squared(model->L, x, y);
      result->log_z += log(M_PI / stiffness) / 2;
      result->square += 1 / (2 * stiffness * sites);
    }
  }
  result->entropy = result->log_z / sites + result->energy;
  return true;
}

const LanesModelType phi4_type = {
    .name = "phi4",
    .divergence = divergence,
    .is_ordered = is_ordered,
    .measure = measure,
    .lowest_excitation = lowest_excitation,
    .force = force,
    .symmetry_count = z2_count,
    .apply_symmetry = z2_apply,
    .exact = exact,
};
