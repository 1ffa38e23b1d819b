#include "estimate/correlations.h"
#include "base/base.h"
#include "measure/correlator.h"

#include <string.h>

/* A sample's vector is G, then |m|, and for a field phi^2 and its square. What is derived from it
 * starts with these, and goes on with G, the connected G, and 1 / cosh of the effective masses. */
enum { SQUARE, SQUARE_VARIANCE, MOMENTUM_RATIO, CONNECTED_RATIO, DERIVED_FUNCTION };

/* A ratio must be 4.5 errors above 0. A function of it gets its error from a chord
 * over 4, which stays safe where the function bends. */
static const double RESOLVED = 4.5, CHORD = 4;
/* Var |m| / <|m|>^2 is 0.07 at the Ising model's critical point, and falls to 0 beyond. */
static const double ORDERED_VARIANCE = 0.02;
/* N (beta - beta_c), beyond which a first-order transition's disordered phase hardly counts. */
static const double ONE_PHASE = 8;

struct CorrelatorSums {
  Binned binned;
  int L, count;
  bool has_square;
  int64_t samples;
  double rounding;
  double *cosines; /* what each G(t) counts for at the lowest momentum */
};

CorrelatorSums *correlator_sums_create(const Model *model, const CorrelatorView *first,
                                       int64_t count, int replicas) {
  const int length = first->correlator ? correlator_length(model) : 0;
  CorrelatorSums *sums = NEW(CorrelatorSums, 1);
  *sums = (CorrelatorSums){binned_create(length + (first->square ? 3 : 1), count, replicas),
                           lattice_side(&model->lattice),
                           length,
                           first->square != NULL,
                           count,
                           first->rounding,
                           .cosines = NEW(double, length)};
  for (int t = 0; t < length; t++)
    sums->cosines[t] = cos(2 * M_PI * t / lattice_side(&model->lattice));
  return sums;
}

void correlator_sums_destroy(CorrelatorSums *sums) {
  if (!sums)
    return;
  free(sums->binned.sums);
  free(sums->cosines);
  free(sums);
}

void correlator_sums_add(CorrelatorSums *sums, const CorrelatorView *samples, int64_t count,
                         const double *weights, const int32_t *places) {
  if (sums->count == 0 && !sums->has_square)
    return;
  double *sizes = resize(NULL, samples->square ? 2 * count : count, sizeof *sizes),
         *squared = sizes + count;
  for (int64_t i = 0; i < count; i++)
    sizes[i] = fabs(samples->magnetization[i]);
  for (int64_t i = 0; samples->square && i < count; i++)
    squared[i] = samples->square[i] * samples->square[i];
  const Components parts[] = {{NULL, samples->correlator, sums->count},
                              {sizes, NULL, 1},
                              {samples->square, NULL, 1},
                              {squared, NULL, 1}};
  binned_add(&sums->binned,
             &(BinnedSamples){parts, samples->square ? 4 : 2, count, weights, places});
  free(sizes);
}

typedef struct {
  const CorrelatorSums *sums;
  bool is_ordered;
} Context;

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
  const CorrelatorSums *sums = ((const Context *)context)->sums;
  const int count = sums->count;
  const double m = means[count], *square = means + count + 1;
  const double plateau = ((const Context *)context)->is_ordered ? sums->L * m * m : 0;
  double *whole = values + DERIVED_FUNCTION, *connected = whole + count, *decay = connected + count;
  for (int t = 0; t < count; t++) {
    whole[t] = means[t];
    connected[t] = means[t] - plateau;
  }
  for (int t = 1; t < count; t++)
    decay[t] = 2 * connected[t] / (connected[t - 1] + connected[MIN(t + 1, sums->L - t - 1)]);
  if (count > 0)
    decay[0] = NAN;
  values[SQUARE] = sums->has_square ? square[0] : NAN;
  values[SQUARE_VARIANCE] = sums->has_square ? square[1] - square[0] * square[0] : NAN;
  values[MOMENTUM_RATIO] = momentum_ratio(sums, whole);
  values[CONNECTED_RATIO] = momentum_ratio(sums, connected);
}

/* How many lines of a band that is `width` wide stay in it when moved by t. */
static int overlap(int width, int t, int L) {
  return MAX(width - t, 0) + MAX(width - (L - t), 0);
}

/* Each site of a droplet changes its two lines' sums by a vector d. Along the order d is N times
 * the site's change in m, and |d|^2 is -2 m times that. */
static void displace_by_droplet(const CorrelatorSums *sums, const RareClass *droplet, double m,
                                double *change) {
  const int L = sums->L, w = droplet->width, h = droplet->height;
  const double each = droplet->magnetization / (w * h);
  for (int t = 0; t < sums->count; t++)
    change[t] = droplet->share * m *
                (2 * L * droplet->magnetization -
                 each * ((double)h * h * overlap(w, t, L) + (double)w * w * overlap(h, t, L)));
  change[sums->count] = droplet->share * droplet->magnetization;
}

/* To a phase of perfect order, or of none. */
static void displace_by_phase(const CorrelatorSums *sums, const RareClass *phase,
                              const double *means, double *change) {
  for (int t = 0; t < sums->count; t++)
    change[t] = phase->share * ((phase->magnetization > 0 ? sums->L : t == 0) - means[t]);
  change[sums->count] = phase->share * phase->magnetization;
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
  for (int k = 0; k < DROPLET_SHAPES && unseen->droplets[k].width > 0; k++) {
    displace_by_droplet(sums, &unseen->droplets[k], means[sums->count], change);
    derived_add_shifts(derived, width, means, change, random);
  }
  displace_by_phase(sums, &unseen->other_phase, means, change);
  derived_add_shifts(derived, width, means, change, bias);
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

/* Where the transition's place is known, the answer must not depend on the seed. */
static bool is_ordered(const Unseen *unseen) {
  const Model *model = &unseen->basis.model;
  if (lanes_is_ordered(model))
    return true;
  if (lanes_is_first_order(model))
    return (model->beta - model->type->critical_beta(model)) * model_sites(model) > ONE_PHASE;
  const double m = unseen->means.of[MOMENT_M];
  return model_is_field(model) && unseen->means.of[MOMENT_M2] < (1 + ORDERED_VARIANCE) * m * m;
}

static bool is_resolved(Estimate e) {
  return e.value > RESOLVED * e.error;
}

Correlations correlations_of(const CorrelatorSums *sums, double slowest_mode,
                             const Unseen *unseen) {
  const Context context = {sums, is_ordered(unseen)};
  const int count = sums->count;
  const Derived derived = {derive, &context, DERIVED_FUNCTION + 3 * count};
  Estimate *all = NEW(Estimate, derived.count);
  const double variance_of_square = binned_estimate(&sums->binned, &derived, slowest_mode, all);
  Doubt *doubts = doubts_of(sums, &derived, unseen);
  for (int k = 0; k < derived.count; k++)
    all[k] = with_doubt(all[k], doubts[k]);
  const double tau_int =
      variance_of_square * (double)sums->samples / (2 * all[SQUARE_VARIANCE].value);
  Correlations result = {
      .square = {all[SQUARE], tau_int},
      .count = count,
      .function = all,
      .connected_function = all + count,
      .effective_mass = all + 2 * count,
      .length = correlation_length_of(all[MOMENTUM_RATIO], sums->L),
      .connected_length = correlation_length_of(all[CONNECTED_RATIO], sums->L),
      .ratio = {all[MOMENTUM_RATIO], doubts[MOMENTUM_RATIO]},
      .connected_ratio = {all[CONNECTED_RATIO], doubts[CONNECTED_RATIO]},
      .is_ordered = context.is_ordered,
  };
  free(doubts);
  memmove(all, all + DERIVED_FUNCTION, sizeof *all * 3 * count);
  const Estimate none = {NAN, NAN}, *g = result.connected_function;
  for (int t = 0; t < count; t++)
    result.effective_mass[t] =
        is_resolved(g[t]) ? function_of_ratio(mass_of, result.effective_mass[t]) : none;
  if (count == 0 || !is_resolved(result.connected_function[0]))
    result.connected_length = none;
  const double length = result.connected_length.value;
  result.mass_distance = (int)fmax(fmin(round(fmax(length, 0) / 2), sums->L / 4.0), 1);
  return result;
}
