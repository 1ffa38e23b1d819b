#include "train/growth.h"

#include "base/base.h"
#include "train/schedule.h"

enum { SMALLEST_SIDE = 8 };

int growth_side(int L, int64_t halvings) {
  return CEIL_DIV(L, 1 << halvings);
}

int growth_first_halvings(GrowthTarget target, const TrainOptions *options, int trained_at) {
  for (int halvings = 0;; halvings++) {
    Model smaller = *target.model;
    smaller.L = growth_side(smaller.L, halvings + 1);
    if (!options->grow || options->steps == 0 || smaller.L < MAX(SMALLEST_SIDE, trained_at + 1) ||
        !target.sampler->type->takes(&smaller))
      return halvings;
  }
}

Sampler *growth_sampler(const Model *model, const SamplerOptions *options, int64_t halvings) {
  Model small = *model;
  SamplerOptions plain = *options;
  small.L = growth_side(lattice_side(&model->lattice), halvings);
  if (halvings > 0)
    plain.symmetry &= SYMMETRY_Z2;
  return sampler_create(&small, &plain);
}

Trainer *growth_start(GrowthTarget target, const TrainOptions *options, TrainState *state,
                      uint64_t seed, const Team *team) {
  return trainer_create(growth_sampler(target.model, target.sampler, state->halvings), options,
                        state, seed, team);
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
