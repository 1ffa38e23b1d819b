/* Training through smaller lattices: each stage has about half the side of the next. */
#ifndef LANES_TRAIN_GROWTH_H
#define LANES_TRAIN_GROWTH_H

#include "lanes/sampler.h"
#include "train/options.h"

#include <stdint.h>

/* Where training starts, given the side that its weights were trained at; 0 for new weights. */
int growth_first_halvings(const TrainOptions *options, int L, int trained_at);
int growth_side(int L, int64_t halvings);
/* Small stages leave out the averages over the lattice's symmetries. */
LanesSampler *growth_sampler(const LanesModel *model, const LanesSamplerOptions *options,
                             int64_t halvings);

#endif
