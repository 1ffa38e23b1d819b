#include "base/base.h"
#include "kernel/convolution.h"
#include "kernel/dense.h"
#include "kernel/vector.h"

/* Of a coordinate that is at most one step outside. */
ALWAYS_INLINE int wrapped(int L, int coordinate) {
  return coordinate < 0 ? L - 1 : coordinate == L ? 0 : coordinate;
}

/* The first row of the near field at (x, y), or -1 if it does not live there. */
ALWAYS_INLINE ptrdiff_t near_row(const Convolution *conv, int x, int y) {
  x = wrapped(conv->L, x), y = wrapped(conv->L, y);
  const ptrdiff_t site = y * conv->L + x;

  return ((x + y) & 1) == conv->parity ? (site >> 1) * conv->near : -1;
}

void SIMD(convolve)(const Convolution *conv, const LanesRow *weights, const LanesRow *near,
                    LanesRow *wide, bool add) {
  for (int y = 0; y < conv->L; y++) {
    for (int x = 0; x < conv->L; x++, wide += conv->wide) {
      Product terms[TAPS];
      int count = 0;
      UNROLL for (int tap = 0; tap < TAPS; tap++) {
        const ptrdiff_t row = near_row(conv, x + tap % 3 - 1, y + tap / 3 - 1);
        if (row >= 0)
          terms[count++] = (Product){weights[tap * conv->near].lane, near + row};
      }
      sum_of_products(conv->wide, LANES_TILE, (Products){terms, count, conv->near, 1, LANES_TILE},
                      wide, add);
    }
  }
}

void SIMD(convolve_back)(const Convolution *conv, const LanesRow *weights, const LanesRow *wide,
                         LanesRow *near, bool add) {
  const int L = conv->L;
  for (int y = 0; y < L; y++) {
    for (int x = 0; x < L; x++) {
      const ptrdiff_t row = near_row(conv, x, y);
      if (row < 0)
        continue;
      Product terms[TAPS];
      UNROLL for (int tap = 0; tap < TAPS; tap++) {
        const ptrdiff_t site = wrapped(L, y + 1 - tap / 3) * L + wrapped(L, x + 1 - tap % 3);
        terms[tap] = (Product){weights[tap * conv->near].lane, wide + site * conv->wide};
      }
      sum_of_products(conv->near, LANES_TILE, (Products){terms, TAPS, conv->wide, LANES_TILE, 1},
                      near + row, add);
    }
  }
}

/* A few sites at a time: their wide rows are transposed once, and serve all taps. */
ALWAYS_INLINE void add_gradient(const Convolution *conv, int lanes, const LanesRow *near,
                                const LanesRow *wide, LanesRow *gradient) {
  enum { STRETCH = 4 };
  LanesRow by_sample[STRETCH][LANES_TILE];
  for (int y = 0; y < conv->L; y++) {
    for (int x = 0; x < conv->L; x += STRETCH) {
      const int sites = MIN(conv->L - x, STRETCH);
      for (int i = 0; i < sites; i++, wide += conv->wide)
        SIMD(transpose)(conv->wide, lanes, wide, by_sample[i]);
      for (int tap = 0; tap < TAPS; tap++) {
        Product terms[STRETCH];
        int count = 0;
        for (int i = 0; i < sites; i++) {
          const ptrdiff_t row = near_row(conv, x + i + tap % 3 - 1, y + tap / 3 - 1);
          if (row >= 0)
            terms[count++] = (Product){near[row].lane, by_sample[i]};
        }
        sum_of_products(conv->near, lanes, (Products){terms, count, LANES_TILE, LANES_TILE, 1},
                        gradient + tap * conv->near, true);
      }
    }
  }
}

void SIMD(convolution_gradient)(const Convolution *conv, const LanesRow *near, const LanesRow *wide,
                                LanesRow *gradient) {
  if (conv->wide <= LANES_TILE / 2)
    add_gradient(conv, LANES_TILE / 2, near, wide, gradient);
  else
    add_gradient(conv, LANES_TILE, near, wide, gradient);
}
