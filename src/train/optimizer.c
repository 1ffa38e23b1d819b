#include "train/optimizer.h"

#include "base/base.h"
#include "train/optimizer_block.h"

#include <math.h>

/* Covariances and eigenvectors cost more than a step, so after the start they are renewed rarely.
 */
enum { OBSERVE_EVERY = 4, REFRESH_EVERY = 256 };
enum { LEFT_ROWS = BLOCK_HEIGHT / LANES_TILE }; /* in one line of a left matrix */

static size_t block_state_rows(const OptimizerBlock *block) {
  const size_t rows = block->rows;
  return 2 * (rows + (block->rotated ? LANES_TILE + rows * LEFT_ROWS : 0));
}

/* Cuts the matrices into blocks; lists them unless `blocks` is NULL. Returns a last, empty block
 * that starts where the others end. */
static OptimizerBlock cut_blocks(const Sampler *sampler, OptimizerKind kind, OptimizerBlock *blocks,
                                 size_t *count) {
  OptimizerBlock block = {0};
  *count = 0;
  for (size_t m = 0; m < sampler->matrix_count; m++) {
    size_t left = sampler->matrices[m].rows;
    for (size_t pieces = CEIL_DIV(left, BLOCK_HEIGHT); pieces > 0; pieces--) {
      block.rows = (int)(left / pieces);
      block.rotated = kind == OPTIMIZER_SOAP && block.rows > 1;
      if (blocks)
        blocks[*count] = block;
      ++*count;
      left -= block.rows;
      block.weights += block.rows;
      block.state += block_state_rows(&block);
    }
  }
  return (OptimizerBlock){.weights = block.weights, .state = block.state};
}

size_t optimizer_state_rows(const Sampler *sampler, OptimizerKind kind) {
  size_t count = 0;
  return cut_blocks(sampler, kind, NULL, &count).state;
}

static BlockState state_of(const Optimizer *optimizer, const OptimizerBlock *block) {
  BlockState state = {.rows = block->rows, .mean = optimizer->state + block->state};
  state.square = state.mean + block->rows;
  if (block->rotated) {
    state.right_basis = state.square + block->rows;
    state.right_covariance = state.right_basis + LANES_TILE;
    state.left_basis = (float *)(state.right_covariance + LANES_TILE);
    state.left_covariance = state.left_basis + (ptrdiff_t)block->rows * BLOCK_HEIGHT;
  }
  return state;
}

static void start_bases(const BlockState *state) {
  for (int i = 0; i < LANES_TILE; i++)
    state->right_basis[i].lane[i] = 1;
  for (int i = 0; i < state->rows; i++)
    state->left_basis[i * BLOCK_HEIGHT + i] = 1;
}

void optimizer_create(Optimizer *optimizer, const Sampler *sampler, OptimizerKind kind,
                      const Team *team) {
  size_t count = 0;
  const OptimizerBlock end = cut_blocks(sampler, kind, NULL, &count);
  *optimizer = (Optimizer){
      .team = team,
      .kind = kind,
      .blocks = NEW(OptimizerBlock, count + 1),
      .block_bounds = NEW(size_t, team->ranks + 1),
      .weight_bounds = NEW(size_t, team->ranks + 1),
      .state_bounds = NEW(size_t, team->ranks + 1),
      .state = NEW(LanesRow, end.state),
      .state_rows = end.state,
  };
  cut_blocks(sampler, kind, optimizer->blocks, &count);
  optimizer->blocks[count] = end;
  size_t b = 0;
  for (int r = 0; r <= team->ranks; r++) {
    while (optimizer->blocks[b].state < (size_t)team_share(team, r, (int64_t)end.state))
      b++;
    optimizer->block_bounds[r] = b;
    optimizer->weight_bounds[r] = optimizer->blocks[b].weights;
    optimizer->state_bounds[r] = optimizer->blocks[b].state;
  }
  for (b = 0; b < count; b++) {
    const BlockState state = state_of(optimizer, &optimizer->blocks[b]);
    if (state.left_basis)
      start_bases(&state);
  }
}

void optimizer_destroy(Optimizer *optimizer) {
  free(optimizer->blocks);
  free(optimizer->block_bounds);
  free(optimizer->weight_bounds);
  free(optimizer->state_bounds);
  free(optimizer->state);
}

/* The gain that keeps an exponential average unbiased from its first term on. */
static float gain(double decay, int64_t number) {
  return (float)((1 - decay) / (1 - pow(decay, (double)number)));
}

static bool is_zero(const LanesRow *rows, int count) {
  for (int i = 0; i < count * LANES_TILE; i++)
    if (rows[i / LANES_TILE].lane[i % LANES_TILE] != 0)
      return false;
  return true;
}

void optimizer_step(Optimizer *optimizer, const OptimizerStep *step, const ExactSum *gradient,
                    const LanesRow *scales, LanesRow *weights) {
  const Team *team = optimizer->team;
  const int64_t n = step->number;
  const double square_decay = optimizer->kind == OPTIMIZER_SOAP ? 0.99 : 0.999;
  const AdamStep adam = {gain(0.9, n), gain(square_decay, n), (float)step->rate};
  const bool refresh = n % REFRESH_EVERY == 0 || n == 4 || n == 16 || n == 64;
  const bool observe = n % OBSERVE_EVERY == 0 || n < 16;
#pragma omp parallel for schedule(guided) num_threads(team->threads)
  for (size_t b = optimizer->block_bounds[team->rank]; b < optimizer->block_bounds[team->rank + 1];
       b++) {
    const OptimizerBlock *block = &optimizer->blocks[b];
    const BlockState state = state_of(optimizer, block);
    LanesRow g[BLOCK_HEIGHT];
    SIMD(exact_sum_read)(gradient, block->weights, block->rows, step->gradient_factor, scales, g);
    if (is_zero(g, block->rows) && is_zero(state.mean, block->rows))
      continue; /* a small lattice leaves many blocks unused */
    if (block->rotated && observe)
      SIMD(block_observe)(&state, 0.02F, g);
    if (block->rotated && refresh)
      SIMD(block_refresh_bases)(&state);
    SIMD(block_update)(&state, &adam, g, scales + block->weights, weights + block->weights);
  }
  team_exchange_shares(team, weights, optimizer->weight_bounds);
}

void optimizer_collect(Optimizer *optimizer) {
  team_exchange_shares(optimizer->team, optimizer->state, optimizer->state_bounds);
}
