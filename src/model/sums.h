/* Measures a model from its terms and its order. */
#ifndef LANES_MODEL_SUMS_H
#define LANES_MODEL_SUMS_H

#include "model/model.h"

SIMD_DECLARE(void, sums_measure, (const Model *model, const LanesRow *sites, Measurement *result));
/* One configuration of signs or values, into one lane. */
SIMD_DECLARE(void, sums_measure_one,
             (const Model *model, const float *sites, int lane, Measurement *result));

/* The order parameter of Q colours, from the number of sites that have each. */
static inline double colour_order(const Model *model, const int *counts) {
  const int Q = model->values.count;
  int largest = 0;
  for (int colour = 0; colour < Q; colour++)
    largest = MAX(largest, counts[colour]);
  return ((double)Q * largest / model_sites(model) - 1) / (Q - 1);
}

#endif
