#include "kernel/elementary.h"
#include "kernel/random.h"
#include "kernel/vector.h"

#include <Random123/philox.h>
#include <math.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "words are packed low one first");

/* Each word sits in the low half of 64 bits, whose high half does not count. That spares the
 * shuffles which make the library's form, vectorised, three times as slow. */
ALWAYS_INLINE void philox_round(Longs *c, uint32_t key0, uint32_t key1) {
  const Longs first = low_words_times(c[0], PHILOX_M4x32_0),
              second = low_words_times(c[2], PHILOX_M4x32_1);
  c[0] = second >> 32 ^ (c[1] ^ (Longs)(key0 + (Words){0}));
  c[1] = second;
  c[2] = first >> 32 ^ (c[3] ^ (Longs)(key1 + (Words){0}));
  c[3] = first;
}

void SIMD(random_block)(const LanesStream *stream, uint32_t block, RandomBlock *restrict result) {
  Longs samples;
  for (int l = 0; l < VECTOR_LANES / 2; l++)
    samples[l] = stream->first + 2 * (uint64_t)l;
  for (int v = 0; v < ROW_VECTORS; v++, samples += VECTOR_LANES) {
    const Longs blocks = block + (Longs){0}, purposes = (uint64_t)stream->purpose + (Longs){0};
    const Longs next = samples + 1; /* GCC 8 rejects this sum inside the braces */
    Longs even[4] = {samples, samples >> 32, blocks, purposes};
    Longs odd[4] = {next, next >> 32, blocks, purposes};
    uint32_t key0 = (uint32_t)stream->seed, key1 = (uint32_t)(stream->seed >> 32);
    UNROLL for (int round = 0; round < PHILOX4x32_DEFAULT_ROUNDS;
                round++, key0 += PHILOX_W32_0, key1 += PHILOX_W32_1) {
      philox_round(even, key0, key1);
      philox_round(odd, key0, key1);
    }
    UNROLL for (int k = 0; k < 4; k++) {
      ((Longs *)result->word[k])[v] = (even[k] & UINT32_MAX) | odd[k] << 32;
    }
  }
}

/* Box and Muller. The angle covers half a turn, and one more bit chooses the half. */
void SIMD(random_normals)(const LanesStream *stream, uint32_t block, LanesRow *restrict rows) {
  RandomBlock random;
  SIMD(random_block)(stream, block, &random);
  for (int k = 0; k < 4; k += 2) {
    EACH_LANE (l) {
      const uint32_t word = random.word[k][l];
      const float radius = sqrtf(-2 * log_of_uniform(word));
      const float angle = (float)(int32_t)random.word[k + 1][l] * (float)(M_PI * 0x1p-32);
      float sine = 1, cosine = 1;
      _Pragma("GCC unroll 6") for (int n = 12; n > 0; n -= 2) {
        sine = 1 - sine * (angle * angle) * (1 / (float)(n * (n + 1)));
        cosine = 1 - cosine * (angle * angle) * (1 / (float)(n * (n - 1)));
      }
      rows[k].lane[l] = radius * angle * sine;
      rows[k + 1].lane[l] = (word & 1 ? radius : -radius) * cosine;
    }
  }
}

void SIMD(random_weights)(uint64_t seed, uint64_t index, LanesRow *row) {
  RandomBlock random;
  SIMD(random_block)(&(LanesStream){seed, LANES_FOR_WEIGHTS, index * LANES_TILE}, 0, &random);
  EACH_LANE (l)
    row->lane[l] = (float)((random_uniform(random.word[0][l]) - 0.5) * sqrt(12));
}
