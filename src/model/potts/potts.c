/* The Potts model: E = -sum over bonds of delta(s, s'), with s = 1 ... Q. Two colours are the Ising
 * model at half the beta, since delta = (1 + s s') / 2. */
#include "model/ising/ising.h"

enum { STATES };

static Objection prepare(Model *model) {
  model->sites = SITES_COLOURS;
  model->values.count = (int)model->couplings[STATES];
  for (int colour = 0; colour < model->values.count; colour++)
    model->values.of[colour] = colour + 1;
  terms_add_bonds(&model->terms, "bonds", 1, &model->lattice);
  return (Objection){0};
}

/* With v = exp(beta) - 1, it is where v^2 = Q on the square lattice, and v^3 + 3 v^2 = Q on the
 * triangular one (Wu, Rev. Mod. Phys. 54, 235). */
static double critical_beta(const Model *model) {
  const double Q = model->couplings[STATES], half = Q / 2 - 1;
  if (model->lattice.dimensions != 2)
    return Q == 2 ? 2 * ising_critical_coupling(&model->lattice) : NAN;
  if (model->lattice.kind == LATTICE_SQUARE)
    return log(1 + sqrt(Q));
  return log(2 * (Q <= 4 ? cos(acos(half) / 3) : cosh(acosh(half) / 3)));
}

static bool exact(const Model *model, ExactResults *result) {
  const double sites = model_sites(model), Q = model->values.count;
  if (!lattice_is_square_torus(&model->lattice) || (Q > 2 && model->beta > 0))
    return false;
  if (Q == 2) {
    ising_kaufman(lattice_side(&model->lattice), model->beta / 2, result);
    result->log_z += model->beta * sites;
    result->energy = result->energy / 2 - 1;
  } else {
    result->log_z = sites * log(Q);
    result->energy = -2 / Q;
    result->entropy = log(Q);
    result->specific_heat = 0;
  }
  return true;
}

const ModelType potts_type = {
    .name = "potts",
    .keys = TAKES_BETA,
    .couplings = {[STATES] = {"states", "Q", 2, MAX_VALUES, .is_whole = true}},
    .prepare = prepare,
    .critical_beta = critical_beta,
    .exact = exact,
};
