/* The Potts model: E = -sum over bonds of delta(s_i, s_j), with s = 1 ... Q. */
#ifndef LANES_MODEL_POTTS_POTTS_H
#define LANES_MODEL_POTTS_POTTS_H

#include "kernel/simd.h"
#include "lanes/model.h"

extern const LanesModelType potts_type;

/* One counts for each sample of a tile. */
SIMD_DECLARE(void, potts_count_colours, (int L, const LanesRow *sites, LanesCensus *counts));

#endif
