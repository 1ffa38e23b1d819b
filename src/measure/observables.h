/* The observables, as functions of the means of five per-sample moments. */
#ifndef LANES_MEASURE_OBSERVABLES_H
#define LANES_MEASURE_OBSERVABLES_H

#include "model/model.h"

#include "stats/estimate.h"

/* E is counted from an origin near its mean, so that E^2 keeps its digits. */
enum { MOMENT_E, MOMENT_E2, MOMENT_M, MOMENT_M2, MOMENT_M4, MOMENT_COUNT };

typedef struct {
  double of[MOMENT_COUNT];
} Moments;

typedef struct {
  Model model;
  double origin;
} MomentBasis;

typedef enum {
  OBSERVABLE_ENERGY,
  OBSERVABLE_ABS_MAGNETIZATION,
  OBSERVABLE_SPECIFIC_HEAT,
  OBSERVABLE_SUSCEPTIBILITY,
  OBSERVABLE_BINDER,
  OBSERVABLE_COUNT
} Observable;

extern const char *const observable_names[OBSERVABLE_COUNT];
/* In tables and plots. */
const char *observable_label(const Model *model, Observable which);

static inline Moments moments_of(const MomentBasis *basis, double energy, double magnetization) {
  const double e = energy - basis->origin, m2 = magnetization * magnetization;
  return (Moments){{e, e * e, fabs(magnetization), m2, m2 * m2}};
}

static inline void moments_add(Moments *sum, double factor, const Moments *term) {
  for (int k = 0; k < MOMENT_COUNT; k++)
    sum->of[k] += factor * term->of[k];
}

/* `gradient`, with respect to the means, may be NULL. */
double observable_value(Observable which, const MomentBasis *basis, const Moments *means,
                        Moments *gradient);

#endif
