#include "kernel/elementary.h"
#include "kernel/random.h"

#include <Random123/philox.h>
#include <math.h>

void SIMD(random_block)(const LanesStream *stream, uint32_t block, RandomBlock *restrict result) {
  const philox4x32_key_t key = {{(uint32_t)stream->seed, (uint32_t)(stream->seed >> 32)}};
  const uint32_t low = (uint32_t)stream->first, high = (uint32_t)(stream->first >> 32);
  const uint32_t purpose = stream->purpose;
  /* Not EACH_LANE: under `omp simd` GCC keeps Philox's structs in memory and stays scalar. */
  for (uint32_t l = 0; l < LANES_TILE; l++) {
    const philox4x32_ctr_t counter = {{low + l, high + (low + l < low), block, purpose}};
    const philox4x32_ctr_t words = philox4x32(counter, key);
    for (int k = 0; k < 4; k++)
      result->word[k][l] = words.v[k];
  }
}

/* Box and Muller. The angle covers half a turn, and one more bit chooses the half. */
void SIMD(random_normals)(const LanesStream *stream, uint32_t block, LanesRow *restrict rows) {
  RandomBlock random;
  SIMD(random_block)(stream, block, &random);
  for (int k = 0; k < 4; k += 2) {
    EACH_LANE (l) {
      const uint32_t word = random.word[k][l];
      const float radius = sqrtf(-2 * log_of(((float)(int32_t)(word >> 1) + 0.5F) * 0x1p-31F));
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
