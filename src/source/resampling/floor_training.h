/* A net from a smaller lattice starves floors that have long waves, which gives their weights a
 * heavy tail. With the first outlook standing for all the rest, a copy of the net can learn the
 * floor alone, at the full size and for little. Functions are collective. */
#ifndef LANES_SOURCE_RESAMPLING_FLOOR_TRAINING_H
#define LANES_SOURCE_RESAMPLING_FLOOR_TRAINING_H

#include "source/resampling/cohort.h"

typedef struct FloorTraining FloorTraining;

/* Takes up whatever an earlier start has saved. The plan must have several floors. */
FloorTraining *floor_training_create(Resampler *resampler, const TrainOptions *options,
                                     const Team *team);
void floor_training_destroy(FloorTraining *self);

/* Takes a step. Returns true after the last, which sets the resampler's floor_weights. */
bool floor_training_advance(FloorTraining *self);
bool floor_training_save(FloorTraining *self, const Claim *claim, LanesError *error);

#endif
