/* Convolutions whose near field lives on every site, by Winograd's F(2, 3) along x: two outputs
 * take four products in place of six. convolution.h has the meaning of each; neither of the first
 * two adds. */
#ifndef LANES_KERNEL_WINOGRAD_H
#define LANES_KERNEL_WINOGRAD_H

#include "kernel/convolution.h"

SIMD_DECLARE(void, winograd_convolve,
             (const Convolution *conv, const LanesRow *weights, const LanesRow *near,
              LanesRow *wide));
SIMD_DECLARE(void, winograd_convolve_back,
             (const Convolution *conv, const LanesRow *weights, const LanesRow *wide,
              LanesRow *near));
SIMD_DECLARE(void, winograd_gradient,
             (const Convolution *conv, const LanesRow *near, const LanesRow *wide,
              LanesRow *gradient));

#endif
