#include "estimate/energy_levels.h"

#include "base/base.h"
#include "estimate/level_table.h"
#include "model/energy_scales.h"
#include "stats/rare_events.h"

enum { BLOCKS = LEVEL_BLOCKS, PIECE = 1024 };
/* Beyond so many, levels are merged in pairs. They are then about 1/200 of the energy's spread
 * wide, which is lost in any error. */
enum { MOST_LEVELS = 4096 };

struct LevelSums {
  Levels levels;
  Layout layout;
  int64_t added;
  int groups, slices, slice; /* a block is one slice in time of one group of replicas */
  double width;              /* of a level */
  double highest;            /* above the edge; infinite if any energy is possible */
  double nmcmc_energy;       /* where that chain stands */
  LevelTable table;
  Draws draws;
  Probes probes;
};

static LevelSums *create(const Model *model, Layout layout, double edge, double step) {
  LevelSums *level_sums = NEW(LevelSums, 1);
  const int groups = MIN(layout.replicas, BLOCKS);
  *level_sums = (LevelSums){{*model, .edge = edge, .step = step},
                            layout,
                            .groups = groups,
                            .slices = (int)MIN(BLOCKS / groups, layout_groups(layout)),
                            .width = step,
                            .highest = INFINITY,
                            .table = level_table_create(MOST_LEVELS + PIECE)};
  return level_sums;
}

/* At first only equal values share a level. The odd edge keeps round ones away from a bin's ends.
 */
LevelSums *level_sums_create_for(const Model *model, double range, Layout layout) {
  const double step = exp2(round(log2(range > 0 ? range : 1)) - 6);
  LevelSums *level_sums = create(model, layout, -step / M_PI, step);
  level_sums->width = step * 0x1p-24;
  return level_sums;
}

LevelSums *level_sums_create(const Model *model, Layout layout) {
  if (model_is_field(model)) { /* the action's spread is about sqrt(N / 2) */
    const double step = exp2(round(log2(sqrt(model_sites(model)) / 16)));
    return create(model, layout, -step / 2, step);
  }
  const EnergyGrid grid = energy_grid(model);
  if (grid.count == 0)
    return level_sums_create_for(model, energy_site_range(model), layout);
  LevelSums *level_sums = create(model, layout, grid.lowest - grid.step / 2, grid.step);
  level_sums->highest = grid.count * grid.step;
  return level_sums;
}

void level_sums_destroy(LevelSums *level_sums) {
  if (!level_sums)
    return;
  level_table_destroy(&level_sums->table);
  free((void *)level_sums->levels.energy);
  free((void *)level_sums->levels.at);
  free(level_sums);
}

static bool find_keys(const LevelSums *level_sums, const double *energy, int count, double *keys) {
  return SIMD(find_level_keys)(energy, level_sums->levels.edge, level_sums->width,
                               level_sums->highest / level_sums->width, count, keys) ||
         isinf(level_sums->highest);
}

/* Samples of one slice, from `first` on. */
static bool add_piece(LevelSums *level_sums, const SampleView *samples, int first, int count,
                      const double *weights, const int32_t *places) {
  double keys[PIECE];
  Level *own[PIECE];
  int32_t stays[1 + PIECE] = {0}; /* of NMCMC: where it stood before, then on each sample */
  if (!find_keys(level_sums, samples->energy + first, count, keys))
    return false;
  level_table_enter(&level_sums->table, keys, samples->energy + first, count, own);
  const int replicas = level_sums->layout.replicas,
            first_block = level_sums->slice * level_sums->groups;
  if (places) {
    SIMD(find_stays)(places, first, count, stays);
    find_keys(level_sums, &level_sums->nmcmc_energy, 1, keys);
    if (stays[0] > 0)
      level_table_find(&level_sums->table, keys[0])->blocks[first_block].count[BY_NMCMC] +=
          stays[0];
    if (stays[0] < count)
      level_sums->nmcmc_energy = samples->energy[places[first + count - 1]];
  }
  for (int i = 0; i < MIN(count, replicas); i++) {
    const int block = first_block + (int)((level_sums->added + i) % replicas % BLOCKS);
    SIMD(add_to_levels)(own + i, block, weights ? weights + first + i : NULL,
                        samples->magnetization + first + i, stays + 1 + i, replicas, count - i);
  }
  level_sums->added += count;
  for (; level_sums->table.count > MOST_LEVELS; level_sums->width *= 2)
    level_table_merge_pairs(&level_sums->table);
  return true;
}

bool level_sums_add(LevelSums *level_sums, const SampleView *samples, const ScaledWeights *weights,
                    const int32_t *places) {
  level_sums->levels.log_unit = weights ? weights->log_unit : 0;
  for (int first = 0, count = 0; first < samples->count; first += count) {
    const int64_t end =
        layout_block_start(level_sums->layout, level_sums->slice + 1, level_sums->slices);
    count = (int)MIN(MIN(samples->count - first, end - level_sums->added), PIECE);
    if (!add_piece(level_sums, samples, first, count, weights ? weights->of : NULL, places))
      return false;
    level_sums->slice += level_sums->added == end;
  }
  return true;
}

const Levels *level_sums_finish(LevelSums *level_sums) {
  Levels *levels = &level_sums->levels;
  const LevelTable *table = &level_sums->table;
  level_table_sort(&level_sums->table);
  double *energy = NEW(double, table->count);
  Level *totals = NEW(Level, table->count);
  for (int i = 0; i < table->count; i++) {
    energy[i] = level_entry_energy(&table->entries[i]);
    for (int block = 0; block < BLOCKS; block++)
      level_add(&totals[i], 1, &table->entries[i].blocks[block]);
  }
  levels->count = table->count;
  levels->step = fmax(levels->step, level_sums->width);
  levels->energy = energy;
  levels->at = totals;
  return levels;
}

const Levels *level_sums_levels(const LevelSums *level_sums) {
  return &level_sums->levels;
}

Draws level_sums_draws(const LevelSums *level_sums) {
  return level_sums->draws;
}

void level_sums_note_draws(LevelSums *level_sums, Draws draws) {
  level_sums->draws = draws;
  if (draws.probes) {
    level_sums->probes = *draws.probes;
    level_sums->draws.probes = &level_sums->probes;
  }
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
      level_add(&rest[i], -1, &level_sums->table.entries[i].blocks[block]);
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
