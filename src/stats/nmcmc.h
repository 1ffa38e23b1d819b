/* The neural Markov chain: stored samples are its proposals, accepted with min(1, w' / w). */
#ifndef LANES_STATS_NMCMC_H
#define LANES_STATS_NMCMC_H

#include "kernel/random.h"
#include "stats/nis.h"
#include "stats/series.h"

typedef struct {
  RandomBlock random;
  MomentBasis basis;
  Moments current;
  double log_w;
  uint64_t seed;
  int64_t count, accepted;
  Series *series;
} Nmcmc;

/* The chain's measurements go to `series`. */
Nmcmc nmcmc_start(const MomentBasis *basis, uint64_t seed, Series *series);
/* Unless `accepted` is NULL, it gets the fate of each proposal. */
void nmcmc_add(Nmcmc *chain, const SampleView *proposals, bool *accepted);
double nmcmc_acceptance(const Nmcmc *chain);

#endif
