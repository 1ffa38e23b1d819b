/* The loops over the sites of one chain's state. */
#ifndef LANES_UPDATE_STATE_SUMS_H
#define LANES_UPDATE_STATE_SUMS_H

#include "lattice/helix.h"
#include "model/model.h"

/* S, with the helices of all neighbours. */
SIMD_DECLARE(double, state_action, (const Model *model, const Helix *helices, const float *field));

typedef struct {
  double sum, squares;
} FieldMoments;

SIMD_DECLARE(FieldMoments, state_moments, (const Model *model, const float *field));

/* Of signs or colours, which are exchanged where stagger . x is odd. */
SIMD_DECLARE(void, state_colour_values,
             (const Model *model, Offset stagger, const uint8_t *colours, float *values));

#endif
