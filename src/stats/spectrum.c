#include "stats/spectrum.h"

#include "base/base.h"
#include "kernel/arrays.h"
#include "stats/rare_events.h"

enum { BLOCKS = SPECTRUM_BLOCKS, FIELD_SLOTS = 1024 };

struct Spectrum {
  Levels levels;
  int64_t count, added;
  int replicas, groups, slices; /* a block is one slice in time of one group of replicas */
  int slot_count;
  Probes probes;  /* all 0 until they are noted */
  Level *nmcmc;   /* the blocks of the level where that chain stands */
  Level **slots;  /* for each possible energy: NULL, or its blocks */
  Level **blocks; /* the same for each occupied one */
};

Spectrum *spectrum_create(const LanesModel *model, int64_t count, int replicas) {
  Spectrum *spectrum = NEW(Spectrum, 1);
  const int groups = MIN(replicas, BLOCKS);
  *spectrum = (Spectrum){{.model = *model}, count, 0, replicas, groups, .slices = BLOCKS / groups};
  Levels *levels = &spectrum->levels;
  const double sites = lanes_site_count(model);
  if (lanes_is_field(model)) { /* the action's spread is about sqrt(N / 2) */
    levels->step = exp2(round(log2(model->L / 16.0)));
    spectrum->slot_count = FIELD_SLOTS;
  } else { /* each of the 2N bonds has an energy from -1 to 1 */
    levels->step = model->type->energy_step(model);
    levels->origin = -2 * sites;
    spectrum->slot_count = (int)(4 * sites / levels->step) + 1;
  }
  spectrum->slots = NEW(Level *, spectrum->slot_count);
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

enum { PIECE = 1024 };

static Level *blocks_at(Spectrum *spectrum, int slot) {
  if (!spectrum->slots[slot])
    spectrum->slots[slot] = NEW(Level, BLOCKS);
  return spectrum->slots[slot];
}

/* Samples of one slice, from `first` on. A field's outliers go to the first or the last level. */
static bool add_piece(Spectrum *spectrum, const SampleView *samples, int first, int count,
                      int slice, const double *weights, const int32_t *places) {
  const Levels *levels = &spectrum->levels;
  int32_t slots[PIECE];
  if (!SIMD(find_bins)(samples->energy + first, levels->origin - levels->step / 2, 1 / levels->step,
                       spectrum->slot_count - 1, count, slots) &&
      !lanes_is_field(&levels->model))
    return false;
  Level *own[PIECE];
  int32_t stays[1 + PIECE] = {0}; /* of NMCMC: where it stood before, then on each sample */
  for (int i = 0; i < count; i++)
    own[i] = blocks_at(spectrum, slots[i]);
  const int replicas = spectrum->replicas, first_block = slice * spectrum->groups;
  if (places) {
    SIMD(find_stays)(places, first, count, stays);
    if (stays[0] > 0)
      spectrum->nmcmc[first_block].count[BY_NMCMC] += stays[0];
    if (stays[0] < count)
      spectrum->nmcmc = own[places[first + count - 1] - first];
  }
  for (int i = 0; i < MIN(count, replicas); i++) {
    const int block = first_block + (int)((spectrum->added + i) % replicas % BLOCKS);
    SIMD(add_to_levels)(own + i, block, weights ? weights + first + i : NULL,
                        samples->magnetization + first + i, stays + 1 + i, replicas, count - i);
  }
  spectrum->added += count;
  return true;
}

bool spectrum_add(Spectrum *spectrum, const SampleView *samples, const ScaledWeights *weights,
                  const int32_t *places) {
  spectrum->levels.log_unit = weights ? weights->log_unit : 0;
  if (spectrum->added == 0 && lanes_is_field(&spectrum->levels.model)) {
    const double *step = &spectrum->levels.step;
    const double middle = weights_of(samples->energy, MIN(samples->count, 1024)).mean;
    spectrum->levels.origin = *step * (round(middle / *step) - FIELD_SLOTS / 2.0);
  }
  for (int first = 0, count = 0; first < samples->count; first += count) {
    const int slice = (int)(spectrum->added * spectrum->slices / spectrum->count);
    const int64_t end = CEIL_DIV((slice + 1) * spectrum->count, spectrum->slices);
    count = (int)MIN(MIN(samples->count - first, end - spectrum->added), PIECE);
    if (!add_piece(spectrum, samples, first, count, slice, weights ? weights->of : NULL, places))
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
    energy[i] = levels->origin + k * levels->step;
    spectrum->blocks[i] = spectrum->slots[k];
    for (int block = 0; block < BLOCKS; block++)
      add_level(&totals[i], 1, &spectrum->blocks[i][block]);
    i++;
  }
  levels->energy = energy;
  levels->at = totals;
  return levels;
}

const Levels *spectrum_levels(const Spectrum *spectrum) {
  return &spectrum->levels;
}

Draws spectrum_draws(const Spectrum *spectrum) {
  return (Draws){spectrum->levels.model.beta, (double)spectrum->count, spectrum->replicas > 1,
                 &spectrum->probes};
}

void spectrum_note_probes(Spectrum *spectrum, const Probes *probes) {
  spectrum->probes = *probes;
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

void spectrum_resample(const Spectrum *spectrum, Statistic *statistic, const void *context,
                       int count, Resampled *results) {
  const int blocks = spectrum->groups * spectrum->slices;
  double *values = NEW(double, 2 * count), *means = values + count;
  Level *rest = NEW(Level, spectrum->levels.count);
  Levels reduced = spectrum->levels;
  reduced.at = rest;
  statistic(&spectrum->levels, context, values);
  for (int k = 0; k < count; k++)
    results[k] = (Resampled){.value = values[k]};
  for (int block = 0; block < blocks; block++) {
    for (int i = 0; i < reduced.count; i++) {
      rest[i] = spectrum->levels.at[i];
      add_level(&rest[i], -1, &spectrum->blocks[i][block]);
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

void spectrum_jackknife(const Spectrum *spectrum, Statistic *statistic, const void *context,
                        int count, Estimate *estimates) {
  Resampled *all = NEW(Resampled, count);
  spectrum_resample(spectrum, statistic, context, count, all);
  for (int k = 0; k < count; k++)
    estimates[k] = resampled_estimate(&all[k]);
  free(all);
}
