/* What the energy and the order parameter of a lattice of colours follow from. */
#ifndef LANES_UPDATE_COLOUR_COUNTS_H
#define LANES_UPDATE_COLOUR_COUNTS_H

#include "lattice/helix.h"
#include "model/model.h"

/* How many sites have each colour. */
SIMD_DECLARE(void, count_colours, (const Model *model, const uint8_t *colours, int *counts));
/* How many sites have the colour of their neighbour along one step. */
SIMD_DECLARE(int, count_equal_bonds, (const Helix *helix, const uint8_t *colours));

#endif
