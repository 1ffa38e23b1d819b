#include "train/anchors.h"

#include "base/base.h"
#include "chain/scout.h"
#include "kernel/random.h"

uint8_t *anchors_create(const LanesModel *model, uint64_t seed, int threads) {
  const size_t sites = lanes_site_count(model);
  uint8_t *anchors = allocate(ANCHOR_COUNT, sites);
#pragma omp parallel for schedule(static) num_threads(threads)
  for (int k = 0; k < ANCHOR_COUNT; k++)
    scout_run(model, k % 2 ? START_HOT : START_COLD, seed, LANES_FOR_ANCHORS, k,
              anchors + k * sites);
  return anchors;
}

void anchors_fill(const LanesModel *model, const uint8_t *anchors, const LanesStream *stream,
                  LanesRow *sites) {
  RandomBlock random;
  SIMD(random_block)(stream, 0, &random);
  for (int l = 0; l < LANES_TILE; l++) {
    const size_t k = 2 * random_below(random.word[0][l], ANCHOR_COUNT / 2) + l % 2;
    scout_place(model, anchors + k * lanes_site_count(model),
                (int)random_below(random.word[1][l], model->L),
                (int)random_below(random.word[2][l], model->L), l, sites);
  }
}
