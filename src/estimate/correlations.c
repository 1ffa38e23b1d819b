#include "estimate/correlations.h"
#include "base/base.h"
#include "measure/correlator.h"

#include <string.h>

/* A sample's vector is G, then the m that makes its plateau. What is derived from it starts with
 * these, and goes on with G, the connected G, and 1 / cosh of the effective masses. */
enum { MOMENTUM_RATIO, CONNECTED_RATIO, DERIVED_FUNCTION };

/* A ratio must be 4.5 errors above 0. A function of it gets its error from a chord
 * over 4, which stays safe where the function bends. */
static const double RESOLVED = 4.5, CHORD = 4;

struct CorrelatorSums {
  Binned binned;
  int L, count;
  double area;                /* of a plane, in sites */
  bool is_ordered, is_signed; /* the plateau is that of |m|, or of m with its sign */
  double rounding;
  double *cosines; /* what each G(t) counts for at the lowest momentum */
};

CorrelatorSums *correlator_sums_create(const Model *model, bool is_ordered, double rounding,
                                       Layout layout) {
  const int L = correlator_side(&model->lattice), length = correlator_length(model);
  CorrelatorSums *sums = NEW(CorrelatorSums, 1);
  *sums =
      (CorrelatorSums){binned_create(length + 1, layout, USUAL_BINS),
                       L,
                       length,
                       (double)model_sites(model) / L,
                       is_ordered,
                       !is_ordered && model_is_polarized(model) && order_is_uniform(&model->order),
                       rounding,
                       .cosines = NEW(double, length)};
  for (int t = 0; t < length; t++)
    sums->cosines[t] = cos(2 * M_PI * t / L);
  return sums;
}

void correlator_sums_destroy(CorrelatorSums *sums) {
  if (!sums)
    return;
  free(sums->binned.sums);
  free(sums->cosines);
  free(sums);
}

void correlator_sums_add(CorrelatorSums *sums, const float *correlator, const double *magnetization,
                         int64_t count, const double *weights, const int32_t *places) {
  double *m = resize(NULL, count, sizeof *m);
  for (int64_t i = 0; i < count; i++)
    m[i] = sums->is_signed ? magnetization[i] : fabs(magnetization[i]);
  const Components parts[] = {{NULL, correlator, sums->count}, {m, NULL, 1}};
  binned_add(&sums->binned, &(BinnedSamples){parts, 2, count, weights, places});
  free(m);
}

static double momentum_ratio(const CorrelatorSums *sums, const double *g) {
  double at_rest = 0, moving = 0;
  for (int t = 0; t < sums->count; t++) {
    const int images = t == 0 || 2 * t == sums->L ? 1 : 2; /* G(L - t) = G(t) */
    at_rest += images * g[t];
    moving += images * g[t] * sums->cosines[t];
  }
  return moving / at_rest;
}

static void derive(const void *context, const double *means, double *values) {
  const CorrelatorSums *sums = context;
  const int count = sums->count;
  const double m = means[count];
  const double plateau = sums->is_ordered || sums->is_signed ? sums->area * m * m : 0;
  double *whole = values + DERIVED_FUNCTION, *connected = whole + count, *decay = connected + count;
  for (int t = 0; t < count; t++) {
    whole[t] = means[t];
    connected[t] = means[t] - plateau;
  }
  for (int t = 1; t < count; t++)
    decay[t] = 2 * connected[t] / (connected[t - 1] + connected[MIN(t + 1, sums->L - t - 1)]);
  decay[0] = NAN;
  values[MOMENTUM_RATIO] = momentum_ratio(sums, whole);
  values[CONNECTED_RATIO] = momentum_ratio(sums, connected);
}

/* How many planes of a slab that is `width` thick stay in it when moved by t. */
static double overlap(double width, int t, int L) {
  return fmax(width - t, 0) + fmax(width - (L - t), 0);
}

/* In a polarized model the first column is m with its sign. */
static double change_of_order(const CorrelatorSums *sums, const RareClass *class) {
  return sums->is_signed ? class->change.columns[0] : class->change.magnetization;
}

/* Each site of the box changes its plane's sum by one step. The box may lie along any axis. */
static void displace_by_box(const CorrelatorSums *sums, const RareClass *class,
                            const Excitation *excitation, int dimensions, const double *means,
                            double *change) {
  const double step = change_of_order(sums, class), m = means[sums->count];
  const double size = excitation->step_squared / (sums->area * sums->L * dimensions);
  for (int t = 0; t < sums->count; t++) {
    change[t] = 2 * sums->area * m * step;
    for (int axis = 0; axis < dimensions; axis++) {
      const double width = fmin(fmax(excitation->box[axis], 1), sums->L);
      change[t] +=
          size * pow(excitation_volume(excitation) / width, 2) * overlap(width, t, sums->L);
    }
    change[t] *= class->share;
  }
  change[sums->count] = class->share * step;
}

/* To states of which only m is known. Its G is taken to be the plateau, and a wave of `ripple`. */
static void displace_by_order(const CorrelatorSums *sums, const RareClass *class, double ripple,
                              const double *means, double *change) {
  const double step = change_of_order(sums, class), m = means[sums->count] + step;
  for (int t = 0; t < sums->count; t++)
    change[t] = class->share * (sums->area * (m * m + ripple * sums->cosines[t]) +
                                (t == 0) * fmax(1 - m * m, 0) - means[t]);
  change[sums->count] = class->share * step;
}

/* G is stored in single precision, and samples that are alike round alike. */
static void displace_by_rounding(const CorrelatorSums *sums, int momentum, const double *means,
                                 double *change) {
  for (int t = 0; t < sums->count; t++)
    change[t] = sums->rounding * means[0] * cos(2 * M_PI * momentum * t / sums->L);
  change[sums->count] = 0;
}

/* Of each derived quantity. Release with free(). */
static Doubt *doubts_of(const CorrelatorSums *sums, const Derived *derived, const Unseen *unseen) {
  const int width = sums->binned.width, momenta[] = {0, 1, sums->L / 2};
  double *means = binned_means(&sums->binned), *change = NEW(double, width);
  double *random = NEW(double, 2 * derived->count), *bias = random + derived->count;
  const Model *model = &unseen->basis.model;
  const double ripple = unseen->survey->excitations[0].step_squared / 8; /* half of s^2 */
  for (int k = 0; k < unseen->survey->excitation_count; k++) {
    const Excitation *excitation = &unseen->survey->excitations[k];
    const double volume = excitation_volume(excitation);
    if (volume > 0 && volume < model_sites(model))
      displace_by_box(sums, &unseen->excited[k], excitation, model->lattice.dimensions, means,
                      change);
    else
      displace_by_order(sums, &unseen->excited[k], ripple, means, change);
    derived_add_shifts(derived, width, means, change, random);
  }
  for (int k = 0; k < MISSED_COUNT; k++) {
    displace_by_order(sums, &unseen->missed[k], k == MISSED_VALLEYS ? ripple : 0, means, change);
    derived_add_shifts(derived, width, means, change, bias);
  }
  for (size_t k = 0; k < COUNT_OF(momenta); k++) {
    displace_by_rounding(sums, momenta[k], means, change);
    derived_add_shifts(derived, width, means, change, bias);
  }
  Doubt *doubts = NEW(Doubt, derived->count);
  for (int k = 0; k < derived->count; k++)
    doubts[k] = (Doubt){random[k], bias[k]};
  free(random);
  free(change);
  free(means);
  return doubts;
}

/* `f` falls steeply from ratios near 0, and to 0 as they near 1. A result that may well be 0 is
 * given an error that says so. */
static Estimate function_of_ratio(double (*f)(double), Estimate ratio) {
  const double x = fmin(ratio.value, 1), chord = CHORD * ratio.error,
               reach = RESOLVED * ratio.error;
  if (!(x > reach && ratio.value < 1 + reach))
    return (Estimate){NAN, NAN};
  const double above = (f(x - chord) - f(x)) / CHORD;
  const double below =
      x < 1 - reach ? (f(x) - f(x + chord)) / CHORD : fmax(f(1 - ratio.error), f(x) / 2);
  return (Estimate){f(x), fmax(above, below)};
}

static double mass_of(double decay) {
  return acosh(1 / decay);
}

static double length_in_momenta(double ratio) {
  return sqrt(1 / ratio - 1);
}

Estimate correlation_length_of(Estimate ratio, int L) {
  const Estimate e = function_of_ratio(length_in_momenta, ratio);
  const double momentum = 2 * sin(M_PI / L);
  return (Estimate){e.value / momentum, e.error / momentum};
}

static bool is_resolved(Estimate e) {
  return e.value > RESOLVED * e.error;
}

Correlations correlations_of(const CorrelatorSums *sums, double slowest_mode,
                             const Unseen *unseen) {

  const int count = sums->count;
  const Derived derived = {derive, sums, DERIVED_FUNCTION + 3 * count};
  Estimate *all = NEW(Estimate, derived.count);
  binned_estimate(&sums->binned, &derived, slowest_mode, all, NULL);
  Doubt *doubts = doubts_of(sums, &derived, unseen);
  for (int k = 0; k < derived.count; k++)
    all[k] = with_doubt(all[k], doubts[k]);
  Correlations result = {

      .count = count,
      .function = all,
      .connected_function = all + count,
      .effective_mass = all + 2 * count,
      .length = correlation_length_of(all[MOMENTUM_RATIO], sums->L),
      .connected_length = correlation_length_of(all[CONNECTED_RATIO], sums->L),
      .ratio = {all[MOMENTUM_RATIO], doubts[MOMENTUM_RATIO]},
      .connected_ratio = {all[CONNECTED_RATIO], doubts[CONNECTED_RATIO]},
      .is_ordered = sums->is_ordered,
      .has_plateau = sums->is_ordered || sums->is_signed,
  };
  free(doubts);
  memmove(all, all + DERIVED_FUNCTION, sizeof *all * 3 * count);
  const Estimate none = {NAN, NAN}, *g = result.connected_function;
  for (int t = 0; t < count; t++)
    result.effective_mass[t] =
        is_resolved(g[t]) ? function_of_ratio(mass_of, result.effective_mass[t]) : none;
  if (!is_resolved(result.connected_function[0]))
    result.connected_length = none;
  const double length = result.connected_length.value;
  result.mass_distance = (int)fmax(fmin(round(fmax(length, 0) / 2), sums->L / 4.0), 1);
  return result;
}
