#include "lanes/sampler.h"

#include "base/base.h"
#include "sampler/averaged.h"

extern const LanesSamplerType frontier_type, han_type, van_type;

const LanesSamplerType *const lanes_sampler_types[] = {&frontier_type, &han_type, &van_type, NULL};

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
