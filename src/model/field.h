/* A real scalar field with a quartic potential; FieldAction in model.h defines it. */
#ifndef LANES_MODEL_FIELD_H
#define LANES_MODEL_FIELD_H

#include "model/model.h"

ALWAYS_INLINE double field_potential(FieldAction s, double phi) {
  return phi * phi * (s.mass + s.lambda * phi * phi);
}

/* dU/dphi */
ALWAYS_INLINE double field_slope(FieldAction s, double phi) {
  return 2 * phi * (s.mass + 2 * s.lambda * phi * phi);
}

/* S as it depends on one site is V(phi) - 2 kappa phi (the sum of its neighbours). */
ALWAYS_INLINE double field_site_potential(FieldAction s, int neighbours, double phi) {
  return field_potential(s, phi) + neighbours * s.kappa * phi * phi;
}

/* -dS/dphi. `laplacian` sums each neighbour less phi; a small mass would be lost if it were added
 * to the bonds' kappa. */
ALWAYS_INLINE float field_site_force(FieldAction s, float phi, float laplacian) {
  return (float)(2 * s.kappa) * laplacian -
         phi * ((float)(2 * s.mass) + (float)(4 * s.lambda) * phi * phi);
}

/* What its bonds add to the mass of a site whose neighbours are fixed. */
static inline double field_stiffness(const Model *model) {
  return 2 * lattice_bond_count(&model->lattice) * model->action.kappa;
}

/* For model_prepare. */
FieldScales field_scales(const Model *model);

/* Whether the whole field drifts far more than a site differs from its neighbours: m^2 N < 1/2. */
bool field_is_light(const Model *model);
/* Whether U's barrier is so high that the whole field hardly ever sits on it. */
bool field_keeps_to_a_well(const Model *model);
/* Whether floats, at the field's size, are much finer than a site's width. */
bool field_fits_floats(const Model *model);
/* Whether single sites jump between two wells that a high barrier parts. */
bool field_has_spins(const Model *model);

SIMD_DECLARE(void, field_measure, (const Model *model, const LanesRow *sites, Measurement *result));
SIMD_DECLARE(void, field_force, (const Model *model, const LanesRow *sites, LanesRow *force));

#endif
