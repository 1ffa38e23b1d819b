#include "support.h"

#include "kernel/eigen.h"

#include <float.h>

enum { N = EIGEN_MOST };

/* The vectors must be orthonormal, and make the matrix diagonal to the precision of a float. */
static void assert_solved(int n, float matrix[N][N]) {
  float vectors[N][N];
  assert_true(SIMD(eigenvectors)(n, N, matrix[0], vectors[0]));
  double size = 0;
  for (int i = 0; i < n * n; i++)
    size = hypot(size, matrix[i / n][i % n]);
  for (int a = 0; a < n; a++) {
    double image[N] = {0};
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        image[i] += (double)matrix[i][j] * vectors[a][j];
    for (int b = 0; b <= a; b++) {
      double overlap = 0, element = 0;
      for (int i = 0; i < n; i++) {
        overlap += (double)vectors[a][i] * vectors[b][i];
        element += image[i] * vectors[b][i];
      }
      assert_near(overlap, a == b, 2 * FLT_EPSILON);
      assert_near(b < a ? element : 0, 0, 4 * FLT_EPSILON * size);
    }
  }
}

/* As in training: of any rank and scale, with sizes far apart and components that are always 0. */
static void covariances_become_diagonal(void **state) {
  (void)state;
  for (int trial = 0; trial < 3 * N; trial++) {
    const int n = 1 + trial % N, spread = 4 * (trial / N), scale = integer_in(-12, 12);
    float matrix[N][N] = {0}, sizes[N], g[N];
    for (int i = 0; i < n; i++)
      sizes[i] = uniform() < 0.1 ? 0 : (float)pow(10, scale - spread * uniform());
    for (int rank = integer_in(0, 2 * n); rank > 0; rank--) {
      for (int i = 0; i < n; i++)
        g[i] = sizes[i] * (float)gaussian();
      for (int i = 0; i < n * n; i++)
        matrix[i / n][i % n] += g[i / n] * g[i % n];
    }
    assert_solved(n, matrix);
  }
}

/* Zero, the unit matrix, all ones, a chain with no diagonal, and Wilkinson's nearly equal pairs. */
static void equal_eigenvalues_do_no_harm(void **state) {
  (void)state;
  for (int n = 2; n <= N; n += 31) {
    float matrices[5][N][N] = {0};
    for (int i = 0; i < n; i++) {
      for (int j = 0; j < n; j++) {
        matrices[1][i][j] = (float)(i == j);
        matrices[2][i][j] = 1;
        matrices[3][i][j] = matrices[4][i][j] = (float)(abs(i - j) == 1);
      }
      matrices[4][i][i] = (float)abs(2 * i + 1 - n) / 2;
    }
    for (size_t k = 0; k < COUNT_OF(matrices); k++)
      assert_solved(n, matrices[k]);
  }
}

static void what_is_not_finite_is_refused(void **state) {
  (void)state;
  float vectors[4];
  assert_false(SIMD(eigenvectors)(2, 2, (float[]){1, NAN, NAN, 1}, vectors));
  assert_false(SIMD(eigenvectors)(2, 2, (float[]){INFINITY, 0, 0, 1}, vectors));
}

int main(void) {
  start_tests();
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(covariances_become_diagonal),
      cmocka_unit_test(equal_eigenvalues_do_no_harm),
      cmocka_unit_test(what_is_not_finite_is_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
