/* The zero-momentum correlator of single configurations, for every model:
 *
 *   G(t) = 1/N sum_y S(y) . S(y + t),  for t from 0 to L / 2,
 *
 * averaged over both directions. S(y) sums the sites of a line. A Potts site counts as a unit
 * vector to a corner of the simplex. */
#ifndef LANES_MEASURE_CORRELATOR_H
#define LANES_MEASURE_CORRELATOR_H

#include "kernel/simd.h"
#include "model/model.h"

#include <float.h>
#include <stddef.h>

static inline int correlator_length(const Model *model) {
  return lattice_side(&model->lattice) / 2 + 1;
}

/* How far rounding may move each G(t), relative to G(0). Where the sums are not exact, it grows
 * with their terms. Those of Potts were not in format version 1. */
static inline double correlator_rounding(const Model *model, int64_t format_version) {
  if (model->states && format_version < 2)
    return FLT_EPSILON * (1 + lattice_side(&model->lattice) * model->states / 8.0);
  return FLT_EPSILON *
         (lattice_side(&model->lattice) <= 200 ? 1 : lattice_side(&model->lattice) / 32.0);
}

/* Scratch memory for a tile: the sums over each line, for each colour. */
static inline size_t correlator_rows(const Model *model) {
  return (size_t)2 * lattice_side(&model->lattice) * (model->states ? model->states : 1);
}

/* These fill `rows` with the lines' sums: of a tile, or of one configuration into one lane. */
SIMD_DECLARE(void, correlator_take_tile,
             (const Model *model, const LanesRow *sites, LanesRow *rows));
SIMD_DECLARE(void, correlator_take_one,
             (const Model *model, const float *sites, int lane, LanesRow *rows));

/* Writes lane l's correlator to results[l], for l < count. */
SIMD_DECLARE(void, correlator_finish,
             (const Model *model, LanesRow *rows, int count, float *const *results));

#endif
