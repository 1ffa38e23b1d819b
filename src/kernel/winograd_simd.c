/* Each pass goes down a strip of two columns, and keeps the transforms of its last three lines. */
#include "kernel/dense.h"
#include "kernel/vector.h"
#include "kernel/winograd.h"

#include <string.h>

enum { POINTS = 4, LINES = 3, MOST_ROWS = POINTS * LINES * LANES_TILE };

typedef struct {
  const LanesRow *field;
  int L, channels;
  LanesRow ring[MOST_ROWS]; /* [line][point][channel] */
} Strip;

ALWAYS_INLINE LanesRow *transformed(Strip *strip, int y, int point) {
  return strip->ring + ((y + LINES) % LINES * POINTS + point) * strip->channels;
}

/* Of the four sites from x - 1 on, in a line from -1 to L. */
ALWAYS_INLINE void transform_line(Strip *strip, int x, int y) {
  const int L = strip->L, count = strip->channels * ROW_VECTORS;
  const Vector *d[POINTS];
  for (int k = 0; k < POINTS; k++)
    d[k] = VECTORS_OF(strip->field +
                      (ptrdiff_t)((y + L) % L * L + (x + k - 1 + L) % L) * strip->channels);
  Vector *t = VECTORS_OF(transformed(strip, y, 0));
  for (int i = 0; i < count; i++) {
    const Vector d0 = d[0][i], d1 = d[1][i], d2 = d[2][i], d3 = d[3][i];
    t[i] = d0 - d2;
    t[count + i] = d1 + d2;
    t[2 * count + i] = d2 - d1;
    t[3 * count + i] = d1 - d3;
  }
}

/* A strip jumps through memory, where the processor does not follow by itself. */
ALWAYS_INLINE void prefetch_site(const LanesRow *field, int L, int channels, int x, int y) {
  const char *start = (const char *)(field + (ptrdiff_t)(y % L * L + (x + L) % L) * channels);
  for (size_t offset = 0; offset < channels * sizeof *field; offset += 64)
    __builtin_prefetch(start + offset, 0, 2);
}

/* Makes the lines y - 1, y and y + 1 current. */
ALWAYS_INLINE void advance(Strip *strip, int x, int y) {
  for (int line = y ? y + 1 : -1; line <= y + 1; line++)
    transform_line(strip, x, line);
}

/* As [point][line][near channel]. The adjoint takes the taps in reverse. */
static void transform_weights(int near, const LanesRow *weights, bool reversed,
                              LanesRow *restrict result) {
  for (int line = 0; line < LINES; line++) {
    const LanesRow *w[3];
    for (int k = 0; k < 3; k++)
      w[k] = weights + (reversed ? TAPS - 1 - 3 * line - k : 3 * line + k) * near;
    for (int n = 0; n < near; n++) {
      LanesRow *g = result + line * near + n;
      EACH_LANE (l) {
        g[0].lane[l] = w[0][n].lane[l];
        g[LINES * near].lane[l] = (w[0][n].lane[l] + w[2][n].lane[l] + w[1][n].lane[l]) / 2;
        g[2 * LINES * near].lane[l] = (w[0][n].lane[l] + w[2][n].lane[l] - w[1][n].lane[l]) / 2;
        g[3 * LINES * near].lane[l] = w[2][n].lane[l];
      }
    }
  }
}

ALWAYS_INLINE void run(const Convolution *conv, bool adjoint, const LanesRow *weights,
                       const LanesRow *source, LanesRow *result) {
  const int L = conv->L, outputs = adjoint ? conv->near : conv->wide, count = outputs * ROW_VECTORS;
  LanesRow g[MOST_ROWS], products[POINTS * LANES_TILE], spare[LANES_TILE];
  Strip strip;
  strip.field = source, strip.L = L, strip.channels = adjoint ? conv->wide : conv->near;
  transform_weights(conv->near, weights, adjoint, g);
  for (int x = 0; x < L; x += 2) {
    for (int y = 0; y < L; y++) {
      advance(&strip, x, y);
      for (int point = 0; point < POINTS; point++) {
        prefetch_site(source, L, strip.channels, x + point - 1, y + 2);
        if (point < 2)
          prefetch_site(result, L, outputs, x + point, y);
        Product terms[LINES];
        for (int line = 0; line < LINES; line++)
          terms[line] = (Product){g[(point * LINES + line) * conv->near].lane,
                                  transformed(&strip, y + line - 1, point)};
        const Products all = {terms, LINES, adjoint ? conv->wide : conv->near,
                              adjoint ? LANES_TILE : 1, adjoint ? 1 : LANES_TILE};
        sum_of_products(outputs, LANES_TILE, all, products + point * outputs, false);
      }
      const Vector *m = VECTORS_OF(products);
      Vector *first = VECTORS_OF(result + (ptrdiff_t)(y * L + x) * outputs),
             *second = x + 1 < L ? first + count : VECTORS_OF(spare);
      for (int i = 0; i < count; i++) {
        first[i] = m[i] + m[count + i] + m[2 * count + i];
        second[i] = m[count + i] - m[2 * count + i] - m[3 * count + i];
      }
    }
  }
}

/* The usual widths get loops of their own, with constant counts. */
ALWAYS_INLINE void run_any(const Convolution *conv, bool adjoint, const LanesRow *weights,
                           const LanesRow *source, LanesRow *result) {
  if (conv->near == 16 && conv->wide == 16)
    run(&(Convolution){conv->L, 16, 16, 0}, adjoint, weights, source, result);
  else if (conv->near == 8 && conv->wide == 8)
    run(&(Convolution){conv->L, 8, 8, 0}, adjoint, weights, source, result);
  else
    run(conv, adjoint, weights, source, result);
}

void SIMD(winograd_convolve)(const Convolution *conv, const LanesRow *weights, const LanesRow *near,
                             LanesRow *wide) {
  run_any(conv, false, weights, near, wide);
}

void SIMD(winograd_convolve_back)(const Convolution *conv, const LanesRow *weights,
                                  const LanesRow *wide, LanesRow *near) {
  run_any(conv, true, weights, wide, near);
}

/* The adjoint of transform_weights; `sums` has the last point with the wrong sign. */
static void add_to_weights(int near, const LanesRow *sums, LanesRow *restrict gradient) {
  for (int line = 0; line < LINES; line++) {
    for (int n = 0; n < near; n++) {
      const LanesRow *g = sums + line * near + n;
      LanesRow *w = gradient + 3 * line * near + n;
      EACH_LANE (l) {
        const float plus = g[LINES * near].lane[l] / 2, minus = g[2 * LINES * near].lane[l] / 2;
        w[0].lane[l] += g[0].lane[l] + plus + minus;
        w[near].lane[l] += plus - minus;
        w[2 * near].lane[l] += plus + minus - g[3 * LINES * near].lane[l];
      }
    }
  }
}

ALWAYS_INLINE void add_gradient(const Convolution *conv, int lanes, const LanesRow *near,
                                const LanesRow *wide, LanesRow *gradient) {
  const int L = conv->L;
  LanesRow sums[MOST_ROWS], by_sample[POINTS][LANES_TILE];
  Strip strip;
  strip.field = near, strip.L = L, strip.channels = conv->near;
  memset(sums, 0, sizeof *sums * POINTS * LINES * conv->near);
  for (int x = 0; x < L; x += 2) {
    for (int y = 0; y < L; y++) {
      const LanesRow *pair = wide + (ptrdiff_t)(y * L + x) * conv->wide;
      advance(&strip, x, y);
      SIMD(transpose)(conv->wide, lanes, pair, by_sample[0]);
      SIMD(transpose)(x + 1 < L ? conv->wide : 0, lanes, pair + conv->wide, by_sample[3]);
      for (int l = 0; l < LANES_TILE; l++) {
        for (int v = 0; v < lanes / VECTOR_LANES; v++) {
          const Vector first = VECTORS_OF(by_sample[0] + l)[v],
                       second = VECTORS_OF(by_sample[3] + l)[v];
          VECTORS_OF(by_sample[1] + l)[v] = first + second;
          VECTORS_OF(by_sample[2] + l)[v] = first - second;
        }
      }
      for (int k = 0; k < POINTS * LINES; k++) {
        if (k % LINES == 0)
          prefetch_site(near, L, conv->near, x + k / LINES - 1, y + 2);
        else if (k < LINES)
          prefetch_site(wide, L, conv->wide, x + k - 1, y + 1);
        const Strided inputs = {transformed(&strip, y + k % LINES - 1, k / LINES)->lane, LANES_TILE,
                                1};
        product(conv->near, lanes, LANES_TILE, inputs, by_sample[k / LINES], sums + k * conv->near,
                true);
      }
    }
  }
  add_to_weights(conv->near, sums, gradient);
}

void SIMD(winograd_gradient)(const Convolution *conv, const LanesRow *near, const LanesRow *wide,
                             LanesRow *gradient) {
  if (conv->near == 16 && conv->wide == 16)
    add_gradient(&(Convolution){conv->L, 16, 16, 0}, LANES_TILE / 2, near, wide, gradient);
  else if (conv->wide <= LANES_TILE / 2)
    add_gradient(conv, LANES_TILE / 2, near, wide, gradient);
  else
    add_gradient(conv, LANES_TILE, near, wide, gradient);
}
