#include "estimate/curve.h"
#include "base/base.h"

enum { SEARCH_POINTS = 41, REFINEMENTS = 12 };
static const Landmark NONE = {{NAN, NAN}, {NAN, NAN}};

ReweightedBlocks curve_at(const Curve *curve, double beta) {
  ReweightedBlocks sum = {0}, own, mean = {0};
  double totals[REWEIGHTED_COUNT] = {0};
  for (const CurveSource *source = curve->sources; source < curve->sources + curve->count;
       source++) {
    reweight(source->level_sums, beta, source->tau_int, &own);
    for (int k = 0; own.weight > 0 && k < REWEIGHTED_LOG_Z + source->has_log_z; k++) {
      resampled_add(&sum.of[k], own.weight, &own.of[k]);
      sum.doubt[k] = hypot(sum.doubt[k], own.weight * own.doubt[k]);
      totals[k] += own.weight;
    }
  }
  mean.weight = totals[0];
  for (int k = 0; k < REWEIGHTED_COUNT; k++) {
    resampled_add(&mean.of[k], totals[k] > 0 ? 1 / totals[k] : NAN, &sum.of[k]);
    mean.doubt[k] = totals[k] > 0 ? sum.doubt[k] / totals[k] : NAN;
  }
  return mean;
}

/* Reweighting by d changes the weights by about d x the energy's spread. */
CurveRange curve_range(const Curve *curve) {
  CurveRange range = {INFINITY, 0, INFINITY};
  for (int k = 0; k < curve->count; k++) {
    const Levels *levels = level_sums_levels(curve->sources[k].level_sums);
    double total = 0, mean = 0, square = 0;
    for (int i = 0; i < levels->count; i++) {
      const double w = levels->at[i].count[BY_WEIGHT], e = levels->energy[i] - levels->energy[0];
      total += w;
      mean += w * e;
      square += w * e * e;
    }
    const double reach = fmin(1.2 / sqrt(fabs(square / total - pow(mean / total, 2))), 0.1);
    range =
        (CurveRange){fmin(range.low, fmax(levels->model.beta - reach, 0)),
                     fmax(range.high, levels->model.beta + reach), fmin(range.step, reach / 20)};
  }
  return range;
}

/* A function of beta whose zero is wanted; NaN where there is no support. */
typedef struct {
  const Curve *curve, *smaller; /* with `smaller`, the Binder cumulants' gap; else minus the
                                   susceptibility's slope */
  CurveRange range;
} Search;

/* With all its doubt as a bias, of a sign that is not known. */
static Resampled in_doubt(const ReweightedBlocks *point, Observable which) {
  Resampled x = point->of[which];
  x.bias = hypot(x.bias, point->doubt[which]);
  return x;
}

/* Along one curve the doubts of neighbouring betas cancel, but for their slope. */
static Resampled gap_at(const Search *search, double beta) {
  const double step = search->smaller ? 0 : search->range.step;
  const Observable which = search->smaller ? OBSERVABLE_BINDER : OBSERVABLE_SUSCEPTIBILITY;
  const ReweightedBlocks first = curve_at(search->curve, beta - step),
                         second = curve_at(search->smaller ? search->smaller : search->curve,
                                           beta + step);
  const Resampled other = in_doubt(&second, which);
  Resampled gap = in_doubt(&first, which);
  const double both = hypot(gap.bias, other.bias);
  resampled_add(&gap, -1, &other);
  gap.bias = search->smaller ? both : gap.bias;
  return gap;
}

/* The clearest rise from below zero to above it: by at least two errors on each side. */
static bool bracket(const Search *search, double *low, double *high) {
  double betas[SEARCH_POINTS], pulls[SEARCH_POINTS], best = 2;
#pragma omp parallel for schedule(dynamic)
  for (int i = 0; i < SEARCH_POINTS; i++) {
    betas[i] =
        search->range.low + (search->range.high - search->range.low) * i / (SEARCH_POINTS - 1);
    const Resampled gap = gap_at(search, betas[i]);
    pulls[i] = gap.value / resampled_estimate(&gap).error;
  }
  for (int i = 1; i < SEARCH_POINTS; i++) {
    double below = 0, above = 0;
    for (int j = i - 1; j >= 0 && pulls[j] < 0; j--)
      below = fmax(below, -pulls[j]);
    for (int j = i; j < SEARCH_POINTS && pulls[j] >= 0; j++)
      above = fmax(above, pulls[j]);
    if (fmin(below, above) > best) {
      best = fmin(below, above);
      *low = betas[i - 1];
      *high = betas[i];
    }
  }
  return best > 2;
}

/* Each resampling moves the zero by its shift over the slope, and the height along with it. */
static Landmark find(const Search *search, Observable which) {
  double low = 0, high = 0;
  if (!(search->range.low < search->range.high) || !bracket(search, &low, &high))
    return NONE;
  for (int round = 0; round < REFINEMENTS; round++)
    *(gap_at(search, (low + high) / 2).value < 0 ? &low : &high) = (low + high) / 2;
  const double beta = (low + high) / 2, step = 2 * search->range.step;
  const double slope =
      (gap_at(search, beta + step).value - gap_at(search, beta - step).value) / (2 * step);
  const double rise = (curve_at(search->curve, beta + step).of[which].value -
                       curve_at(search->curve, beta - step).of[which].value) /
                      (2 * step);
  const ReweightedBlocks there = curve_at(search->curve, beta);
  Resampled gap = gap_at(search, beta), height = in_doubt(&there, which);
  const double bias = hypot(height.bias, gap.bias * rise / slope);
  gap.value = 0;
  resampled_add(&height, -rise / slope, &gap);
  height.bias = bias;
  return slope > 0 ? (Landmark){{beta, resampled_estimate(&gap).error / slope},
                                resampled_estimate(&height)}
                   : NONE;
}

Landmark curve_peak(const Curve *curve) {
  return find(&(Search){curve, NULL, curve_range(curve)}, OBSERVABLE_SUSCEPTIBILITY);
}

Landmark curve_crossing(const Curve *smaller, const Curve *larger) {
  const CurveRange a = curve_range(smaller), b = curve_range(larger);
  return find(
      &(Search){larger, smaller, {fmax(a.low, b.low), fmin(a.high, b.high), fmin(a.step, b.step)}},
      OBSERVABLE_BINDER);
}
