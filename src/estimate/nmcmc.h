/* The neural Markov chain: stored samples are its proposals, accepted with min(1, w' / w). */
#ifndef LANES_ESTIMATE_NMCMC_H
#define LANES_ESTIMATE_NMCMC_H

#include "estimate/nis.h"
#include "estimate/series.h"
#include "kernel/random.h"

typedef struct {
  float allowances[RANDOM_WORDS]; /* -ln u: by how much ln w may fall */
  int64_t rank;                   /* of its ln w */
  uint64_t seed;
  int64_t count, accepted;
  double energy, magnetization; /* where it stands, for nmcmc_measure */
} Nmcmc;

Nmcmc nmcmc_start(uint64_t seed);
/* places[i] becomes the proposal that the chain stands on after proposal i, or EARLIER_SAMPLE. */
SIMD_DECLARE(void, nmcmc_decide, (Nmcmc * chain, const double *log_w, int count, int32_t *places));
/* Adds the chain's state after each of those proposals to `series`. It shares no member with
 * nmcmc_decide. */
void nmcmc_measure(Nmcmc *chain, const SampleView *proposals, const int32_t *places,
                   Series *series);
double nmcmc_acceptance(const Nmcmc *chain);

#endif
