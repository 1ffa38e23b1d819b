#include "stats/nmcmc.h"
#include "base/base.h"
#include "stats/sums.h"
#include <string.h>

Nmcmc nmcmc_start(uint64_t seed) {
  return (Nmcmc){.log_w = INT64_MIN, .seed = seed};
}

/* Whole numbers, because with them the choice needs no branch, which could not be predicted. */
static int64_t in_units(double log_w) {
  return (int64_t)(MAX(MIN(log_w, 1e9), -1e9) * 0x1p32);
}

void nmcmc_decide(Nmcmc *chain, const double *log_w, int64_t count, bool *accepted) {
  int64_t moves = 0, current = chain->log_w;
  if (chain->count == 0)
    chain->origin = log_w[0];
  const double origin = chain->origin;
  for (uint64_t i = 0, number = chain->count; i < (uint64_t)count; i++, number++) {
    if (number % RANDOM_WORDS == 0)
      SIMD(exponential_numbers)
    (&(LanesStream){chain->seed, LANES_FOR_NMCMC, number / RANDOM_WORDS * LANES_TILE},
     chain->allowances);
    const int64_t offered = in_units(log_w[i] - origin);
    const bool takes =
        offered + (int64_t)(chain->allowances[number % RANDOM_WORDS] * 0x1p32F) >= current;
    current ^= (current ^ offered) & -(int64_t)takes;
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
