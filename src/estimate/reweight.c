#include "estimate/reweight.h"

#include "estimate/missed.h"
#include "model/energy_scales.h"

#include <string.h>

/* What is needed at the new beta: effective samples, and their share of those at the run's own. */
static const double FEWEST_EFFECTIVE = 200, SMALLEST_SHARE = 0.02;
/* The share of the weight that the outermost samples may carry. Those that were never drawn carry
 * less. */
static const double EDGE_SAMPLES = 10, LARGEST_EDGE = 0.02;
/* By which the weight of one more excitation may rise. */
static const double LARGEST_GROWTH = 5;

enum { LOG_Z = REWEIGHTED_LOG_Z, ESS, SAMPLES, QUANTITY_COUNT };

/* The new beta, and what it multiplies each level's weights by, over exp(log_scale). */
typedef struct {
  MomentBasis basis;
  double *factors, log_scale;
} Target;

static Target target_of(const Levels *levels, double beta) {
  Target target = {
      {levels->model, levels->energy[levels->count / 2]}, NEW(double, levels->count), -INFINITY};
  const double shift = beta - levels->model.beta;
  target.basis.model.beta = beta;
  for (int i = 0; i < levels->count; i++)
    if (levels->at[i].count[BY_WEIGHT] > 0)
      target.log_scale = fmax(target.log_scale, -shift * levels->energy[i]);
  for (int i = 0; i < levels->count; i++)
    target.factors[i] = exp(fmin(-shift * levels->energy[i] - target.log_scale, 0));
  return target;
}

static Moments means_at(const Levels *levels, const Target *target, double *values) {
  double total = 0, squares = 0, samples = 0;
  Moments sums = {0}, means = {0};
  for (int i = 0; i < levels->count; i++) {
    const Level *level = &levels->at[i];
    const double factor = target->factors[i], w = level->count[BY_WEIGHT],
                 e = levels->energy[i] - target->basis.origin;
    moments_add(&sums, factor, &(Moments){{w * e, w * e * e, level->wm, level->wm2, level->wm4}});
    total += factor * w;
    squares += factor * factor * level->w2;
    samples += level->count[BY_DRAW];
  }
  moments_add(&means, 1 / total, &sums);
  values[LOG_Z] = levels->log_unit + target->log_scale + log(total / samples);
  values[ESS] = total * total / (samples * squares);
  values[SAMPLES] = samples;
  return means;
}

static void quantities(const Levels *levels, const void *context, double *values) {
  const Target *target = context;
  const Moments means = means_at(levels, target, values);
  for (Observable k = 0; k < OBSERVABLE_COUNT; k++)
    values[k] = observable_value(k, &target->basis, &means, NULL);
}

static double edge_share(const Levels *levels, const Target *target, double samples) {
  const bool hotter = target->basis.model.beta < levels->model.beta;
  double left = samples, edge = 0, total = 0;
  for (int k = 0; k < levels->count; k++) {
    const int i = hotter ? levels->count - 1 - k : k;
    const double weight = target->factors[i] * levels->at[i].count[BY_WEIGHT],
                 draws = levels->at[i].count[BY_DRAW];
    edge += weight * fmin(left / draws, 1);
    left = fmax(left - draws, 0);
    total += weight;
  }
  return edge / total;
}

static void estimate(const LevelSums *level_sums, Reweighted *result, ReweightedBlocks *blocks) {
  const Target target = target_of(level_sums_levels(level_sums), result->beta);
  double unused[QUANTITY_COUNT];
  const Moments means = means_at(level_sums_levels(level_sums), &target, unused);
  Resampled all[QUANTITY_COUNT];
  level_sums_resample(level_sums, quantities, &target, QUANTITY_COUNT, all);
  free(target.factors);
  memcpy(blocks->of, all, sizeof blocks->of);
  const Unseen unseen =
      unseen_in_run(level_sums, &target.basis, &means, level_sums_draws(level_sums));
  for (int k = 0; k < REWEIGHTED_COUNT; k++) {
    const Doubt doubt = k == LOG_Z ? unseen_doubt_of_log_z(&unseen) : unseen_doubt(&unseen, k);
    blocks->of[k].bias = doubt.bias;
    blocks->doubt[k] = doubt.random;
    *(k == LOG_Z ? &result->log_z : &result->observables[k]) = reweighted_estimate(blocks, k);
  }
  result->supported = !missed_a_phase(level_sums, result->beta,
                                      resampled_estimate(&all[OBSERVABLE_ENERGY]).error) &&
                      !missed_valleys(&unseen);
}

Estimate reweighted_estimate(const ReweightedBlocks *blocks, int which) {
  return with_doubt(resampled_estimate(&blocks->of[which]), (Doubt){blocks->doubt[which], 0});
}

/* ESS is not enough: samples that are all the ground state have equal weights at any beta. */
Support reweight_support(const Levels *levels, double beta, double tau_int, double log_growth) {
  const Target here = target_of(levels, levels->model.beta), there = target_of(levels, beta);
  double own[QUANTITY_COUNT], moved[QUANTITY_COUNT];
  means_at(levels, &here, own);
  means_at(levels, &there, moved);
  const double effective = moved[ESS] * moved[SAMPLES] / (2 * tau_int);
  const double margin =
      1 - fmax(fmax(FEWEST_EFFECTIVE / effective, SMALLEST_SHARE * own[ESS] / moved[ESS]),
               fmax(exp(log_growth) / LARGEST_GROWTH,
                    edge_share(levels, &there, 2 * tau_int * EDGE_SAMPLES) / LARGEST_EDGE));
  free(there.factors);
  free(here.factors);
  return (Support){moved[ESS], margin > 0 && isfinite(effective) ? effective * margin * margin : 0};
}

Reweighted reweight(const LevelSums *level_sums, double beta, double tau_int,
                    ReweightedBlocks *blocks) {
  const Levels *levels = level_sums_levels(level_sums);
  const Support support = reweight_support(
      levels, beta, tau_int, (levels->model.beta - beta) * energy_site_range(&levels->model));
  Reweighted result = {.beta = beta, .ess = support.ess};
  ReweightedBlocks own_blocks;
  blocks = blocks ? blocks : &own_blocks;
  if (support.weight > 0)
    estimate(level_sums, &result, blocks);
  blocks->weight = result.supported ? support.weight : 0;
  return result;
}
