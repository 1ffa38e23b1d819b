#include "base/base.h"
#include "estimate/moments.h"
#include "kernel/vector.h"

double SIMD(add_weighted_moments)(const MomentBasis *basis, const double *factors,
                                  const double *energy, const double *magnetization, int64_t count,
                                  Moments *sums) {
  double total = 0, e = 0, e2 = 0, m = 0, m2 = 0, m4 = 0;
#pragma omp simd reduction(+ : total, e, e2, m, m2, m4)
  for (int64_t i = 0; i < count; i++) {
    const double shifted = energy[i] - basis->origin, square = magnetization[i] * magnetization[i];
    total += factors[i];
    e += factors[i] * shifted;
    e2 += factors[i] * shifted * shifted;
    m += factors[i] * fabs(magnetization[i]);
    m2 += factors[i] * square;
    m4 += factors[i] * square * square;
  }
  moments_add(sums, 1, &(Moments){{e, e2, m, m2, m4}});
  return total;
}

void SIMD(apply_control)(const double *g, int64_t count, double *restrict w, double *sum,
                         double *squares) {
  double g1 = 0, g2 = 0;
#pragma omp simd reduction(+ : g1, g2)
  for (int64_t i = 0; i < count; i++) {
    g1 += g[i];
    g2 += g[i] * g[i];
    w[i] *= g[i];
  }
  *sum = g1;
  *squares = g2;
}

/* In factors, so that a sample which equals the first gives exact zeros. */
ALWAYS_INLINE Moments differences_from(Moments first, double origin, double energy,
                                       double magnetization) {
  const double e = energy - origin, m = fabs(magnetization), de = e - first.of[MOMENT_E],
               dm = m - first.of[MOMENT_M];
  const double dm2 = dm * (m + first.of[MOMENT_M]);
  return (Moments){
      {de, de * (e + first.of[MOMENT_E]), dm, dm2, dm2 * (m * m + first.of[MOMENT_M2])}};
}

void SIMD(find_differences)(const MomentBasis *basis, const Moments *first, const double *energy,
                            const double *magnetization, int count, Differences *restrict result) {
  for (int i = 0; i < count; i++) {
    const Moments differences =
        differences_from(*first, basis->origin, energy[i], magnetization[i]);
    for (int k = 0; k < MOMENT_COUNT; k++)
      result->of[k][i] = differences.of[k];
  }
  for (int k = 0; k < MOMENT_COUNT; k++)
    for (int i = count; i % DOUBLE_LANES; i++)
      result->of[k][i] = 0;
}

void SIMD(add_differences)(const Differences *differences, int first, int end, int step,
                           Moments *sums) {
  Doubles wide[MOMENT_COUNT] = {0};
  Moments narrow = {0};
  for (; step == 1 && first + DOUBLE_LANES <= end; first += DOUBLE_LANES) {
    UNROLL for (int k = 0; k < MOMENT_COUNT; k++) {
      wide[k] += *(const Doubles *)&differences->of[k][first];
    }
  }
  UNROLL for (int k = 0; k < MOMENT_COUNT; k++) {
    for (int l = 0; l < DOUBLE_LANES; l++)
      narrow.of[k] += wide[k][l];
  }
  for (; first < end; first += step) {
    UNROLL for (int k = 0; k < MOMENT_COUNT; k++) {
      narrow.of[k] += differences->of[k][first];
    }
  }
  moments_add(sums, 1, &narrow);
}

void SIMD(add_products)(const Differences *differences, int count, Moments *products) {
  Doubles sums[MOMENT_COUNT][MOMENT_COUNT] = {0};
  for (int i = 0; i < count; i += DOUBLE_LANES) {
    UNROLL for (int j = 0; j < MOMENT_COUNT; j++) {
      UNROLL for (int k = j; k < MIN(j + 2, MOMENT_COUNT); k++) {
        sums[j][k] +=
            *(const Doubles *)&differences->of[j][i] * *(const Doubles *)&differences->of[k][i];
      }
    }
  }
  UNROLL for (int j = 0; j < MOMENT_COUNT; j++) {
    UNROLL for (int k = j; k < MIN(j + 2, MOMENT_COUNT); k++) {
      for (int l = 0; l < DOUBLE_LANES; l++)
        products[j].of[k] += (j == k ? 1 : 2) * sums[j][k][l];
    }
  }
}
