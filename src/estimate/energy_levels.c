#include "estimate/energy_levels.h"

#include "base/base.h"
#include "kernel/arrays.h"
#include "stats/rare_events.h"

enum { BLOCKS = LEVEL_BLOCKS, FIELD_SLOTS = 1024 };

struct LevelSums {
  Levels levels;
  int64_t count, added;
  int replicas, groups, slices; /* a block is one slice in time of one group of replicas */
  int slot_count;
  Probes probes;  /* all 0 until they are noted */
  Level *nmcmc;   /* the blocks of the level where that chain stands */
  Level **slots;  /* for each possible energy: NULL, or its blocks */
  Level **blocks; /* the same for each occupied one */
};

LevelSums *level_sums_create(const Model *model, int64_t count, int replicas) {
  LevelSums *level_sums = NEW(LevelSums, 1);
  const int groups = MIN(replicas, BLOCKS);
  *level_sums =
      (LevelSums){{.model = *model}, count, 0, replicas, groups, .slices = BLOCKS / groups};
  Levels *levels = &level_sums->levels;
  const double sites = model_sites(model);
  if (model_is_field(model)) { /* the action's spread is about sqrt(N / 2) */
    levels->step = exp2(round(log2(lattice_side(&model->lattice) / 16.0)));
    level_sums->slot_count = FIELD_SLOTS;
  } else { /* each of the 2N bonds has an energy from -1 to 1 */
    levels->step = model->type->energy_step(model);
    levels->origin = -2 * sites;
    level_sums->slot_count = (int)(4 * sites / levels->step) + 1;
  }
  level_sums->slots = NEW(Level *, level_sums->slot_count);
  return level_sums;
}

void level_sums_destroy(LevelSums *level_sums) {
  if (!level_sums)
    return;
  for (int k = 0; k < level_sums->slot_count; k++)
    free(level_sums->slots[k]);
  free((void *)level_sums->slots);
  free((void *)level_sums->blocks);
  free((void *)level_sums->levels.energy);
  free((void *)level_sums->levels.at);
  free(level_sums);
}

enum { PIECE = 1024 };

static Level *blocks_at(LevelSums *level_sums, int slot) {
  if (!level_sums->slots[slot])
    level_sums->slots[slot] = NEW(Level, BLOCKS);
  return level_sums->slots[slot];
}

/* Samples of one slice, from `first` on. A field's outliers go to the first or the last level. */
static bool add_piece(LevelSums *level_sums, const SampleView *samples, int first, int count,
                      int slice, const double *weights, const int32_t *places) {
  const Levels *levels = &level_sums->levels;
  int32_t slots[PIECE];
  if (!SIMD(find_bins)(samples->energy + first, levels->origin - levels->step / 2, 1 / levels->step,
                       level_sums->slot_count - 1, count, slots) &&
      !model_is_field(&levels->model))
    return false;
  Level *own[PIECE];
  int32_t stays[1 + PIECE] = {0}; /* of NMCMC: where it stood before, then on each sample */
  for (int i = 0; i < count; i++)
    own[i] = blocks_at(level_sums, slots[i]);
  const int replicas = level_sums->replicas, first_block = slice * level_sums->groups;
  if (places) {
    SIMD(find_stays)(places, first, count, stays);
    if (stays[0] > 0)
      level_sums->nmcmc[first_block].count[BY_NMCMC] += stays[0];
    if (stays[0] < count)
      level_sums->nmcmc = own[places[first + count - 1] - first];
  }
  for (int i = 0; i < MIN(count, replicas); i++) {
    const int block = first_block + (int)((level_sums->added + i) % replicas % BLOCKS);
    SIMD(add_to_levels)(own + i, block, weights ? weights + first + i : NULL,
                        samples->magnetization + first + i, stays + 1 + i, replicas, count - i);
  }
  level_sums->added += count;
  return true;
}

bool level_sums_add(LevelSums *level_sums, const SampleView *samples, const ScaledWeights *weights,
                    const int32_t *places) {
  level_sums->levels.log_unit = weights ? weights->log_unit : 0;
  if (level_sums->added == 0 && model_is_field(&level_sums->levels.model)) {
    const double *step = &level_sums->levels.step;
    const double middle = weights_of(samples->energy, MIN(samples->count, 1024)).mean;
    level_sums->levels.origin = *step * (round(middle / *step) - FIELD_SLOTS / 2.0);
  }
  for (int first = 0, count = 0; first < samples->count; first += count) {
    const int slice = (int)(level_sums->added * level_sums->slices / level_sums->count);
    const int64_t end = CEIL_DIV((slice + 1) * level_sums->count, level_sums->slices);
    count = (int)MIN(MIN(samples->count - first, end - level_sums->added), PIECE);
    if (!add_piece(level_sums, samples, first, count, slice, weights ? weights->of : NULL, places))
      return false;
  }
  return true;
}

static void add_level(Level *sum, double factor, const Level *term) {
  for (Counting k = 0; k < COUNTING_COUNT; k++)
    sum->count[k] += factor * term->count[k];
  sum->w2 += factor * term->w2;
  sum->wm += factor * term->wm;
  sum->wm2 += factor * term->wm2;
  sum->wm4 += factor * term->wm4;
}

const Levels *level_sums_finish(LevelSums *level_sums) {
  Levels *levels = &level_sums->levels;
  for (int k = 0; k < level_sums->slot_count; k++)
    levels->count += level_sums->slots[k] != NULL;
  double *energy = NEW(double, levels->count);
  Level *totals = NEW(Level, levels->count);
  level_sums->blocks = NEW(Level *, levels->count);
  for (int k = 0, i = 0; k < level_sums->slot_count; k++) {
    if (!level_sums->slots[k])
      continue;
    energy[i] = levels->origin + k * levels->step;
    level_sums->blocks[i] = level_sums->slots[k];
    for (int block = 0; block < BLOCKS; block++)
      add_level(&totals[i], 1, &level_sums->blocks[i][block]);
    i++;
  }
  levels->energy = energy;
  levels->at = totals;
  return levels;
}

const Levels *level_sums_levels(const LevelSums *level_sums) {
  return &level_sums->levels;
}

Draws level_sums_draws(const LevelSums *level_sums) {
  return (Draws){level_sums->levels.model.beta, (double)level_sums->count, level_sums->replicas > 1,
                 &level_sums->probes};
}

void level_sums_note_probes(LevelSums *level_sums, const Probes *probes) {
  level_sums->probes = *probes;
}

void resampled_add(Resampled *sum, double factor, const Resampled *term) {
  sum->value += factor * term->value;
  sum->bias += factor * term->bias;
  for (int block = 0; block < BLOCKS; block++)
    sum->shifts[block] += factor * term->shifts[block];
}

Estimate resampled_estimate(const Resampled *x) {
  Scatter scatter = {0};
  for (int block = 0; block < BLOCKS; block++)
    if (x->shifts[block] != 0) /* or else the run has fewer blocks */
      scatter_add(&scatter, x->shifts[block]);
  return (Estimate){x->value, hypot(scatter_error(&scatter), x->bias)};
}

void level_sums_resample(const LevelSums *level_sums, Statistic *statistic, const void *context,
                         int count, Resampled *results) {
  const int blocks = level_sums->groups * level_sums->slices;
  double *values = NEW(double, 2 * count), *means = values + count;
  Level *rest = NEW(Level, level_sums->levels.count);
  Levels reduced = level_sums->levels;
  reduced.at = rest;
  statistic(&level_sums->levels, context, values);
  for (int k = 0; k < count; k++)
    results[k] = (Resampled){.value = values[k]};
  for (int block = 0; block < blocks; block++) {
    for (int i = 0; i < reduced.count; i++) {
      rest[i] = level_sums->levels.at[i];
      add_level(&rest[i], -1, &level_sums->blocks[i][block]);
    }
    statistic(&reduced, context, values);
    for (int k = 0; k < count; k++)
      means[k] += (results[k].shifts[block] = values[k] - results[k].value) / blocks;
  }
  for (int k = 0; k < count; k++)
    for (int block = 0; block < blocks; block++)
      results[k].shifts[block] =
          (results[k].shifts[block] - means[k]) * sqrt((blocks - 1.0) / blocks);
  free(rest);
  free(values);
}

void level_sums_jackknife(const LevelSums *level_sums, Statistic *statistic, const void *context,
                          int count, Estimate *estimates) {
  Resampled *all = NEW(Resampled, count);
  level_sums_resample(level_sums, statistic, context, count, all);
  for (int k = 0; k < count; k++)
    estimates[k] = resampled_estimate(&all[k]);
  free(all);
}
