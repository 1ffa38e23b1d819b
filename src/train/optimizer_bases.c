/* SOAP's change of basis. Every buffer is aligned, because BLAS rounds differently otherwise. */
#include "train/optimizer_block.h"

#include <cblas.h>
#include <lapacke.h>
#include <string.h>

typedef struct {
  _Alignas(64) float at[BLOCK_HEIGHT * BLOCK_HEIGHT];
} Square;

/* Replaces `basis`, and sets change = new^T old. If LAPACK fails, the old basis stays. */
static void refresh(int n, int stride, const float *covariance, float *basis, Square *change) {
  enum { FLOATS = 1 + 6 * BLOCK_HEIGHT + 2 * BLOCK_HEIGHT * BLOCK_HEIGHT };
  enum { INTEGERS = 3 + 5 * BLOCK_HEIGHT };
  _Alignas(64) float values[BLOCK_HEIGHT], floats[FLOATS];
  lapack_int integers[INTEGERS];
  Square vectors; /* one in each line */
  memcpy(vectors.at, covariance, sizeof(float) * n * stride);
  if (LAPACKE_ssyevd_work(LAPACK_COL_MAJOR, 'V', 'L', n, vectors.at, stride, values, floats, FLOATS,
                          integers, INTEGERS) != 0)
    cblas_somatcopy(CblasRowMajor, CblasTrans, n, n, 1, basis, stride, vectors.at, stride);
  *change = (Square){0};
  cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, vectors.at, stride, basis,
              stride, 0, change->at, BLOCK_HEIGHT);
  cblas_somatcopy(CblasRowMajor, CblasTrans, n, n, 1, vectors.at, stride, basis, stride);
}

/* moment = left moment right^T */
static void carry_over(int rows, const Square *left, const Square *right, LanesRow *moment) {
  Square half_way;
  cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, rows, LANES_TILE, rows, 1, left->at,
              BLOCK_HEIGHT, (float *)moment, LANES_TILE, 0, half_way.at, LANES_TILE);
  cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, rows, LANES_TILE, LANES_TILE, 1, half_way.at,
              LANES_TILE, right->at, BLOCK_HEIGHT, 0, (float *)moment, LANES_TILE);
}

void block_refresh_bases(const BlockState *state) {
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
