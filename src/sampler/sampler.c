#include "sampler/sampler.h"

#include "base/base.h"
#include "sampler/averaged.h"

extern const SamplerType frontier_type, han_type, van_type, flow_type;

const SamplerType *const sampler_types[] = {&frontier_type, &han_type, &van_type, &flow_type, NULL};

Sampler *sampler_create(const Model *model, const SamplerOptions *options) {
  return averaged_create(options->type->create(model, options), options);
}

void sampler_destroy(Sampler *sampler) {
  if (sampler)
    sampler->ops->destroy(sampler);
}

void sampler_take_weights(const Sampler *sampler, LanesRow *weights, const Sampler *trained,
                          const LanesRow *trained_weights) {
  sampler->ops->inherit(sampler, weights, averaged_inner(trained), trained_weights,
                        &(LanesError){0});
}

void *sampler_work(const Sampler *sampler, bool for_training) {
  void *work = allocate(1, sampler->ops->work_bytes(sampler, for_training));
  sampler->ops->start_work(sampler, for_training, work);
  return work;
}

void sampler_draw_by_rest(const Sampler *sampler, const LanesRow *weights,
                          const LanesStream *stream, LanesTile *tile, void *work) {
  sampler->ops->draw_rest(sampler, weights, stream, NULL, tile, work);
}

void sampler_score_by_rest(const Sampler *sampler, const LanesRow *weights, LanesTile *tile,
                           void *work) {
  sampler->ops->draw_rest(sampler, weights, NULL, NULL, tile, work);
}

bool sampler_matches_parent(const Sampler *sampler, const Sampler *parent, bool in_any_shape,
                            LanesError *error) {
  const Model *here = &sampler->model, *there = &parent->model;
  if (!(in_any_shape ? lattice_same_kind : lattice_similar)(&here->lattice, &there->lattice))
    return LANES_FAIL(error, LANES_BAD_INPUT, "none of its weights for %s apply at %s",
                      lattice_text(&there->lattice).text, lattice_text(&here->lattice).text);
  if (here->graph != there->graph)
    return LANES_FAIL(error, LANES_BAD_INPUT, "its weights belong to other couplings");
  bool same = here->values.count == there->values.count;
  for (int c = 0; same && c < here->values.count; c++)
    same = here->values.of[c] == there->values.of[c];
  return (here->sites == there->sites && (same || here->sites == SITES_COLOURS)) ||
         LANES_FAIL(error, LANES_BAD_INPUT, "its weights are for sites that hold other values");
}
