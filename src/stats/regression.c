#include "stats/regression.h"

#include "base/base.h"

#include <math.h>

/* Added to the unit diagonal. It keeps the slopes of dependent features small. */
static const double RIDGE = 1e-6;
/* A feature that varies by less than this share of its size holds only the rounding of floats. */
static const double ROUNDING = 1e-6;

static double dot(const double *a, const double *b, int count) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int i = 0; i < count; i++)
    sum += a[i] * b[i];
  return sum;
}

/* To a mean of 0 and a length of 1. Returns the factor, which is 0 if they do not vary. */
static double standardize(double *values, int count) {
  double mean = 0;
  for (int i = 0; i < count; i++)
    mean += values[i] / count;
  for (int i = 0; i < count; i++)
    values[i] -= mean;
  const double length = sqrt(dot(values, values, count)),
               factor = length > ROUNDING * (1 + fabs(mean)) * sqrt(count) ? 1 / length : 0;
  for (int i = 0; i < count; i++)
    values[i] *= factor;
  return factor;
}

/* By Cholesky's method, from the lower triangle of `matrix`. Both are replaced. */
static void solve(double *matrix, ptrdiff_t size, double *right) {
  for (int i = 0; i < size; i++) {
    double *line = matrix + i * size;
    for (int j = 0; j < i; j++)
      line[j] = (line[j] - dot(line, matrix + j * size, j)) / matrix[j * size + j];
    line[i] = sqrt(line[i] - dot(line, line, i));
    right[i] = (right[i] - dot(line, right, i)) / line[i];
  }
  for (ptrdiff_t i = size - 1; i >= 0; i--) {
    right[i] /= matrix[i * size + i];
    for (int j = 0; j < i; j++)
      right[j] -= matrix[i * size + j] * right[i];
  }
}

int regression_fit(double *features, int feature_count, const double *y, int count, int threads,
                   double *slopes) {
  const ptrdiff_t size = feature_count;
  double *matrix = NEW(double, size *size + size + count), *factors = matrix + size * size,
         *centred = factors + size;
  int varying = 0;
  for (ptrdiff_t j = 0; j < size; j++) {
    factors[j] = standardize(features + j * count, count);
    varying += factors[j] > 0;
  }
  for (int i = 0; i < count; i++)
    centred[i] = y[i] - y[0];
#pragma omp parallel for schedule(dynamic) num_threads(threads)
  for (ptrdiff_t j = 0; j < size; j++) {
    for (ptrdiff_t k = 0; k <= j; k++)
      matrix[j * size + k] = dot(features + j * count, features + k * count, count);
    matrix[j * size + j] += RIDGE;
    slopes[j] = dot(features + j * count, centred, count);
  }
  solve(matrix, size, slopes);
  for (int j = 0; j < size; j++)
    slopes[j] *= factors[j];
  free(matrix);
  return varying;
}
