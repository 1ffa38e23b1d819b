/* The arithmetic on one of the optimiser's blocks. */
#ifndef LANES_TRAIN_OPTIMIZER_BLOCK_H
#define LANES_TRAIN_OPTIMIZER_BLOCK_H

#include "kernel/simd.h"

enum { BLOCK_HEIGHT = 64 };

/* The views into a block's state. The four square matrices exist only under SOAP; the left ones
 * have BLOCK_HEIGHT floats to a line. A basis holds one eigenvector in each column. */
typedef struct {
  int rows;
  LanesRow *mean, *square; /* of the gradient; under SOAP, in the eigenbases */
  LanesRow *right_basis, *right_covariance;
  float *left_basis, *left_covariance;
} BlockState;

typedef struct {
  float mean_gain, square_gain; /* 1 - beta_1 and 1 - beta_2, with the start-up bias removed */
  float rate;
} AdamStep;

/* Turns `gradient` into the direction to move in, then adds rate * scales * that to `weights`. */
SIMD_DECLARE(void, block_update,
             (const BlockState *state, const AdamStep *step, LanesRow *gradient,
              const LanesRow *scales, LanesRow *weights));

/* Moves the covariances a fraction `gain` towards those of `gradient`. */
SIMD_DECLARE(void, block_observe, (const BlockState *state, float gain, const LanesRow *gradient));

/* Replaces the bases by the covariances' eigenvectors, and carries the moments over. */
SIMD_DECLARE(void, block_refresh_bases, (const BlockState *state));

#endif
