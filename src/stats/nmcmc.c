#include "stats/nmcmc.h"

Nmcmc nmcmc_start(const MomentBasis *basis, uint64_t seed, Series *series) {
  return (Nmcmc){.basis = *basis, .log_w = -INFINITY, .seed = seed, .series = series};
}

void nmcmc_add(Nmcmc *chain, const SampleView *proposals, bool *accepted) {
  for (int64_t i = 0; i < proposals->count; i++, chain->count++) {
    const int64_t word = chain->count % RANDOM_WORDS;
    if (word == 0) {
      const LanesStream stream = {chain->seed, LANES_FOR_NMCMC,
                                  chain->count / RANDOM_WORDS * LANES_TILE};
      SIMD(random_block)(&stream, 0, &chain->random);
    }
    const double gain = proposals->log_w[i] - chain->log_w;
    const double u = random_uniform(chain->random.flat[word]);
    const bool moves =
        u <= 1 + gain || u < exp(gain); /* the first implies the second, and is cheaper */
    if (moves) {
      chain->log_w = proposals->log_w[i];
      chain->current = moments_of(&chain->basis, proposals->energy[i], proposals->magnetization[i]);

      chain->accepted++;
    }
    series_add(chain->series, &chain->current);
    if (accepted)
      accepted[i] = moves;
  }
}

double nmcmc_acceptance(const Nmcmc *chain) {
  return (double)(chain->accepted - 1) / (double)(chain->count - 1); /* the first is the start */
}
