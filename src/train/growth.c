#include "train/growth.h"

#include "base/base.h"

#include "train/schedule.h"

static Model halved(const Model *model, int64_t halvings) {
  return halvings > 0 ? model_on_lattice(model, stages_of(model).of[halvings]) : *model;
}

int growth_first_halvings(GrowthTarget target, const TrainOptions *options, int trained_sites) {
  const Stages stages = stages_of(target.model);
  int halvings = 0;
  for (; options->grow && options->steps != 0 && halvings + 1 < stages.count; halvings++) {
    const Model smaller = model_on_lattice(target.model, stages.of[halvings + 1]);
    if (model_sites(&smaller) <= trained_sites || !target.sampler->type->takes(&smaller))
      break;
  }
  return halvings;
}

Sampler *growth_sampler(const Model *model, const SamplerOptions *options, int64_t halvings) {
  const Model small = halved(model, halvings);
  SamplerOptions plain = *options;

  if (halvings > 0)
    plain.symmetry &= SYMMETRY_Z2;
  return sampler_create(&small, &plain);
}

Trainer *growth_start(GrowthTarget target, const TrainOptions *options, TrainState *state,
                      uint64_t seed, const Team *team) {
  return trainer_create(growth_sampler(target.model, target.sampler, state->halvings), options,
                        state, target.survey, target.sampled_sites, seed, team);
}

void growth_advance(GrowthTarget target, Trainer **trainer) {
  Trainer *before = *trainer;
  if (!schedule_wants_growth(&before->options, before->state)) {
    trainer_update(before);
    return;
  }
  train_state_grow(before->state);
  Trainer *after = *trainer =
      growth_start(target, &before->options, before->state, before->seed, before->team);
  after->sampler->ops->inherit(after->sampler, after->weights, before->sampler, before->weights,
                               &(LanesError){0});
  trainer_destroy_with_sampler(before);
}
