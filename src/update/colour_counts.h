/* What the energy and the order parameter of a lattice of colours follow from. */
#ifndef LANES_UPDATE_COLOUR_COUNTS_H
#define LANES_UPDATE_COLOUR_COUNTS_H

#include "kernel/simd.h"
#include "model/model.h"

SIMD_DECLARE(void, count_colours,
             (const Model *model, const uint8_t *colours, LanesCensus *counts));

#endif
