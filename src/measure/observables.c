#include "measure/observables.h"

#include <stddef.h>

const char *const observable_names[OBSERVABLE_COUNT] = {
    "energy", "abs_magnetization", "specific_heat", "susceptibility", "binder",
};

const char *observable_label(const Model *model, Observable which) {
  static const char *const labels[OBSERVABLE_COUNT] = {"energy", "|m|", "specific heat",
                                                       "susceptibility", "Binder cumulant"};
  static const char *const of_fields[] = {"action", "|phi|", "Var(action)"};
  return model_is_field(model) && which < COUNT_OF(of_fields) ? of_fields[which] : labels[which];
}

double observable_value(Observable which, const MomentBasis *basis, const Moments *means,
                        Moments *gradient) {
  const double N = model_sites(&basis->model), beta = basis->model.beta;
  const double e = means->of[MOMENT_E], m = means->of[MOMENT_M];
  const double m2 = means->of[MOMENT_M2], m4 = means->of[MOMENT_M4];
  Moments unused;
  double *d = (gradient ? gradient : &unused)->of;
  for (int k = 0; k < MOMENT_COUNT; k++)
    d[k] = 0;
  switch (which) {
  case OBSERVABLE_ENERGY:
    d[MOMENT_E] = 1 / N;
    return (basis->origin + e) / N;
  case OBSERVABLE_ABS_MAGNETIZATION:
    d[MOMENT_M] = 1;
    return m;
  case OBSERVABLE_SPECIFIC_HEAT:
    d[MOMENT_E2] = beta * beta / N;
    d[MOMENT_E] = -2 * e * beta * beta / N;
    return beta * beta / N * fmax(means->of[MOMENT_E2] - e * e, 0);
  case OBSERVABLE_SUSCEPTIBILITY:
    d[MOMENT_M2] = beta * N;
    d[MOMENT_M] = -2 * m * beta * N;
    return beta * N * fmax(m2 - m * m, 0);
  default:
    d[MOMENT_M4] = -1 / (3 * m2 * m2);
    d[MOMENT_M2] = 2 * m4 / (3 * m2 * m2 * m2);
    return 1 - m4 / (3 * m2 * m2);
  }
}
