/* The machine's vector, and the register-blocked matrix product built on it. For *_simd.c only. */
#ifndef LANES_KERNEL_VECTOR_H
#define LANES_KERNEL_VECTOR_H

#include "kernel/simd.h"

#include <stddef.h>
#ifdef __SSE2__
#include <immintrin.h>
#endif

/* BLOCK_ROWS x 2 accumulators hide the FMA latency and leave registers for the operands. */
#if defined(__AVX512F__)
enum { VECTOR_LANES = 16, BLOCK_ROWS = 8 };
#elif defined(__AVX2__)
enum { VECTOR_LANES = 8, BLOCK_ROWS = 6 };
#else
enum { VECTOR_LANES = 4, BLOCK_ROWS = 6 };
#endif
enum { ROW_VECTORS = LANES_TILE / VECTOR_LANES };

typedef float Vector __attribute__((vector_size(4 * VECTOR_LANES), may_alias));

/* A matrix of scalars: element (i, j) is at[i * row_step + j * column_step]. */
typedef struct {
  const float *at;
  ptrdiff_t row_step, column_step;
} Strided;

/* A sum of products a b. Each a is a matrix of scalars with these steps, and each b `inner` rows.
 */
typedef struct {
  const float *a;
  const LanesRow *b;
} Product;

typedef struct {
  const Product *terms;
  int count, inner;
  ptrdiff_t row_step, column_step;
} Products;

#define UNROLL _Pragma("GCC unroll 16")

/* For sums that stay in registers across a loop, which compilers do not manage with EACH_LANE. */
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares its argument
#define EACH_VECTOR(v) UNROLL for (int v = 0; v < ROW_VECTORS; v++)
#define VECTORS_OF(row) ((Vector *)(row))

/* What comparing vectors gives: -1 where true. */
typedef int32_t Integers __attribute__((vector_size(4 * VECTOR_LANES), may_alias));

typedef uint32_t Words __attribute__((vector_size(4 * VECTOR_LANES), may_alias));

typedef uint64_t Longs __attribute__((vector_size(4 * VECTOR_LANES), may_alias));

typedef double Doubles __attribute__((vector_size(sizeof(Vector)), aligned(8), may_alias));
enum { DOUBLE_LANES = VECTOR_LANES / 2 };

enum { QUAD = 4 };
typedef double Quad __attribute__((vector_size(QUAD * sizeof(double)), may_alias));
typedef float FloatQuad __attribute__((vector_size(QUAD * sizeof(float))));

/* The whole products of the low words of `a` with b. GCC does not find the instruction by itself.
 */
ALWAYS_INLINE Longs low_words_times(Longs a, uint32_t b) {
#if defined(__AVX512F__)
  return (Longs)_mm512_mul_epu32((__m512i)a, _mm512_set1_epi64(b));
#elif defined(__AVX2__)
  return (Longs)_mm256_mul_epu32((__m256i)a, _mm256_set1_epi64x(b));
#elif defined(__SSE2__)
  return (Longs)_mm_mul_epu32((__m128i)a, _mm_set1_epi64x(b));
#else
  return (a & UINT32_MAX) * b;
#endif
}

ALWAYS_INLINE Vector everywhere(float x) {
  return x - (Vector){0};
}

ALWAYS_INLINE Vector where(Integers mask, Vector x) {
  return (Vector)(mask & (Integers)x);
}

ALWAYS_INLINE Vector either(Integers mask, Vector yes, Vector no) {
  return (Vector)((mask & (Integers)yes) | (~mask & (Integers)no));
}

/* Conversions lane by lane, as a cast makes them. GCC has no built-in for that before version 9. */
ALWAYS_INLINE Integers truncated(Vector x) {
#if defined(__AVX512F__)
  return (Integers)_mm512_cvttps_epi32(x);
#elif defined(__AVX2__)
  return (Integers)_mm256_cvttps_epi32(x);
#else
  return (Integers){(int32_t)x[0], (int32_t)x[1], (int32_t)x[2], (int32_t)x[3]};
#endif
}

ALWAYS_INLINE Vector floats_of(Integers n) {
#if defined(__AVX512F__)
  return _mm512_cvtepi32_ps((__m512i)n);
#elif defined(__AVX2__)
  return _mm256_cvtepi32_ps((__m256i)n);
#else
  return (Vector){(float)n[0], (float)n[1], (float)n[2], (float)n[3]};
#endif
}

/* `b` if either is NaN. */
ALWAYS_INLINE Vector larger(Vector a, Vector b) {
#if defined(__AVX512F__)
  return _mm512_max_ps(a, b);
#elif defined(__AVX2__)
  return _mm256_max_ps(a, b);
#else
  return either(a > b, a, b);
#endif
}

/* `rows` x `vectors` of the sum, from row `first` and vector `column` on, held in registers. Both
 * counts must be constants. */
ALWAYS_INLINE void product_block(int rows, int vectors, Products t, int first, int column,
                                 LanesRow *result, bool add) {
  Vector sum[BLOCK_ROWS][ROW_VECTORS], *c = VECTORS_OF(result + first) + column;
  UNROLL for (int i = 0; i < rows; i++) {
    UNROLL for (int v = 0; v < vectors; v++) {
      sum[i][v] = (Vector){0};
    }
  }
  for (int k = 0; k < t.count; k++) {
    const float *a = t.terms[k].a + first * t.row_step;
    const Vector *b = VECTORS_OF(t.terms[k].b) + column;
    _Pragma("GCC unroll 2") for (ptrdiff_t j = 0; j < t.inner; j++) {
      UNROLL for (int i = 0; i < rows; i++) {
        const float factor = a[i * t.row_step + j * t.column_step];
        UNROLL for (int v = 0; v < vectors; v++) {
          sum[i][v] += factor * b[j * ROW_VECTORS + v];
        }
      }
    }
  }
  UNROLL for (int i = 0; i < rows; i++) {
    UNROLL for (int v = 0; v < vectors; v++) {
      if (add)
        sum[i][v] += c[i * ROW_VECTORS + v];
      c[i * ROW_VECTORS + v] = sum[i][v];
    }
  }
}

/* `rows` (a constant) whole rows of the sum; fewer rows take more vectors at a time. */
ALWAYS_INLINE void product_strip(int rows, int lanes, Products t, int first, LanesRow *c,
                                 bool add) {
  const int total = lanes / VECTOR_LANES;
  const int fit = rows > 2 ? 2 : 8 / rows;
  const int vectors = fit < total ? fit : total;
  for (int v = 0; v < total; v += vectors)
    product_block(rows, vectors, t, first, v, c, add);
}

/* c[i] = (add ? c[i] : 0) + sum over terms and j < inner of a(i, j) b[j] for i < rows, in the first
 * `lanes` lanes (a constant: 16 or 32). Every element is summed in that order, however it is
 * blocked. */
ALWAYS_INLINE void sum_of_products(int rows, int lanes, Products t, LanesRow *c, bool add) {
  for (int first = 0, done = 0; first < rows; first += done) {
    if (rows - first >= BLOCK_ROWS)
      product_strip(done = BLOCK_ROWS, lanes, t, first, c, add);
    else if (rows - first >= 4)
      product_strip(done = 4, lanes, t, first, c, add);
    else if (rows - first >= 2)
      product_strip(done = 2, lanes, t, first, c, add);
    else
      product_strip(done = 1, lanes, t, first, c, add);
  }
}

ALWAYS_INLINE void product(int rows, int lanes, int inner, Strided a, const LanesRow *b,
                           LanesRow *c, bool add) {
  sum_of_products(rows, lanes, (Products){&(Product){a.at, b}, 1, inner, a.row_step, a.column_step},
                  c, add);
}

#endif
