/* The real scalar field with a quartic coupling. */
#ifndef LANES_MODEL_PHI4_PHI4_H
#define LANES_MODEL_PHI4_PHI4_H

#include "kernel/simd.h"
#include "lanes/model.h"

#include <math.h>

extern const LanesModelType phi4_type;

/* Both forms of the action as one: S = sum over bonds of kappa (phi - phi')^2 + sum over sites of
 * U(phi), with U = mass phi^2 + lambda phi^4. */
typedef struct {
  double kappa, mass, lambda;
} Phi4Action;

static inline Phi4Action phi4_action(const LanesModel *model) {
  if (isnan(model->m2))
    return (Phi4Action){model->kappa, 1 - 2 * model->lambda - 4 * model->kappa, model->lambda};
  return (Phi4Action){1, model->m2, model->lambda};
}

ALWAYS_INLINE double phi4_potential(Phi4Action s, double phi) {
  return phi * phi * (s.mass + s.lambda * phi * phi);
}

/* dU/dphi */
ALWAYS_INLINE double phi4_slope(Phi4Action s, double phi) {
  return 2 * phi * (s.mass + 2 * s.lambda * phi * phi);
}

/* S as it depends on one site is V(phi) - 2 kappa phi (the sum of its neighbours). */
ALWAYS_INLINE double phi4_site_potential(Phi4Action s, double phi) {
  return phi4_potential(s, phi) + 4 * s.kappa * phi * phi;
}

/* A site with its bonds to the left and up. */
ALWAYS_INLINE double phi4_site_action(Phi4Action s, double phi, double left, double up) {
  return s.kappa * ((phi - left) * (phi - left) + (phi - up) * (phi - up)) + phi4_potential(s, phi);
}

/* -dS/dphi. `laplacian` sums each neighbour less phi; a small mass would be lost if it were added
 * to the bonds' 4 kappa. */
ALWAYS_INLINE float phi4_site_force(Phi4Action s, float phi, float laplacian) {
  return (float)(2 * s.kappa) * laplacian -
         phi * ((float)(2 * s.mass) + (float)(4 * s.lambda) * phi * phi);
}

/* 4 sin^2(k / 2), summed over both directions, for the momentum 2 pi (x, y) / L. */
static inline double lattice_momentum_squared(int L, int x, int y) {
  return 4 - 2 * cos(2 * M_PI * x / L) - 2 * cos(2 * M_PI * y / L);
}

/* The field's rough sizes, by mean-field theory. Samplers take their units and starting points from
 * them. */
typedef struct {
  double mean, rms;     /* of a site, in one ordered phase if there are two */
  double width;         /* of a site's distribution where its neighbours are fixed */
  double inner, outer;  /* all but about 1e-8 of |phi| lies between them */
  double gaussian_mass; /* in place of U: the mass phi^2 that gives the best Gaussian */
} Phi4Scales;

Phi4Scales phi4_scales(const LanesModel *model);

/* Whether the whole field drifts far more than a site differs from its neighbours: m^2 L^2 < 1/2.
 */
bool phi4_is_light(const LanesModel *model);
/* Whether U's barrier is so high that the whole field hardly ever sits on it. */
bool phi4_keeps_to_a_well(const LanesModel *model);
/* Whether floats, at the field's size, are much finer than a site's width. */
bool phi4_fits_floats(const LanesModel *model);
/* Whether single sites jump between two wells that a high barrier parts. */
bool phi4_has_spins(const LanesModel *model);

SIMD_DECLARE(void, phi4_measure,
             (const LanesModel *model, const LanesRow *sites, LanesMeasurement *result));
SIMD_DECLARE(void, phi4_force, (const LanesModel *model, const LanesRow *sites, LanesRow *force));

#endif
