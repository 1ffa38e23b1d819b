#include "estimate/nmcmc.h"

#include "base/base.h"

Nmcmc nmcmc_start(uint64_t seed) {
  return (Nmcmc){.rank = INT64_MIN, .seed = seed};
}

void nmcmc_measure(Nmcmc *chain, const SampleView *proposals, const int32_t *places,
                   Series *series) {
  enum { PIECE = 1024 };
  for (int64_t first = 0; first < proposals->count; first += PIECE, places += PIECE) {
    const int count = (int)MIN(proposals->count - first, PIECE);
    double energy[PIECE], magnetization[PIECE];
    int i = 0;
    for (; i < count && places[i] == EARLIER_SAMPLE; i++) {
      energy[i] = chain->energy;
      magnetization[i] = chain->magnetization;
    }
    for (; i < count; i++) {
      energy[i] = proposals->energy[places[i]];
      magnetization[i] = proposals->magnetization[places[i]];
    }
    series_add(series, energy, magnetization, count);
    chain->energy = energy[count - 1];
    chain->magnetization = magnetization[count - 1];
  }
}

double nmcmc_acceptance(const Nmcmc *chain) {
  return (double)(chain->accepted - 1) / (double)(chain->count - 1); /* the first is the start */
}
