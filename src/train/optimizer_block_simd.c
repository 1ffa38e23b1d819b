#include "train/optimizer_block.h"

#include "base/base.h"
#include "kernel/dense.h"
#include "kernel/vector.h"

#include <math.h>

/* Averages that decay for long would become denormal, which is slow. */
ALWAYS_INLINE float flushed(float x) {
  return fabsf(x) < 1e-25F ? 0 : x;
}

static void adam_direction(const BlockState *state, AdamStep step, LanesRow *gradient) {
  for (int i = 0; i < state->rows; i++) {
    float *g = gradient[i].lane, *mean = state->mean[i].lane, *square = state->square[i].lane;
    EACH_LANE (l) {
      mean[l] = flushed(mean[l] + step.mean_gain * (g[l] - mean[l]));
      square[l] += step.square_gain * (g[l] * g[l] + 1e-16F - square[l]);
      g[l] = mean[l] / sqrtf(square[l]);
    }
  }
}

static void soap_direction(const BlockState *state, AdamStep step, LanesRow *gradient) {
  const int rows = state->rows;
  LanesRow half_way[BLOCK_HEIGHT], inverse[LANES_TILE];
  if (rows < 1)
    __builtin_unreachable();
  product(rows, LANES_TILE, rows, (Strided){state->left_basis, 1, BLOCK_HEIGHT}, gradient, half_way,
          false);
  SIMD(multiply)(rows, LANES_TILE, half_way, state->right_basis, gradient, false);
  adam_direction(state, step, gradient);
  SIMD(transpose)(LANES_TILE, LANES_TILE, state->right_basis, inverse);
  SIMD(multiply)(rows, LANES_TILE, gradient, inverse, half_way, false);
  product(rows, LANES_TILE, rows, (Strided){state->left_basis, BLOCK_HEIGHT, 1}, half_way, gradient,
          false);
}

void SIMD(block_update)(const BlockState *state, const AdamStep *step, LanesRow *gradient,
                        const LanesRow *scales, LanesRow *weights) {
  if (state->left_basis)
    soap_direction(state, *step, gradient);
  else
    adam_direction(state, *step, gradient);
  const float rate = step->rate;
  for (int i = 0; i < state->rows; i++) {
    EACH_LANE (l)
      weights[i].lane[l] += rate * scales[i].lane[l] * gradient[i].lane[l];
  }
}

static void blend(float *average, const LanesRow *latest, float gain) {
  EACH_LANE (l)
    average[l] = flushed(average[l] + gain * (latest->lane[l] - average[l]));
}

void SIMD(block_observe)(const BlockState *state, float gain, const LanesRow *gradient) {
  const int rows = state->rows;
  LanesRow right[LANES_TILE];
  SIMD(multiply_transposed)(LANES_TILE, rows, gradient, 0, gradient, right, false);
  for (int i = 0; i < LANES_TILE; i++)
    blend(state->right_covariance[i].lane, &right[i], gain);
  for (int first = 0; first < rows; first += LANES_TILE) {
    LanesRow left[BLOCK_HEIGHT] = {0};
    SIMD(add_outer)(rows, MIN(rows - first, LANES_TILE), gradient, gradient + first, left);
    for (ptrdiff_t i = 0; i < rows; i++)
      blend(state->left_covariance + i * BLOCK_HEIGHT + first, &left[i], gain);
  }
}
