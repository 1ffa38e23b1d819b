/* SOAP's change of basis. */
#include "train/optimizer_block.h"

#include "kernel/dense.h"
#include "kernel/eigen.h"
#include "kernel/vector.h"

#include <string.h>

_Static_assert((int)BLOCK_HEIGHT <= (int)EIGEN_MOST, "a block's covariance must fit the solver");

typedef struct {
  float at[BLOCK_HEIGHT * BLOCK_HEIGHT];
} Square;

static void transpose_square(int n, int stride, const float *from, float *to) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      to[i * stride + j] = from[j * stride + i];
}

/* Replaces `basis`, and sets change = new^T old. If there are no eigenvectors, the old basis stays.
 */
static void refresh(int n, int stride, const float *covariance, float *basis, Square *change) {
  Square vectors; /* one in each line */
  if (!SIMD(eigenvectors)(n, stride, covariance, vectors.at))
    transpose_square(n, stride, basis, vectors.at);
  *change = (Square){0};
  for (int first = 0; first < n; first += LANES_TILE) {
    LanesRow old[BLOCK_HEIGHT], part[BLOCK_HEIGHT];
    for (int i = 0; i < n; i++)
      memcpy(&old[i], basis + i * stride + first, sizeof *old);
    product(n, LANES_TILE, n, (Strided){vectors.at, stride, 1}, old, part, false);
    for (int i = 0; i < n; i++)
      memcpy(change->at + i * BLOCK_HEIGHT + first, &part[i], sizeof *part);
  }
  transpose_square(n, stride, vectors.at, basis);
}

/* moment = left moment right^T */
static void carry_over(int rows, const Square *left, const Square *right, LanesRow *moment) {
  LanesRow half_way[BLOCK_HEIGHT], transposed[LANES_TILE];
  for (int i = 0; i < LANES_TILE; i++)
    for (int l = 0; l < LANES_TILE; l++)
      transposed[i].lane[l] = right->at[l * BLOCK_HEIGHT + i];
  product(rows, LANES_TILE, rows, (Strided){left->at, BLOCK_HEIGHT, 1}, moment, half_way, false);
  SIMD(multiply)(rows, LANES_TILE, half_way, transposed, moment, false);
}

void SIMD(block_refresh_bases)(const BlockState *state) {
  Square left, right;
  refresh(state->rows, BLOCK_HEIGHT, state->left_covariance, state->left_basis, &left);
  refresh(LANES_TILE, LANES_TILE, (float *)state->right_covariance, (float *)state->right_basis,
          &right);
  carry_over(state->rows, &left, &right, state->mean);
  /* Variances of uncorrelated components mix with the squares of the coefficients. */
  for (int i = 0; i < BLOCK_HEIGHT * BLOCK_HEIGHT; i++) {
    left.at[i] *= left.at[i];
    right.at[i] *= right.at[i];
  }
  carry_over(state->rows, &left, &right, state->square);
}
