/* Adam, and SOAP (arXiv:2409.11321): Adam in the eigenbases of the gradient's row and column
 * covariances. Weights are cut into blocks, which ranks and threads update independently. */
#ifndef LANES_TRAIN_OPTIMIZER_H
#define LANES_TRAIN_OPTIMIZER_H

#include "parallel/team.h"
#include "sampler/sampler.h"
#include "train/exact_sum.h"
#include "train/options.h"

typedef struct {
  size_t weights, state; /* first rows */
  int rows;
  bool rotated; /* SOAP; otherwise Adam */
} OptimizerBlock;

typedef struct {
  const Team *team;
  OptimizerKind kind;
  OptimizerBlock *blocks;
  size_t *block_bounds, *weight_bounds, *state_bounds; /* what each rank owns */
  LanesRow *state; /* only this rank's share is current, except after optimizer_collect */
  size_t state_rows;
} Optimizer;

size_t optimizer_state_rows(const Sampler *sampler, OptimizerKind kind);
void optimizer_create(Optimizer *optimizer, const Sampler *sampler, OptimizerKind kind,
                      const Team *team);
void optimizer_destroy(Optimizer *optimizer);

typedef struct {
  int64_t number; /* from 1 */
  double rate;
  double gradient_factor;
} OptimizerStep;

/* Collective. Moves every rank's weights up the gradient, whose share this rank must hold. */
void optimizer_step(Optimizer *optimizer, const OptimizerStep *step, const ExactSum *gradient,
                    const LanesRow *scales, LanesRow *weights);
/* Collective. Makes the whole state current on every rank. */
void optimizer_collect(Optimizer *optimizer);

#endif
