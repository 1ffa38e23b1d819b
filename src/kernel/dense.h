/* Dense algebra on rows. With `add` the result is added to c, otherwise it replaces c. */
#ifndef LANES_KERNEL_DENSE_H
#define LANES_KERNEL_DENSE_H

#include "kernel/simd.h"

#include <stddef.h>

/* c[i] = sum_{j < inner} a[i].lane[j] b[j] for i < rows. */
SIMD_DECLARE(void, multiply,
             (int rows, int inner, const LanesRow *a, const LanesRow *b, LanesRow *c, bool add));

/* c[i] = sum_{j < inner} a[j].lane[first + i] b[j] for i < rows. */
SIMD_DECLARE(void, multiply_transposed,
             (int rows, int inner, const LanesRow *a, int first, const LanesRow *b, LanesRow *c,
              bool add));

/* c[i].lane[j] += sum_l a[i].lane[l] b[j].lane[l] for i < rows and j < columns <= 32: a layer's
 * weight gradient, summed over the tile. */
SIMD_DECLARE(void, add_outer,
             (int rows, int columns, const LanesRow *a, const LanesRow *b, LanesRow *c));

/* out[l].lane[j] = in[j].lane[l] for j < count, and zero from there to `lanes` (16 or 32). */
SIMD_DECLARE(void, transpose, (int count, int lanes, const LanesRow *in, LanesRow *out));

/* Runs nothing but independent multiply-adds, and returns how many. */
SIMD_DECLARE(double, spin_fma_units, (long rounds));

#endif
