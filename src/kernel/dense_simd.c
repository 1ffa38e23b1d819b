#include "kernel/dense.h"

#include "base/base.h"
#include "kernel/vector.h"

/* Rows of b that stay in the first-level cache while every row of c passes over them. */
enum { CACHED_ROWS = 96 };

void SIMD(multiply)(int rows, int inner, const LanesRow *a, const LanesRow *b, LanesRow *c,
                    bool add) {
  product(rows, LANES_TILE, inner, (Strided){(const float *)a, LANES_TILE, 1}, b, c, add);
}

void SIMD(multiply_transposed)(int rows, int inner, const LanesRow *a, int first, const LanesRow *b,
                               LanesRow *c, bool add) {
  int done = 0;
  do {
    const int count = MIN(inner - done, CACHED_ROWS);
    const Strided columns = {(const float *)(a + done) + first, 1, LANES_TILE};
    product(rows, LANES_TILE, count, columns, b + done, c, add || done > 0);
    done += count;
  } while (done < inner);
}

typedef float Four __attribute__((vector_size(16), may_alias));
typedef int FourIndices __attribute__((vector_size(16)));

#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (FourIndices){__VA_ARGS__})
#endif

void SIMD(transpose)(int count, int lanes, const LanesRow *in, LanesRow *out) {
  static const LanesRow zeros;
  for (int j = 0; j < lanes; j += 4) {
    const Four *from[4];
    for (int k = 0; k < 4; k++)
      from[k] = (const Four *)(j + k < count ? &in[j + k] : &zeros);
    for (ptrdiff_t v = 0; v < LANES_TILE / 4; v++) {
      const Four low01 = SHUFFLE(from[0][v], from[1][v], 0, 4, 1, 5);
      const Four high01 = SHUFFLE(from[0][v], from[1][v], 2, 6, 3, 7);
      const Four low23 = SHUFFLE(from[2][v], from[3][v], 0, 4, 1, 5);
      const Four high23 = SHUFFLE(from[2][v], from[3][v], 2, 6, 3, 7);
      *(Four *)&out[4 * v].lane[j] = SHUFFLE(low01, low23, 0, 1, 4, 5);
      *(Four *)&out[4 * v + 1].lane[j] = SHUFFLE(low01, low23, 2, 3, 6, 7);
      *(Four *)&out[4 * v + 2].lane[j] = SHUFFLE(high01, high23, 0, 1, 4, 5);
      *(Four *)&out[4 * v + 3].lane[j] = SHUFFLE(high01, high23, 2, 3, 6, 7);
    }
  }
}

void SIMD(add_outer)(int rows, int columns, const LanesRow *a, const LanesRow *b, LanesRow *c) {
  enum { HALF = LANES_TILE / 2 };
  LanesRow by_sample[LANES_TILE];
  if (columns <= HALF) {
    SIMD(transpose)(columns, HALF, b, by_sample);
    product(rows, HALF, LANES_TILE, (Strided){(const float *)a, LANES_TILE, 1}, by_sample, c, true);
  } else {
    SIMD(transpose)(columns, LANES_TILE, b, by_sample);
    /* A large gradient is far from the cache, so each strip fetches one that comes later. */
    for (int i = 0; i < rows; i += BLOCK_ROWS) {
      UNROLL for (int line = 0; line < 2 * BLOCK_ROWS; line++) {
        __builtin_prefetch((const char *)(c + i) + sizeof *c * 3 * BLOCK_ROWS + 64 * line, 1);
      }
      const Strided strip = {(const float *)(a + i), LANES_TILE, 1};
      product(MIN(rows - i, BLOCK_ROWS), LANES_TILE, LANES_TILE, strip, by_sample, c + i, true);
    }
  }
}

double SIMD(spin_fma_units)(long rounds) {
  enum { CHAINS = 2 * BLOCK_ROWS };
  volatile float opaque = 0.5F;
  const Vector half = (Vector){0} + opaque;
  Vector chain[CHAINS];
  UNROLL for (int i = 0; i < CHAINS; i++) {
    chain[i] = half + (float)i;
  }
  for (long round = 0; round < rounds; round++) {
    UNROLL for (int i = 0; i < CHAINS; i++) {
      chain[i] = chain[i] * half + half;
    }
  }
  Vector total = {0};
  UNROLL for (int i = 0; i < CHAINS; i++) {
    total += chain[i];
  }
  for (int l = 0; l < VECTOR_LANES; l++)
    opaque = opaque + total[l];
  return (double)rounds * CHAINS * VECTOR_LANES;
}
