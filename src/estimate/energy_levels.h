/* Sums over the samples of each energy, kept in blocks for the jackknife. Histograms, the two
 * phases and reweighting all follow from them. Where the energies are too many, near ones share a
 * level. */
#ifndef LANES_ESTIMATE_ENERGY_LEVELS_H
#define LANES_ESTIMATE_ENERGY_LEVELS_H

#include "estimate/level_table.h"
#include "estimate/nis.h"
#include "kernel/simd.h"

/* The occupied levels, by rising energy. Weights are in units of exp(log_unit). */
typedef struct {
  Model model;
  const double *energy;
  const Level *at;
  int count;
  double log_unit;
  double edge, step; /* no level lies across the first plus a multiple of the second */
} Levels;

typedef struct LevelSums LevelSums;

LevelSums *level_sums_create(const Model *model, Layout layout);
/* For some other sum over the sites in place of the energy, which one site moves by up to `range`.
 */
LevelSums *level_sums_create_for(const Model *model, double range, Layout layout);
void level_sums_destroy(LevelSums *level_sums);
/* `places` is where NMCMC stood after each sample; it and `weights` may be NULL. False for an
 * impossible energy. */
bool level_sums_add(LevelSums *level_sums, const SampleView *samples, const ScaledWeights *weights,
                    const int32_t *places);
/* Call once, after the last sample. The result lives as long as the sums. */
const Levels *level_sums_finish(LevelSums *level_sums);
const Levels *level_sums_levels(const LevelSums *level_sums);
/* Copies the probes, and borrows the survey. */
void level_sums_note_draws(LevelSums *level_sums, Draws draws);
Draws level_sums_draws(const LevelSums *level_sums);

typedef void Statistic(const Levels *levels, const void *context, double *values);

/* A value with how it shifts when each block is left out, scaled so that the squares of the shifts
 * add up to its variance. Sums of such values keep their correlations. */
typedef struct {
  double value, shifts[LEVEL_BLOCKS];
  double bias; /* as in a Doubt */
} Resampled;

void resampled_add(Resampled *sum, double factor, const Resampled *term);
Estimate resampled_estimate(const Resampled *x);

void level_sums_resample(const LevelSums *level_sums, Statistic *statistic, const void *context,
                         int count, Resampled *results);

/* The `count` values of `statistic`, with their errors. */
void level_sums_jackknife(const LevelSums *level_sums, Statistic *statistic, const void *context,
                          int count, Estimate *estimates);

/* What multiplies the weights of level i at another beta, up to a common factor: the largest is 1.
 */
static inline double levels_log_factor(const Levels *levels, double beta, int i) {
  const double shift = beta - levels->model.beta;
  return -shift * (levels->energy[i] - levels->energy[shift > 0 ? 0 : levels->count - 1]);
}

/* The next three are for level_sums_add. */

/* How many whole widths each energy lies above the edge. False if one is not from 0 to `end`. */
SIMD_DECLARE(bool, find_level_keys,
             (const double *energy, double edge, double width, double end, int count,
              double *keys));

/* How long NMCMC stays where it stood before sample `first`, then on each of `count` samples.
 * `stays` arrives zeroed. */
SIMD_DECLARE(void, find_stays, (const int32_t *places, int first, int count, int32_t *stays));

/* Adds every `step`th of `count` samples to one block of its level. `weights` may be NULL. */
SIMD_DECLARE(void, add_to_levels,
             (Level *const *levels, int block, const double *weights, const double *magnetization,
              const int32_t *stays, int step, int count));

#endif
