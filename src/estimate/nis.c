#include "estimate/nis.h"

#include "base/base.h"
#include "estimate/moments.h"
#include "stats/rare_events.h"

enum { MAX_BLOCKS = 1024 };

typedef struct {
  WeightSums weights;
  Moments moments; /* weighted sums, on the scale of weights.sum */
  /* Of the control variate g: plain sums of g and g^2, then weighted ones of g and g x moments */
  double control, control2, weighted_control;
  Moments with_control;
} Block;

struct Nis {
  MomentBasis basis;
  Layout layout;
  int64_t added;
  int block_count, current;
  Block blocks[MAX_BLOCKS];
};

Nis *nis_create(const MomentBasis *basis, Layout layout) {
  Nis *nis = NEW(Nis, 1);
  nis->basis = *basis;
  nis->layout = layout;
  nis->block_count = (int)MIN(layout_groups(layout), MAX_BLOCKS);
  return nis;
}

static void add_block(Block *sum, const Block *term) {
  if (term->weights.count == 0)
    return;
  const double factor = exp(term->weights.largest - sum->weights.largest);
  moments_add(&sum->moments, factor, &term->moments);
  moments_add(&sum->with_control, factor, &term->with_control);
  sum->weighted_control += factor * term->weighted_control;
  sum->control += term->control;
  sum->control2 += term->control2;
}

static Block merged(const Block *a, const Block *b) {
  Block sum = {.weights = a->weights};
  weights_merge(&sum.weights, &b->weights);
  add_block(&sum, a);
  add_block(&sum, b);
  return sum;
}

void nis_add(Nis *nis, const SampleView *samples, const ScaledWeights *scaled) {
  enum { PIECE = 1024 };
  for (int64_t first = 0; first < samples->count;) {
    const int64_t block_end = layout_block_start(nis->layout, nis->current + 1, nis->block_count);
    const int64_t count = MIN(MIN(samples->count - first, block_end - nis->added), PIECE);
    double w[PIECE];
    Block piece = {.weights = SIMD(weights_keeping)(samples->log_w + first, count, w)};
    if (scaled)
      SIMD(rescale_weights)(w, piece.weights.largest - scaled->log_unit, count, scaled->of + first);
    const double *energy = samples->energy + first, *magnetization = samples->magnetization + first;
    SIMD(add_weighted_moments)(&nis->basis, w, energy, magnetization, count, &piece.moments);
    if (samples->control) {
      SIMD(apply_control)(samples->control + first, count, w, &piece.control, &piece.control2);
      piece.weighted_control = SIMD(add_weighted_moments)(&nis->basis, w, energy, magnetization,
                                                          count, &piece.with_control);
    }
    nis->blocks[nis->current] = merged(&nis->blocks[nis->current], &piece);
    first += count;
    nis->added += count;
    nis->current += nis->added == block_end;
  }
}

/* What is jackknifed: the observables, then these. */
enum { LOG_Z = OBSERVABLE_COUNT, ENTROPY, QUANTITY_COUNT };

typedef struct {
  double of[QUANTITY_COUNT];
} Quantities;

/* The mean of g is pure noise, so each weighted mean sheds the part of its own noise that follows
 * g, by regression. */
static Moments means_of(const Block *block, bool controlled) {
  Moments means = {0}, covariance = {0};
  moments_add(&means, 1 / block->weights.sum, &block->moments);
  if (controlled && block->control2 > 0) {
    moments_add(&covariance, 1 / block->weights.sum, &block->with_control);
    moments_add(&covariance, -block->weighted_control / block->weights.sum, &means);
    moments_add(&means, -block->control / block->control2, &covariance);
  }
  return means;
}

static Quantities quantities_of(const MomentBasis *basis, const Block *block, bool controlled) {
  const Moments means = means_of(block, controlled);
  Quantities result;
  for (Observable k = 0; k < OBSERVABLE_COUNT; k++)
    result.of[k] = observable_value(k, basis, &means, NULL);
  result.of[LOG_Z] = weights_log_mean(&block->weights);
  result.of[ENTROPY] = result.of[LOG_Z] / model_sites(&basis->model) +
                       basis->model.beta * result.of[OBSERVABLE_ENERGY];
  return result;
}

/* Each block is left out by merging those before and after it. Subtracting it from the total would
 * lose every digit when it holds nearly all the weight. */
static void jackknife(const Nis *nis, const Block *from_here_on, bool controlled,
                      Scatter *scatters) {
  const int n = nis->block_count;
  const Quantities central = quantities_of(&nis->basis, from_here_on, controlled);
  Quantities *shifts = NEW(Quantities, n), mean = {0};
  Block before = {0};
  for (int b = 0; b < n; b++) {
    const Block rest = merged(&before, &from_here_on[b + 1]);
    shifts[b] = quantities_of(&nis->basis, &rest, controlled);
    for (int k = 0; k < QUANTITY_COUNT; k++)
      mean.of[k] += (shifts[b].of[k] -= central.of[k]) / n;
    before = merged(&before, &nis->blocks[b]);
  }
  for (int b = 0; b < n; b++)
    for (int k = 0; k < QUANTITY_COUNT; k++)
      scatter_add(&scatters[k], (shifts[b].of[k] - mean.of[k]) * sqrt((n - 1.0) / n));
  free(shifts);
}

static Estimate as_free_energy(const Model *model, Estimate log_z) {
  const double scale = model->beta > 0 ? model->beta * model_sites(model) : NAN;
  return (Estimate){-log_z.value / scale, log_z.error / scale};
}

static WeightSums weights_of_blocks(const Nis *nis) {
  double log_w[MAX_BLOCKS];
  for (int b = 0; b < nis->block_count; b++)
    log_w[b] = nis->blocks[b].weights.largest + log(nis->blocks[b].weights.sum);
  return weights_of(log_w, nis->block_count);
}

NisResult nis_result(const Nis *nis) {
  const Model *model = &nis->basis.model;
  Block *from_here_on = NEW(Block, nis->block_count + 1);
  for (int b = nis->block_count - 1; b >= 0; b--)
    from_here_on[b] = merged(&nis->blocks[b], &from_here_on[b + 1]);
  const Block all = from_here_on[0];
  /* Where g hangs on a few rare samples, its regression does more harm than good. */
  Scatter plain[QUANTITY_COUNT] = {0}, reduced[QUANTITY_COUNT] = {0};
  jackknife(nis, from_here_on, false, plain);
  if (all.control2 > 0)
    jackknife(nis, from_here_on, true, reduced);
  free(from_here_on);
  const bool controlled = all.control2 > 0 && sqrt(reduced[OBSERVABLE_ENERGY].squares) <
                                                  0.8 * sqrt(plain[OBSERVABLE_ENERGY].squares);
  const Quantities values = quantities_of(&nis->basis, &all, controlled);
  Estimate estimates[QUANTITY_COUNT];
  for (int k = 0; k < QUANTITY_COUNT; k++)
    estimates[k] = (Estimate){values.of[k], scatter_error(controlled ? reduced + k : plain + k)};

  NisResult result = {
      .weights = all.weights,
      .blocks = weights_of_blocks(nis),
      .means = means_of(&all, false),
      .log_z = estimates[LOG_Z],
      .free_energy = as_free_energy(model, estimates[LOG_Z]),

      .entropy = estimates[ENTROPY],
  };
  for (Observable k = 0; k < OBSERVABLE_COUNT; k++) {
    result.observables[k] = estimates[k];
    result.plain_errors[k] = scatter_error(&plain[k]);
  }
  return result;
}

Doubt nis_doubt_of_free_energy(const Unseen *unseen) {
  const Doubt log_z = unseen_doubt_of_log_z(unseen);
  const Estimate scaled =
      as_free_energy(&unseen->basis.model, (Estimate){log_z.bias, log_z.random});
  return (Doubt){scaled.error, scaled.value};
}

Estimate nis_variational_free_energy(const WeightSums *weights, const Unseen *unseen) {
  const Estimate bound = {weights->mean, sqrt(weights_variance(weights) / weights->count)};
  return with_doubt(as_free_energy(&unseen->basis.model, bound),
                    (Doubt){nis_doubt_of_free_energy(unseen).random, 0});
}

Doubt nis_doubt_of_entropy(const Unseen *unseen) {
  const double sites = model_sites(&unseen->basis.model), beta = unseen->basis.model.beta;
  const Doubt log_z = unseen_doubt_of_log_z(unseen),
              energy = unseen_doubt(unseen, OBSERVABLE_ENERGY);
  return (Doubt){log_z.random / sites + beta * energy.random,
                 log_z.bias / sites + beta * energy.bias};
}

void nis_add_doubts(NisResult *result, const Unseen *unseen) {
  const Doubt free_energy = nis_doubt_of_free_energy(unseen);
  result->log_z = with_doubt(result->log_z, unseen_doubt_of_log_z(unseen));
  result->free_energy = with_doubt(result->free_energy, free_energy);

  result->entropy = with_doubt(result->entropy, nis_doubt_of_entropy(unseen));
  for (Observable k = 0; k < OBSERVABLE_COUNT; k++)
    result->observables[k] = with_doubt(result->observables[k], unseen_doubt(unseen, k));
}
