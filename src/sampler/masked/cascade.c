#include "sampler/masked/cascade.h"

#include "base/base.h"

#include <string.h>

static void destroy(Sampler *sampler) {
  Cascade *cascade = (Cascade *)sampler;
  for (int k = 0; k < cascade->level_count; k++) {
    masked_net_destroy(&cascade->levels[k].net);
    free(cascade->levels[k].lattice_sites);
  }
  free((void *)sampler->matrices);
  free(cascade->levels);
  free(cascade);
}

static size_t work_bytes(const Sampler *sampler, bool for_training) {
  const Cascade *cascade = (const Cascade *)sampler;
  size_t most = 0;
  for (int region = 0; for_training && region < cascade->region_count; region++) {
    size_t rows = 0;
    for (const CascadeLevel *level = cascade->levels;
         level < cascade->levels + cascade->level_count; level++)
      rows += level->net.link_count
                  ? cascade->channels * cascade_uses(level, region) * level->net.record_rows
                  : 0;
    most = MAX(most, rows);
  }
  return sizeof(CascadeWork) + (cascade->largest_record + most) * sizeof(LanesRow);
}

static void start_work(const Sampler *sampler, bool for_training, void *work) {
  (void)sampler;
  ((CascadeWork *)work)->keeps_records = for_training;
}

static int copies_of(const Cascade *cascade) {
  return cascade->sampler.model.sites == SITES_VALUES ? cascade->channels : 1;
}

static void initialize(const Sampler *sampler, uint64_t seed, LanesRow *weights, LanesRow *scales) {
  const Cascade *cascade = (const Cascade *)sampler;
  for (int copy = 0; copy < copies_of(cascade); copy++)
    for (int k = 0; k < cascade->level_count; k++)
      masked_net_initialize(
          &cascade->levels[k].net, &sampler->model.lattice, cascade->levels[k].lattice_sites, seed,
          weights + copy * cascade->colour_rows, scales + copy * cascade->colour_rows);
}

/* A net carries over to one with the same numbers of context spins and sites. */
static bool inherit(const Sampler *sampler, LanesRow *weights, const Sampler *parent,
                    const LanesRow *parent_weights, LanesError *error) {
  const Cascade *cascade = (const Cascade *)sampler, *source = (const Cascade *)parent;
  if (!sampler_matches_parent(sampler, parent, false, error))
    return false;
  size_t copied = 0;
  for (int k = 0; k < cascade->level_count; k++) {
    for (int j = 0; j < source->level_count; j++) {
      const MaskedNet *to = &cascade->levels[k].net, *from = &source->levels[j].net;
      if (to->context != from->context || to->sites != from->sites)
        continue;
      for (int copy = 0; copy < copies_of(cascade); copy++)
        memcpy(weights + copy * cascade->colour_rows + to->first_weight,
               parent_weights + copy * source->colour_rows + from->first_weight,
               to->weight_rows * sizeof *weights);
      copied += to->weight_rows;
    }
  }
  return copied > 0 || LANES_FAIL(error, LANES_BAD_INPUT, "none of its weights for %s apply at %s",
                                  lattice_text(&parent->model.lattice).text,
                                  lattice_text(&sampler->model.lattice).text);
}

static void draw_rest(const Sampler *sampler, const LanesRow *weights, const LanesStream *stream,
                      const bool *held, LanesTile *tile, void *work) {
  SIMD(cascade_forward)((const Cascade *)sampler, weights, stream, held, tile, work);
}

static void add_gradient(const Sampler *sampler, const LanesRow *weights, const LanesTile *tile,
                         const Coefficients *c, LanesRow *gradient, void *work) {
  (void)tile;
  SIMD(cascade_backward)((const Cascade *)sampler, weights, &c->log_q, gradient, work);
}

bool cascade_region_has_weights(const Cascade *cascade, int region) {
  for (int k = 0; k < cascade->level_count; k++)
    if (cascade->levels[k].net.link_count > 0 && cascade_uses(&cascade->levels[k], region) > 0)
      return true;
  return false;
}

/* Those with weights take turns. */
static void choose_region(const Sampler *sampler, uint64_t turn, void *work) {
  const Cascade *cascade = (const Cascade *)sampler;
  int regions[CASCADE_MAX_REGIONS] = {0}, count = 0;
  for (int region = 0; region < cascade->region_count; region++)
    if (cascade_region_has_weights(cascade, region))
      regions[count++] = region;
  ((CascadeWork *)work)->region = regions[turn % MAX(count, 1)];
}

static const SamplerOps cascade_ops = {
    destroy,      work_bytes,
    start_work,   initialize,
    inherit,      sampler_draw_by_rest,
    draw_rest,    sampler_score_by_rest,
    add_gradient, .choose_region = choose_region,
};

Cascade *cascade_create(const Model *model, const SamplerOptions *options) {
  const bool has_signs = model->sites == SITES_SIGNS;
  Cascade *cascade = NEW(Cascade, 1);
  cascade->sampler = (Sampler){
      .ops = &cascade_ops,
      .model = *model,
      /* An odd activation and no biases make every logit odd in the spins. */
      .symmetric_by_construction = model->sites == SITES_COLOURS ||
                                   (has_signs && model->has_flip &&
                                    options->activation == ACTIVATION_TANH && !options->bias),
  };
  cascade->channels = has_signs ? 1 : model->values.count;
  cascade->labels = labels_of(model);
  cascade->region_count = 1;
  return cascade;
}

CascadeLevel *cascade_add_level(Cascade *cascade, const SamplerOptions *options, int context,
                                int sites, int uses, int *lattice_sites) {
  Sampler *sampler = &cascade->sampler;
  cascade->levels = resize(cascade->levels, cascade->level_count + 1, sizeof *cascade->levels);
  CascadeLevel *level = &cascade->levels[cascade->level_count++];
  *level = (CascadeLevel){.starts = {0, uses}, .lattice_sites = lattice_sites};
  masked_net_create(&level->net, &sampler->model, options, context, sites, lattice_sites,
                    sampler->weight_rows);
  sampler->weight_rows += level->net.weight_rows;
  sampler->matrix_count += masked_net_matrices(&level->net, NULL);
  sampler->draw_fmas += cascade->channels * uses * level->net.forward_fmas;
  sampler->train_fmas +=
      cascade->channels * uses * (level->net.forward_fmas + level->net.backward_fmas);
  cascade->largest_record =
      MAX(cascade->largest_record, cascade->channels * level->net.record_rows);
  return level;
}

Sampler *cascade_finish(Cascade *cascade) {
  Sampler *sampler = &cascade->sampler;
  const size_t copies = copies_of(cascade), count = sampler->matrix_count;
  Matrix *matrices = NEW(Matrix, copies * count), *next = matrices;
  for (int k = 0; k < cascade->level_count; k++)
    next += masked_net_matrices(&cascade->levels[k].net, next);
  cascade->colour_rows = copies > 1 ? sampler->weight_rows : 0;
  for (size_t m = count; m < copies * count; m++)
    matrices[m] =
        (Matrix){matrices[m - count].first + cascade->colour_rows, matrices[m - count].rows};
  sampler->matrices = matrices;
  sampler->matrix_count *= copies;
  sampler->weight_rows *= copies;
  return sampler;
}
