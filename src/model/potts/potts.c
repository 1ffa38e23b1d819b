#include "model/potts/potts.h"

#include "base/base.h"
#include "model/ising/ising.h"

#include <math.h>

static int energy_step(const LanesModel *model) {
  return model->states == 2 ? 2 : 1;
}

/* By duality. */
static double parting_energy(const LanesModel *model) {
  return -1 - 1 / sqrt(model->states);
}

static double critical_beta(const LanesModel *model) {
  return log(1 + sqrt(model->states));
}

static bool is_first_order(const LanesModel *model) {
  return model->states > 4;
}

/* The order parameter is (Q x the largest colour's share - 1) / (Q - 1). */
static void measure_counts(const LanesModel *model, const LanesCensus *counts, double *energy,
                           double *magnetization) {
  int largest = 0;
  for (int colour = 0; colour < model->states; colour++)
    largest = MAX(largest, counts->sites[colour]);
  *energy = -counts->equal_bonds;
  *magnetization =
      ((double)model->states * largest / lanes_site_count(model) - 1) / (model->states - 1);
}

static void measure(const LanesModel *model, const LanesRow *sites, LanesMeasurement *result) {
  LanesCensus counts[LANES_TILE];
  SIMD(potts_count_colours)(model->L, sites, counts);
  for (int l = 0; l < LANES_TILE; l++)
    measure_counts(model, &counts[l], &result->energy[l], &result->magnetization[l]);
}

static void lowest_excitation(const LanesModel *model, double *energy, double *magnetization) {
  *energy = 4;
  *magnetization = -model->states / (model->states - 1.0) / lanes_site_count(model);
}

static int colour_count(const LanesModel *model) {
  return model->states;
}

static double bond_strength(const LanesModel *model) {
  return model->beta;
}

static int colour_value(int colour) {
  return colour + 1;
}

/* Two colours are the Ising model at half the beta, since delta = (1 + s s') / 2. */
static bool exact(const LanesModel *model, LanesExact *result) {
  const double sites = lanes_site_count(model), Q = model->states;
  if (model->states == 2) {
    *result = ising_kaufman(model->L, model->beta / 2);
    result->log_z += model->beta * sites;
    result->energy = result->energy / 2 - 1;
  } else {
    *result = (LanesExact){.log_z = sites * log(Q), .energy = -2 / Q, .entropy = log(Q)};
  }
  return model->states == 2 || model->beta == 0;
}

const LanesModelType potts_type = {
    .name = "potts",
    .is_ordered = lanes_is_past_critical_beta,
    .energy_step = energy_step,
    .critical_beta = critical_beta,
    .is_first_order = is_first_order,
    .parting_energy = parting_energy,
    .measure = measure,
    .lowest_excitation = lowest_excitation,
    .colour_count = colour_count,
    .bond_strength = bond_strength,
    .colour_value = colour_value,
    .measure_counts = measure_counts,
    .exact = exact,
};
