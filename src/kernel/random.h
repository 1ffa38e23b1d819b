/* Counter-based random numbers: Philox4x32-10 (Salmon et al., SC11), four words to a counter. */
#ifndef LANES_KERNEL_RANDOM_H
#define LANES_KERNEL_RANDOM_H

#include "kernel/simd.h"

enum { RANDOM_WORDS = 4 * LANES_TILE };

typedef union {
  _Alignas(64) uint32_t word[4][LANES_TILE];
  uint32_t flat[RANDOM_WORDS];
  int16_t halves[2 * RANDOM_WORDS];
} RandomBlock;

/* A sample's sites take blocks 0, 1, 2, ...; its choice of symmetry takes this one. */
#define RANDOM_BLOCK_FOR_SYMMETRY UINT32_MAX

/* Block number `block` of each of the stream's 32 samples. */
SIMD_DECLARE(void, random_block, (const LanesStream *stream, uint32_t block, RandomBlock *result));

/* Strictly between 0 and 1. */
static inline double random_uniform(uint32_t word) {
  return (word + 0.5) * 0x1p-32;
}

/* Uniform in [0, count), to count / 2^32. */
static inline uint32_t random_below(uint32_t word, uint32_t count) {
  return (uint32_t)((uint64_t)word * count >> 32);
}

/* Four rows of standard normal numbers, from that block. */
SIMD_DECLARE(void, random_normals, (const LanesStream *stream, uint32_t block, LanesRow *rows));

/* Mean 0 and variance 1, fixed by the seed and by `index` alone. */
SIMD_DECLARE(void, random_weights, (uint64_t seed, uint64_t index, LanesRow *row));

#endif
