#include "model/waves.h"

#include <string.h>

/* Candidates are whole multiples of this fraction of a turn, which has the usual periods. */
enum { PARTS = 12, CANDIDATES = PARTS * PARTS * PARTS };
static const double SAME = 1e-9;

static bool repeats_after(const double *k, int steps) {
  bool repeats = true;
  for (int axis = 0; axis < MAX_DIMENSIONS; axis++)
    repeats &= fabs(remainder(k[axis] * steps, 1)) < SAME;
  return repeats;
}

bool wave_is_real(const double *k) {
  return repeats_after(k, 2);
}

bool wave_is_uniform(const double *k) {
  return repeats_after(k, 1);
}

int waves_period(const Order *waves, int axis, int longest) {
  int period = 0;
  for (bool repeats = false; !repeats && period < longest;) {
    period++;
    repeats = true;
    for (int wave = 0; wave < waves->count; wave++)
      repeats &= fabs(remainder(waves->k[wave][axis] * period, 1)) < SAME;
  }
  return period;
}

static void add_wave(Order *waves, const double *k) {
  if (waves->count < MAX_WAVE_VECTORS && order_times_listed(waves, k) == 0)
    memcpy(waves->k[waves->count++], k, sizeof *waves->k);
}

/* In parts of a turn. */
static Offset candidate_of(int number) {
  return (Offset){{number % PARTS, number / PARTS % PARTS, number / PARTS / PARTS}};
}

static int phase_of(Offset wave, Offset place) {
  const int phase = wave.of[0] * place.of[0] + wave.of[1] * place.of[1] + wave.of[2] * place.of[2];
  return (phase % PARTS + PARTS) % PARTS;
}

static int period_of(Offset wave) {
  int period = 1;
  while (wave.of[0] * period % PARTS || wave.of[1] * period % PARTS || wave.of[2] * period % PARTS)
    period++;
  return period;
}

/* J(k) of the pairs. On cooling, mean-field theory orders first where this is largest. */
static double pair_gain(const Model *model, Offset wave) {
  double gain = 0;
  for (int k = 0; k < model->terms.cluster_count; k++) {
    const Cluster cluster = cluster_from_origin(terms_cluster(&model->terms, k));
    if (cluster.size == 2)
      gain +=
          model->terms.J[cluster.term] * cos(2 * M_PI * phase_of(wave, cluster.offsets[1]) / PARTS);
  }
  return gain;
}

/* -E per site of the best square wave between the two outermost values. */
static double square_wave_gain(const Model *model, Offset wave) {
  const double ends[] = {model->values.of[0], model->values.of[model->values.count - 1]};
  const int period = period_of(wave), shifts = PARTS / period;
  double gains[PARTS] = {0}, best = -INFINITY;
  for (int k = 0; k < model->terms.cluster_count; k++) {
    const Cluster cluster = terms_cluster(&model->terms, k);
    for (int start = 0; start < PARTS; start++) {
      double product = model->terms.J[cluster.term] / period;
      for (int i = 0; i < cluster.size; i++)
        product *= ends[(start + phase_of(wave, cluster.offsets[i])) % PARTS / (PARTS / 2)];
      gains[start % shifts] += product;
    }
  }
  for (int shift = 0; shift < shifts; shift++)
    best = fmax(best, gains[shift]);
  return best;
}

/* Marks the candidates with the largest gain, and none if all are alike. */
static void mark_best(const Model *model, double (*gain_of)(const Model *, Offset), int count,
                      bool *is_best) {
  double gains[CANDIDATES], low = INFINITY, high = -INFINITY;
  for (int number = 0; number < count; number++) {
    gains[number] = gain_of(model, candidate_of(number));
    low = fmin(low, gains[number]);
    high = fmax(high, gains[number]);
  }
  for (int number = 0; number < count; number++)
    is_best[number] = high - gains[number] < SAME * (high - low);
}

static void add_marked(const bool *marked, int count, Order *waves) {
  for (int period = 1; period <= PARTS; period++) {
    for (int number = 0; number < count; number++) {
      const Offset wave = candidate_of(number);
      if (marked[number] && period_of(wave) == period)
        add_wave(waves, (double[]){wave.of[0] / (double)PARTS, wave.of[1] / (double)PARTS,
                                   wave.of[2] / (double)PARTS});
    }
  }
}

/* The lowest states count only where they differ from what orders first. */
static void add_waves_of_terms(const Model *model, Order *waves) {
  const int count = (int)lround(pow(PARTS, model->lattice.dimensions));
  bool orders_first[CANDIDATES] = {0}, is_lowest[CANDIDATES] = {0}, agree = false;
  mark_best(model, pair_gain, count, orders_first);
  mark_best(model, square_wave_gain, count, is_lowest);
  for (int number = 0; number < count; number++)
    agree |= orders_first[number] && is_lowest[number];
  add_marked(orders_first, count, waves);
  if (!agree)
    add_marked(is_lowest, count, waves);
}

Order model_waves(const Model *model) {
  const double uniform[MAX_DIMENSIONS] = {0};
  Order waves = {0};
  if (!model->has_flip)
    add_wave(&waves, uniform);
  if (!order_is_uniform(&model->order))
    for (int wave = 0; wave < model->order.count; wave++)
      add_wave(&waves, model->order.k[wave]);
  else if (model_has_terms(model) && model->sites != SITES_COLOURS)
    add_waves_of_terms(model, &waves);
  if (waves.count == 0)
    add_wave(&waves, uniform);
  return waves;
}
