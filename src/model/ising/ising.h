/* The Ising model: E = -J sum over bonds of s s' - field sum s, with s = +-1. */
#ifndef LANES_MODEL_ISING_ISING_H
#define LANES_MODEL_ISING_ISING_H

#include "model/model.h"

/* Per unit of beta |J|; NaN where it is not known. */
double ising_critical_coupling(const Lattice *lattice);
/* On the L x L torus, with J = 1 and no field. */
void ising_kaufman(int L, double beta, ExactResults *result);

/* The same case, but for J, in one pass. */
SIMD_DECLARE(void, ising_measure, (int L, double J, const LanesRow *spins, Measurement *result));

#endif
