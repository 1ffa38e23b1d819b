#include "stats/spectrum.h"

#include "base/base.h"

enum { BLOCKS = 64 };

/* Squares of weights must stay finite, however poor the net. */
static const double LARGEST_LOG_W = 300;

struct Spectrum {
  Levels levels;
  int64_t count, added;
  int replicas, groups, slices; /* a block is one slice in time of one group of replicas */
  int step, slot_count;
  Level **slots;  /* for each possible energy: NULL, or its blocks */
  Level **blocks; /* the same for each occupied one */
};

Spectrum *spectrum_create(const LanesModel *model, int64_t count, int replicas) {
  Spectrum *spectrum = NEW(Spectrum, 1);
  const int groups = MIN(replicas, BLOCKS);
  const int step = model->type->energy_step(model), slots = 4 * lanes_site_count(model) / step + 1;
  *spectrum = (Spectrum){
      {.model = *model},           count, 0, replicas, groups, BLOCKS / groups, step, slots,
      .slots = NEW(Level *, slots)};
  return spectrum;
}

void spectrum_destroy(Spectrum *spectrum) {
  if (!spectrum)
    return;
  for (int k = 0; k < spectrum->slot_count; k++)
    free(spectrum->slots[k]);
  free((void *)spectrum->slots);
  free((void *)spectrum->blocks);
  free((void *)spectrum->levels.energy);
  free((void *)spectrum->levels.at);
  free(spectrum);
}

/* Each of the 2N bonds has an energy from -1 to 1. NULL outside that range. */
static Level *blocks_at(Spectrum *spectrum, double energy) {
  const LanesModel *model = &spectrum->levels.model;
  const double slot = (energy + 2.0 * lanes_site_count(model)) / spectrum->step;
  if (!(slot >= 0 && slot < spectrum->slot_count))
    return NULL;
  Level **blocks = &spectrum->slots[(int)slot];
  if (!*blocks)
    *blocks = NEW(Level, BLOCKS);
  return *blocks;
}

bool spectrum_add(Spectrum *spectrum, const SampleView *samples, const double *nmcmc_energy) {
  if (spectrum->added == 0 && samples->log_w)
    spectrum->levels.log_unit = weights_of(samples->log_w, samples->count).largest;
  const double slices_each = spectrum->slices / (double)spectrum->count;
  for (int64_t i = 0; i < samples->count; i++, spectrum->added++) {
    const int slice = (int)((double)spectrum->added * slices_each);
    const int group =
        spectrum->replicas > 1 ? (int)(spectrum->added % spectrum->replicas) % spectrum->groups : 0;
    const int block = slice * spectrum->groups + group;
    Level *level = blocks_at(spectrum, samples->energy[i]);
    if (!level)
      return false;
    level += block;
    const double w = samples->log_w
                         ? exp(fmin(samples->log_w[i] - spectrum->levels.log_unit, LARGEST_LOG_W))
                         : 1;
    const double m = fabs(samples->magnetization[i]);
    level->count[BY_DRAW]++;
    level->count[BY_WEIGHT] += w;
    level->w2 += w * w;
    level->wm += w * m;
    level->wm2 += w * m * m;
    level->wm4 += w * m * m * m * m;
    if (nmcmc_energy)
      blocks_at(spectrum, nmcmc_energy[i])[block].count[BY_NMCMC]++;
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

const Levels *spectrum_finish(Spectrum *spectrum) {
  Levels *levels = &spectrum->levels;
  for (int k = 0; k < spectrum->slot_count; k++)
    levels->count += spectrum->slots[k] != NULL;
  double *energy = NEW(double, levels->count);
  Level *totals = NEW(Level, levels->count);
  spectrum->blocks = NEW(Level *, levels->count);
  for (int k = 0, i = 0; k < spectrum->slot_count; k++) {
    if (!spectrum->slots[k])
      continue;
    energy[i] = (double)k * spectrum->step - 2.0 * lanes_site_count(&levels->model);
    spectrum->blocks[i] = spectrum->slots[k];
    for (int block = 0; block < BLOCKS; block++)
      add_level(&totals[i], 1, &spectrum->blocks[i][block]);
    i++;
  }
  levels->energy = energy;
  levels->at = totals;
  return levels;
}

void spectrum_jackknife(const Spectrum *spectrum, Statistic *statistic, const void *context,
                        int count, Estimate *estimates) {
  const int blocks = spectrum->groups * spectrum->slices;
  double *values = NEW(double, 3 * count), *without = values + count, *sums = without + count;
  Level *rest = NEW(Level, spectrum->levels.count);
  Levels reduced = spectrum->levels;
  reduced.at = rest;
  statistic(&spectrum->levels, context, values);
  for (int k = 0; k < count; k++)
    estimates[k] = (Estimate){values[k], 0};
  for (int block = 0; block < blocks; block++) {
    for (int i = 0; i < reduced.count; i++) {
      rest[i] = spectrum->levels.at[i];
      add_level(&rest[i], -1, &spectrum->blocks[i][block]);
    }
    statistic(&reduced, context, without);
    for (int k = 0; k < count; k++) {
      sums[k] += without[k] - values[k];
      estimates[k].error += (without[k] - values[k]) * (without[k] - values[k]);
    }
  }
  for (int k = 0; k < count; k++)
    estimates[k].error = jackknife_error(sums[k], estimates[k].error, blocks);
  free(rest);
  free(values);
}
