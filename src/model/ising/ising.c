#include "model/ising/ising.h"

static int energy_step(const LanesModel *model) {
  (void)model;
  return 4;
}

static double critical_beta(const LanesModel *model) {
  (void)model;
  return 0.44068679350977147; /* ln(1 + sqrt 2) / 2, as double arithmetic gives it */
}

static void measure(const LanesModel *model, const LanesRow *sites, LanesMeasurement *result) {
  SIMD(ising_measure)(model->L, sites, result);
}

static void lowest_excitation(const LanesModel *model, double *energy, double *magnetization) {
  *energy = 8;
  *magnetization = -2.0 / lanes_site_count(model);
}

int z2_count(const LanesModel *model) {
  (void)model;
  return 2;
}

void z2_apply(const LanesModel *model, int element, LanesRow *sites) {
  (void)element;
  SIMD(ising_flip)(lanes_site_count(model), sites);
}

static double bond_strength(const LanesModel *model) {
  return 2 * model->beta;
}

static int colour_value(int colour) {
  return 1 - 2 * colour;
}

static void measure_counts(const LanesModel *model, const LanesCensus *counts, double *energy,
                           double *magnetization) {
  const double sites = lanes_site_count(model);
  *energy = 2 * (sites - counts->equal_bonds);
  *magnetization = (counts->sites[0] - counts->sites[1]) / sites;
}

static bool exact(const LanesModel *model, LanesExact *result) {
  *result = ising_kaufman(model->L, model->beta);
  return true;
}

const LanesModelType ising_type = {
    .name = "ising",
    .is_ordered = lanes_is_past_critical_beta,
    .energy_step = energy_step,
    .critical_beta = critical_beta,
    .measure = measure,
    .lowest_excitation = lowest_excitation,
    .symmetry_count = z2_count,
    .apply_symmetry = z2_apply,
    .colour_count = z2_count,
    .bond_strength = bond_strength,
    .colour_value = colour_value,
    .measure_counts = measure_counts,
    .exact = exact,
};
