/* xoshiro128+ (Blackman and Vigna, ACM TOMS 47, 36), one generator in each lane. It serves updates
 * that cost less than a word of Philox does. For *_simd.c only. */
#ifndef LANES_UPDATE_XOSHIRO_H
#define LANES_UPDATE_XOSHIRO_H

#include "kernel/random.h"
#include "kernel/vector.h"

/* The state is a block of the stream. This gives the next words of the lanes in vector v. */
ALWAYS_INLINE Words xoshiro_next(RandomBlock *state, int v) {
  Words *a = (Words *)state->word[0] + v, *b = (Words *)state->word[1] + v;
  Words *c = (Words *)state->word[2] + v, *d = (Words *)state->word[3] + v;
  const Words result = *a + *d, ac = *a ^ *c, bd = *b ^ *d;
  *c = ac ^ *b << 9;
  *b ^= ac;
  *a ^= bd;
  *d = bd << 11 | bd >> 21;
  return result;
}

/* Above 0 and up to 1. Small ones keep all 32 bits. */
ALWAYS_INLINE Vector uniforms_of(Words words) {
#if defined(__AVX512F__)
  const Vector whole = _mm512_cvtepu32_ps((__m512i)words);
#else
  const Vector whole =
      floats_of((Integers)(words >> 16)) * 0x1p16F + floats_of((Integers)(words & 0xFFFF));
#endif
  return whole * 0x1p-32F + 0x1p-33F;
}

/* Uniform in [0, count), for a count up to 64. */
ALWAYS_INLINE Integers integers_below(Words words, int count) {
  return (Integers)((words >> 6) * (uint32_t)count >> 26);
}

#endif
