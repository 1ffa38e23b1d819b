#include "kernel/elementary.h"
#include "kernel/random.h"
#include "stats/sums.h"

/* To a relative 1e-14. */
ALWAYS_INLINE double exp_within_range(double x) {
  const double shifter = 0x1.8p52; /* adding it leaves the nearest integer in the low bits */
  union {
    double value;
    uint64_t bits;
  } whole = {x * M_LOG2E + shifter};
  const double rest = x - (whole.value - shifter) * M_LN2;
  double series = 1 / 39916800.0, factorial = 39916800;
  _Pragma("GCC unroll 11") for (int n = 11; n > 0; n--) {
    series = series * rest + 1 / (factorial /= n);
  }
  whole.bits = (whole.bits + 1023) << 52;
  return series * whole.value;
}

void SIMD(exponentiate_weights)(const double *log_w, double shift, int64_t count,
                                double *restrict w) {
#pragma omp simd
  for (int64_t i = 0; i < count; i++) {
    const double x = log_w[i] - shift;
    w[i] = exp_within_range(x < -700 ? -700 : x > 300 ? 300 : x);
  }
}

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

void SIMD(add_moment_products)(const MomentBasis *basis, const Moments *first, const double *energy,
                               const double *magnetization, int64_t count, Moments *products) {
  enum { PIECE = 512 };
  for (int64_t start = 0; start < count; start += PIECE) {
    const int length = (int)(count - start < PIECE ? count - start : PIECE);
    double differences[MOMENT_COUNT][PIECE];
    for (int i = 0; i < length; i++) {
      const Moments moments = moments_of(basis, energy[start + i], magnetization[start + i]);
      for (int k = 0; k < MOMENT_COUNT; k++)
        differences[k][i] = moments.of[k] - first->of[k];
    }
    for (int j = 0; j < MOMENT_COUNT; j++) {
      double a = 0, b = 0, c = 0; /* cyclically, these cover every pair */
      const double *own = differences[j], *next = differences[(j + 1) % MOMENT_COUNT],
                   *after = differences[(j + 2) % MOMENT_COUNT];
#pragma omp simd reduction(+ : a, b, c)
      for (int i = 0; i < length; i++) {
        a += own[i] * own[i];
        b += own[i] * next[i];
        c += own[i] * after[i];
      }
      products[j].of[j] += a;
      products[j].of[(j + 1) % MOMENT_COUNT] += 2 * b;
      products[j].of[(j + 2) % MOMENT_COUNT] += 2 * c;
    }
  }
}

void SIMD(exponential_numbers)(const LanesStream *stream, float *restrict values) {
  RandomBlock random;
  SIMD(random_block)(stream, 0, &random);
#pragma omp simd
  for (int i = 0; i < RANDOM_WORDS; i++)
    values[i] = -log_of(((float)(int32_t)(random.flat[i] >> 1) + 0.5F) * 0x1p-31F);
}
