/* The logarithm of a long product, for each sample of a tile. Only one logarithm is taken, at the
 * end, so no error of an approximate one adds up over the sites. For *_simd.c only. */
#ifndef LANES_KERNEL_LOG_PRODUCT_H
#define LANES_KERNEL_LOG_PRODUCT_H

#include "kernel/simd.h"
#include "lanes/tile.h"

#include <math.h>

/* The product is mantissa * 2^exponent * exp(common). */
typedef struct {
  _Alignas(64) double mantissa[LANES_TILE];
  int64_t exponent[LANES_TILE];
  LanesRow poison; /* 0, or NaN once a factor was not finite */
  double common;
} LogProduct;

ALWAYS_INLINE void log_product_start(LogProduct *product) {
  *product = (LogProduct){0};
  EACH_LANE (l)
    product->mantissa[l] = 1;
}

/* Call before the mantissa can leave the range of a double. */
ALWAYS_INLINE void log_product_normalize(LogProduct *product) {
  for (int l = 0; l < LANES_TILE; l++) {
    union {
      double value;
      uint64_t bits;
    } q = {product->mantissa[l]};
    const uint64_t excess = (q.bits >> 52) - 1023;
    q.bits -= excess << 52;
    product->mantissa[l] = q.value;
    product->exponent[l] += (int64_t)excess;
  }
}

ALWAYS_INLINE void log_product_multiply(LogProduct *restrict product,
                                        const LanesRow *restrict factor) {
  EACH_LANE (l) {
    product->mantissa[l] *= factor->lane[l];
    product->poison.lane[l] += 0 * factor->lane[l];
  }
  log_product_normalize(product);
}

/* Multiplies every lane by exp(logarithm). */
ALWAYS_INLINE void log_product_add(LogProduct *product, double logarithm) {
  product->common += logarithm;
}

ALWAYS_INLINE double log_product_of(const LogProduct *product, int lane) {
  return log(product->mantissa[lane]) + M_LN2 * (double)product->exponent[lane] + product->common +
         product->poison.lane[lane];
}

#endif
