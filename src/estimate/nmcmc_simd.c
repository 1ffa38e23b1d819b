#include "base/base.h"
#include "estimate/nmcmc.h"
#include "kernel/elementary.h"

/* Whole numbers in the order of the doubles. With them a choice needs no branch, which could not be
 * predicted. */
ALWAYS_INLINE int64_t rank_of(double x) {
  const union {
    double value;
    int64_t bits;
  } number = {x};
  return number.bits < 0 ? number.bits ^ INT64_MAX : number.bits;
}

static void draw_allowances(Nmcmc *chain) {
  const LanesStream stream = {chain->seed, LANES_FOR_NMCMC,
                              (uint64_t)chain->count / RANDOM_WORDS * LANES_TILE};
  RandomBlock random;
  SIMD(random_block)(&stream, 0, &random);
#pragma omp simd
  for (int i = 0; i < RANDOM_WORDS; i++)
    chain->allowances[i] = -log_of_uniform(random.flat[i]);
}

void SIMD(nmcmc_decide)(Nmcmc *chain, const double *log_w, int count, int32_t *restrict places) {
  int64_t current = chain->rank;
  int32_t place = EARLIER_SAMPLE;
  for (int first = 0, length = 0; first < count; first += length, chain->count += length) {
    const int used = (int)(chain->count % RANDOM_WORDS);
    length = MIN(count - first, RANDOM_WORDS - used);
    if (used == 0)
      draw_allowances(chain);
    int64_t offered[RANDOM_WORDS], allowed[RANDOM_WORDS];
    for (int i = 0; i < length; i++) {
      offered[i] = rank_of(log_w[first + i]);
      allowed[i] = rank_of(log_w[first + i] + chain->allowances[used + i]);
    }
    for (int i = 0; i < length; i++) {
      const int64_t offer = offered[i];
      const int32_t refused = -(allowed[i] < current), taken = (first + i) | refused;
      current = allowed[i] < current ? current : offer;
      places[first + i] = place = MAX(place, taken);
    }
  }
  int32_t moves = 0;
  for (int i = 0; i < count; i++)
    moves += places[i] == i;
  chain->rank = current;
  chain->accepted += moves;
}
