/* The real scalar field with a quartic coupling, in two forms:
 *
 *   S = sum over bonds of (phi - phi')^2 + sum over sites of m2 phi^2 + lambda phi^4
 *   S = -2 kappa sum over bonds of phi phi' + sum over sites of (1 - 2 lambda) phi^2 + lambda phi^4
 */
#include "model/field.h"

enum { M2, KAPPA, LAMBDA };

static Objection prepare(Model *model) {
  const double m2 = model->couplings[M2], kappa = model->couplings[KAPPA],
               lambda = model->couplings[LAMBDA];
  const int neighbours = 2 * lattice_bond_count(&model->lattice);
  model->sites = SITES_REAL;
  model->action = isnan(m2)
                      ? (FieldAction){kappa, 1 - 2 * lambda - neighbours * kappa, lambda, kappa}
                      : (FieldAction){1, m2, lambda, 0};
  if (isnan(m2) == isnan(kappa))
    return (Objection){"model.lambda",
                       .cause = "phi4 takes either model.m2 or, in the hopping form, model.kappa"};
  if (lambda == 0 && !(model->action.mass > 0))
    return (Objection){"model.lambda",
                       .cause = isnan(m2) ? "Z diverges: with lambda = 0, kappa must be below 1/4 "
                                            "(one over the number of neighbours)"
                                          : "Z diverges: with lambda = 0, m2 must be above 0"};
  if (!field_fits_floats(model))
    return (Objection){"model.lambda",
                       "at these couplings the field is over a million times as large as a site's "
                       "fluctuations, which single precision cannot hold; raise model.lambda",
                       .spares_stored_runs = true};
  return (Objection){0};
}

/* The free field is one Gaussian for each momentum. */
static bool exact(const Model *model, ExactResults *result) {
  const FieldAction s = model->action;
  const Lattice *lattice = &model->lattice;
  const double sites = model_sites(model);
  if (s.lambda > 0 || lattice->boundary != BOUNDARY_PERIODIC)
    return false;
  const double hopping =
      lattice->kind == LATTICE_TRIANGULAR ? 2 * s.kappa : s.kappa; /* to the next line */
  result->energy = result->specific_heat = 0.5;
  result->mass = acosh(1 + s.mass / (2 * hopping));
  result->correlation_length = sqrt(hopping / s.mass);
  result->log_z = result->columns[0] = 0;
  for (int mode = 0; mode < model_sites(model); mode++) {
    const double stiffness =
        s.mass + s.kappa * lattice_momentum_squared(lattice, lattice_place(lattice, mode));
    result->log_z += log(M_PI / stiffness) / 2;
    result->columns[0] += 1 / (2 * stiffness * sites);
  }
  result->entropy = result->log_z / sites + result->energy;
  return true;
}

const ModelType phi4_type = {
    .name = "phi4",
    .couplings = {[M2] = {"m2", "m²", -1e4, 1e4, .fallback = "none"},
                  [KAPPA] = {"kappa", "κ", 0, 100, .fallback = "none"},
                  [LAMBDA] = {"lambda", "λ", 0, .max = 1e4}},
    .prepare = prepare,
    .exact = exact,
};
