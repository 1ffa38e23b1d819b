#include "lanes/sampler.h"

#include "base/base.h"
#include "sampler/averaged.h"

extern const LanesSamplerType frontier_type, han_type, van_type, flow_type;

const LanesSamplerType *const lanes_sampler_types[] = {&frontier_type, &han_type, &van_type,
                                                       &flow_type, NULL};

LanesSampler *lanes_sampler_create(const LanesModel *model, const LanesSamplerOptions *options) {
  return averaged_create(options->type->create(model, options), options);
}

void lanes_sampler_destroy(LanesSampler *sampler) {
  if (sampler)
    sampler->ops->destroy(sampler);
}

void *lanes_sampler_work(const LanesSampler *sampler, bool for_training) {
  void *work = allocate(1, sampler->ops->work_bytes(sampler, for_training));
  sampler->ops->start_work(sampler, for_training, work);
  return work;
}

void lanes_draw_by_rest(const LanesSampler *sampler, const LanesRow *weights,
                        const LanesStream *stream, LanesTile *tile, void *work) {
  sampler->ops->draw_rest(sampler, weights, stream, NULL, tile, work);
}

void lanes_score_by_rest(const LanesSampler *sampler, const LanesRow *weights, LanesTile *tile,
                         void *work) {
  sampler->ops->draw_rest(sampler, weights, NULL, NULL, tile, work);
}
