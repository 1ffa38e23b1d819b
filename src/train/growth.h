/* Training through smaller lattices. */
#ifndef LANES_TRAIN_GROWTH_H
#define LANES_TRAIN_GROWTH_H

#include "sampler/sampler.h"
#include "train/options.h"
#include "train/trainer.h"

#include <stdint.h>

/* What stays the same through the stages. */
typedef struct {
  const Model *model; /* on the lattice where growth ends */

  const SamplerOptions *sampler;
  const Survey *survey; /* of the job's model; only a trainer needs it */
  int sampled_sites;    /* those of the job, which may be more than the model's */
} GrowthTarget;

/* Where training starts, given how many sites its weights were trained on; 0 for new weights. */
int growth_first_halvings(GrowthTarget target, const TrainOptions *options, int trained_sites);

/* Small stages leave out the averages over the lattice's symmetries. */
Sampler *growth_sampler(const Model *model, const SamplerOptions *options, int64_t halvings);

/* Collective. A trainer for the stage that `state` is in; release it with
 * trainer_destroy_with_sampler. */
Trainer *growth_start(GrowthTarget target, const TrainOptions *options, TrainState *state,
                      uint64_t seed, const Team *team);

/* Collective, after trainer_evaluate. Takes a step, or moves the weights on to the next stage's
 * lattice. */
void growth_advance(GrowthTarget target, Trainer **trainer);

#endif
