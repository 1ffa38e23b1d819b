/* The Ising model: E = -sum over bonds of s_i s_j, with s = +-1. */
#ifndef LANES_MODEL_ISING_ISING_H
#define LANES_MODEL_ISING_ISING_H

#include "kernel/simd.h"
#include "lanes/model.h"

extern const LanesModelType ising_type;

/* The flip of all signs, as a model's symmetry. */
int z2_count(const LanesModel *model);
void z2_apply(const LanesModel *model, int element, LanesRow *sites);

LanesExact ising_kaufman(int L, double beta);

SIMD_DECLARE(void, ising_measure, (int L, const LanesRow *spins, LanesMeasurement *result));
SIMD_DECLARE(void, ising_flip, (int count, LanesRow *spins));

#endif
