#include "model/ising/ising.h"

#include "model/sums.h"

enum { J, FIELD };

static Objection prepare(Model *model) {
  model->sites = SITES_SIGNS;
  model->values = (SiteValues){2, {1, -1}};
  if (model->graph)
    return (Objection){0};
  terms_add_bonds(&model->terms, "bonds", model->couplings[J], &model->lattice);
  if (model->couplings[FIELD] != 0) {
    const int term = terms_add(&model->terms, "field", model->couplings[FIELD]);
    terms_add_cluster(&model->terms, &(Cluster){term, .size = 1});
  }
  return (Objection){0};
}

static bool is_on_plain_torus(const Model *model) {
  return lattice_is_square_torus(&model->lattice) && model->couplings[FIELD] == 0;
}

static void measure(const Model *model, const LanesRow *sites, Measurement *result) {
  if (is_on_plain_torus(model) && order_is_uniform(&model->order))
    SIMD(ising_measure)(lattice_side(&model->lattice), model->couplings[J], sites, result);
  else
    SIMD(sums_measure)(model, sites, result);
}

/* The cubic value is from Ferrenberg, Xu and Landau, arXiv:1806.03558. */
double ising_critical_coupling(const Lattice *lattice) {
  if (lattice->kind == LATTICE_TRIANGULAR)
    return log(3) / 4;
  return lattice->dimensions == 2   ? 0.44068679350977147 /* ln(1 + sqrt 2) / 2 */
         : lattice->dimensions == 3 ? 0.221654626
                                    : NAN;
}

static double critical_beta(const Model *model) {
  const double coupling = model->couplings[J];
  const bool orders = coupling > 0 || (coupling < 0 && model->lattice.kind == LATTICE_SQUARE);
  return orders && model->couplings[FIELD] == 0
             ? ising_critical_coupling(&model->lattice) / fabs(coupling)
             : NAN;
}

/* With an even side, flipping every other spin changes the sign of J. */
static bool exact(const Model *model, ExactResults *result) {
  const int L = lattice_side(&model->lattice);
  const double strength = fabs(model->couplings[J]);
  if (!is_on_plain_torus(model) || (model->couplings[J] < 0 && L % 2))
    return false;
  ising_kaufman(L, model->beta * strength, result);
  result->energy *= strength;
  return true;
}

static GraphFactors graph_factors(const Model *model) {
  return (GraphFactors){model->couplings[J], model->couplings[FIELD]};
}

const ModelType ising_type = {
    .name = "ising",
    .keys = TAKES_BETA | TAKES_ORDER | TAKES_DISORDER,
    .couplings = {[J] = {"J", "J", -1e4, 1e4, .fallback = "1"},
                  [FIELD] = {"field", "field", -1e4, 1e4, .fallback = "0"}},
    .prepare = prepare,
    .measure = measure,
    .critical_beta = critical_beta,
    .graph_factors = graph_factors,
    .exact = exact,
};
