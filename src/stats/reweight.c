#include "stats/reweight.h"

#include "stats/phases.h"

/* What is needed at the new beta: effective samples, and their share of those at the run's own. */
static const double FEWEST_EFFECTIVE = 200, SMALLEST_SHARE = 0.02;
/* By which the weight of one more excitation may rise. */
static const double LARGEST_GROWTH = 5;

enum { LOG_Z = OBSERVABLE_COUNT, ESS, SAMPLES, QUANTITY_COUNT };

static Moments means_at(const Levels *levels, const MomentBasis *basis, double *values) {
  const double beta = basis->model.beta;
  double top = -INFINITY, total = 0, squares = 0, samples = 0;
  for (int i = 0; i < levels->count; i++)
    if (levels->at[i].count[BY_WEIGHT] > 0)
      top = fmax(top, levels_log_factor(levels, beta, i));
  Moments sums = {0}, means = {0};
  for (int i = 0; i < levels->count; i++) {
    const Level *level = &levels->at[i];
    const double factor = exp(fmin(levels_log_factor(levels, beta, i) - top, 0));
    const double w = level->count[BY_WEIGHT], e = levels->energy[i] - basis->origin;
    moments_add(&sums, factor, &(Moments){{w * e, w * e * e, level->wm, level->wm2, level->wm4}});
    total += factor * w;
    squares += factor * factor * level->w2;
    samples += level->count[BY_DRAW];
  }
  moments_add(&means, 1 / total, &sums);
  const double first = -(beta - levels->model.beta) * levels->energy[0];
  values[LOG_Z] =
      levels->log_unit + first - levels_log_factor(levels, beta, 0) + top + log(total / samples);
  values[ESS] = total * total / (samples * squares);
  values[SAMPLES] = samples;
  return means;
}

static void quantities(const Levels *levels, const void *basis, double *values) {
  const Moments means = means_at(levels, basis, values);
  for (Observable k = 0; k < OBSERVABLE_COUNT; k++)
    values[k] = observable_value(k, basis, &means, NULL);
}

Reweighted reweight(const Spectrum *spectrum, const Levels *levels, double beta, double tau_int) {
  MomentBasis basis = {levels->model, levels->energy[levels->count / 2]};
  double own[QUANTITY_COUNT], moved[QUANTITY_COUNT];
  means_at(levels, &basis, own);
  basis.model.beta = beta;
  const Moments means = means_at(levels, &basis, moved);
  const double effective = moved[ESS] * moved[SAMPLES] / (2 * tau_int);
  /* ESS is not enough: samples that are all the ground state have equal weights at any beta. */
  double excitation = 0, unused = 0;
  levels->model.type->lowest_excitation(&levels->model, &excitation, &unused);
  const double growth = exp((levels->model.beta - beta) * excitation);
  Reweighted result = {
      .beta = beta,
      .ess = moved[ESS],
      .supported = effective >= FEWEST_EFFECTIVE && moved[ESS] >= SMALLEST_SHARE * own[ESS] &&
                   growth <= LARGEST_GROWTH && isfinite(effective),
  };
  if (!result.supported)
    return result;
  Estimate estimates[QUANTITY_COUNT];
  spectrum_jackknife(spectrum, quantities, &basis, QUANTITY_COUNT, estimates);
  const double resolving = moved[SAMPLES] / fmax(growth, 1);
  result.log_z =
      (Estimate){estimates[LOG_Z].value, hypot(estimates[LOG_Z].error, UNSEEN_SAMPLES / resolving)};
  for (Observable k = 0; k < OBSERVABLE_COUNT; k++)
    result.observables[k] =
        (Estimate){estimates[k].value,
                   hypot(estimates[k].error, observable_resolution(k, &basis, &means, resolving))};
  result.supported =
      !phases_one_is_missing(levels, beta, result.observables[OBSERVABLE_ENERGY].error);
  return result;
}
