/* Periodic 3 x 3 convolutions on a tile.
 *
 * One joins a near field to a wide one. The wide field has up to 32 channels on every site. The
 * near field has any number, and lives on one colour of the checkerboard; winograd.h is for one on
 * both. A field's rows go by site and then by channel; on one colour, site s is number s / 2. */
#ifndef LANES_KERNEL_CONVOLUTION_H
#define LANES_KERNEL_CONVOLUTION_H

#include "kernel/simd.h"
#include "lanes/tile.h"

#include <stddef.h>

enum { TAPS = 9 };

/* Its weights are W[tap][near channel].lane[wide channel]. */
typedef struct {
  int L, near, wide;
  int parity; /* of x + y where the near field lives */
} Convolution;

static inline size_t convolution_weight_rows(const Convolution *conv) {
  return (size_t)TAPS * conv->near;
}

/* wide[s] (+)= sum over taps of W near[s + tap] */
SIMD_DECLARE(void, convolve,
             (const Convolution *conv, const LanesRow *weights, const LanesRow *near,
              LanesRow *wide, bool add));

/* Its adjoint: near[s] (+)= sum over taps of W wide[s - tap] */
SIMD_DECLARE(void, convolve_back,
             (const Convolution *conv, const LanesRow *weights, const LanesRow *wide,
              LanesRow *near, bool add));

/* gradient += sum over sites and samples of near[s + tap] wide[s] */
SIMD_DECLARE(void, convolution_gradient,
             (const Convolution *conv, const LanesRow *near, const LanesRow *wide,
              LanesRow *gradient));

#endif
