/* Random bonds for the cluster algorithms. */
#include "update/cluster.h"

/* The upper half of a word nearly always decides, so the lower halves are made only after a tie. */
void SIMD(bond_patterns)(const BondLaw *law, const LanesStream *stream, uint32_t block,
                         uint8_t *restrict patterns) {
  enum { GROUP = 64 }; /* stays in registers */
  RandomBlock upper, lower;
  SIMD(random_block)(stream, block, &upper);
  int16_t tied = 0;
  for (int first = 0; first < PATTERNS_AT_ONCE; first += GROUP) {
    int16_t passed[GROUP] = {0}, ties[GROUP] = {0};
    for (int pattern = 0; pattern < law->count - 1; pattern++) {
      const int16_t end = (int16_t)(law->ends[pattern] >> 16);
#pragma omp simd
      for (int i = 0; i < GROUP; i++) {
        passed[i] = (int16_t)(passed[i] + (upper.halves[first + i] > end));
        ties[i] = (int16_t)(ties[i] | -(upper.halves[first + i] == end));
      }
    }
    for (int i = 0; i < GROUP; i++) {
      patterns[first + i] = (uint8_t)passed[i];
      tied = (int16_t)(tied | ties[i]);
    }
  }
  if (!tied)
    return;
  SIMD(random_block)(stream, block + (1U << 31), &lower);
  for (int pattern = 0; pattern < law->count - 1; pattern++) {
    const int16_t end = (int16_t)(law->ends[pattern] >> 16);
    const uint16_t rest = (uint16_t)law->ends[pattern];
    for (int i = 0; i < PATTERNS_AT_ONCE; i++)
      patterns[i] += (upper.halves[i] == end) & ((uint16_t)lower.halves[i] > rest);
  }
}
