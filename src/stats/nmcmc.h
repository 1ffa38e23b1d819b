/* The neural Markov chain: stored samples are its proposals, accepted with min(1, w' / w). */
#ifndef LANES_STATS_NMCMC_H
#define LANES_STATS_NMCMC_H

#include "kernel/random.h"
#include "stats/nis.h"
#include "stats/series.h"

typedef struct {
  float allowances[RANDOM_WORDS]; /* -ln u: by how much ln w may fall */
  double origin;
  int64_t log_w; /* from the origin, in units of 2^-32 */
  uint64_t seed;
  int64_t count, accepted;
  double energy, magnetization; /* where it stands, for nmcmc_measure */
} Nmcmc;

Nmcmc nmcmc_start(uint64_t seed);
/* Gives the fate of each proposal. */
void nmcmc_decide(Nmcmc *chain, const double *log_w, int64_t count, bool *accepted);
/* Adds the chain's state after each of those proposals to `series`. It shares no member with
 * nmcmc_decide. */
void nmcmc_measure(Nmcmc *chain, const SampleView *proposals, const bool *accepted, Series *series);
double nmcmc_acceptance(const Nmcmc *chain);

#endif
