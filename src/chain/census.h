/* What the energy and the order parameter of a lattice of colours follow from. */
#ifndef LANES_CHAIN_CENSUS_H
#define LANES_CHAIN_CENSUS_H

#include "kernel/simd.h"
#include "lanes/model.h"

SIMD_DECLARE(void, take_census,
             (const LanesModel *model, const uint8_t *colours, LanesCensus *census));

#endif
