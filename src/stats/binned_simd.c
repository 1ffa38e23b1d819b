#include "base/base.h"
#include "kernel/vector.h"
#include "stats/binned.h"

/* `width` components of one sample; it is a constant. */
ALWAYS_INLINE void add_row(Components part, bool of_floats, ptrdiff_t at, int width, double factor,
                           Quad *total) {
  FloatQuad floats = {0};
  Quad doubles = {0};
  UNROLL for (int i = 0; i < width; i++) {
    if (of_floats)
      floats[i] = part.floats[at + i];
    else
      doubles[i] = part.doubles[at + i];
  }
#ifdef __AVX2__ /* GCC would convert them one or two at a time */
  *total += factor * (of_floats ? _mm256_cvtps_pd(floats) : doubles);
#else
  *total += factor * (of_floats ? (Quad){floats[0], floats[1], floats[2], floats[3]} : doubles);
#endif
}

/* `width` components, a constant up to two quads, from component `first` on. Two samples are in
 * flight at once. */
ALWAYS_INLINE void add_columns(Components part, bool of_floats, int first, int width,
                               const int32_t *rows, const double *factors, int count,
                               double *sums) {
  Quad totals[2][2] = {0};
  _Pragma("GCC unroll 1") for (int start = 0; start < count; start += 2) {
    UNROLL for (int j = 0; j < 2; j++) {
      if (j > 0 && start + j == count)
        break;
      const ptrdiff_t at = (ptrdiff_t)rows[start + j] * part.width + first;
      add_row(part, of_floats, at, MIN(width, QUAD), factors[start + j], &totals[j][0]);
      if (width > QUAD)
        add_row(part, of_floats, at + QUAD, width - QUAD, factors[start + j], &totals[j][1]);
    }
  }
  UNROLL for (int i = 0; i < width; i++) {
    sums[first + i] += totals[0][i / QUAD][i % QUAD] + totals[1][i / QUAD][i % QUAD];
  }
}

ALWAYS_INLINE void add_all(Components part, bool of_floats, const int32_t *rows,
                           const double *factors, int count, double *sums) {
  for (int first = 0; first < part.width; first += 2 * QUAD) {
    UNROLL for (int width = 1; width <= 2 * QUAD; width++) {
      if (width == MIN(part.width - first, 2 * QUAD))
        add_columns(part, of_floats, first, width, rows, factors, count, sums);
    }
  }
}

void SIMD(add_components)(const Components *part, const int32_t *rows, const double *factors,
                          int count, double *sums) {
  if (part->floats)
    add_all(*part, true, rows, factors, count, sums);
  else
    add_all(*part, false, rows, factors, count, sums);
}
