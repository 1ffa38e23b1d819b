#include "stats/nmcmc.h"
#include "base/base.h"
#include "stats/sums.h"
#include <string.h>

Nmcmc nmcmc_start(uint64_t seed) {
  return (Nmcmc){.log_w = -INFINITY, .seed = seed};
}

/* These loops pick by index, because a branch could not be predicted. */
void nmcmc_decide(Nmcmc *chain, const double *log_w, int64_t count, bool *accepted) {
  int64_t moves = 0;
  double current = chain->log_w;
  for (int64_t i = 0, number = chain->count; i < count; i++, number++) {
    if (number % RANDOM_WORDS == 0)
      SIMD(exponential_numbers)
      (&(LanesStream){chain->seed, LANES_FOR_NMCMC, number / RANDOM_WORDS * LANES_TILE},
       chain->allowances);
    const bool takes = log_w[i] + chain->allowances[number % RANDOM_WORDS] >= current;
    current = (double[]){current, log_w[i]}[takes];
    moves += accepted[i] = takes;
  }
  chain->log_w = current;
  chain->count += count;
  chain->accepted += moves;
}

void nmcmc_measure(Nmcmc *chain, const SampleView *proposals, const bool *accepted,
                   Series *series) {
  enum { PIECE = 1024 };
  for (int64_t first = 0; first < proposals->count; first += PIECE) {
    const int count = (int)MIN(proposals->count - first, PIECE);
    double energy[PIECE + 1], magnetization[PIECE + 1]; /* the state before, then the proposals */
    energy[0] = chain->energy;
    magnetization[0] = chain->magnetization;
    memcpy(energy + 1, proposals->energy + first, count * sizeof *energy);
    memcpy(magnetization + 1, proposals->magnetization + first, count * sizeof *energy);
    for (int i = 1, held = 0; i <= count; i++) {
      held += (i - held) & -accepted[first + i - 1];
      energy[i] = energy[held];
      magnetization[i] = magnetization[held];
    }
    series_add(series, energy + 1, magnetization + 1, count);
    chain->energy = energy[count];
    chain->magnetization = magnetization[count];
  }
}

double nmcmc_acceptance(const Nmcmc *chain) {
  return (double)(chain->accepted - 1) / (double)(chain->count - 1); /* the first is the start */
}
