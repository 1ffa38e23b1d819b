#include "estimate/representatives.h"

#include "kernel/random.h"
#include "survey/trail.h"

#include <string.h>

enum { MOST_STRATA = 2048, MOST_BYTES = 64 << 20, FEWEST_STRATA = 8 };

Representatives representatives_create(size_t bytes, size_t working_bytes, Layout layout) {
  const int64_t units = layout.replicas > 1 ? layout.replicas : layout_groups(layout);
  Representatives all = {layout, bytes, .blocks = (int)MIN(units, MOST_OVERLAP_BLOCKS)};
  for (int chain = 0; layout.replicas > 1 && chain < layout.replicas; chain++)
    all.sizes[chain % all.blocks] += CEIL_DIV(layout.count - chain, layout.replicas);
  for (int block = 0; layout.replicas == 1 && block < all.blocks; block++)
    all.sizes[block] = layout_block_start(layout, block + 1, all.blocks) -
                       layout_block_start(layout, block, all.blocks);
  const int64_t room = MAX(MOST_BYTES / (int64_t)(working_bytes * all.blocks), FEWEST_STRATA);
  all.strata = (int)MIN(MIN(CEIL_DIV(layout.count, all.blocks), MOST_STRATA), room);
  all.weights = NEW(WeightSums, all.blocks * all.strata);
  all.spins = allocate((size_t)all.blocks * all.strata, bytes);
  return all;
}

void representatives_release(Representatives *all) {
  free(all->weights);
  free(all->spins);
}

static int next_block(Representatives *all) {
  if (all->layout.replicas > 1)
    return (int)(all->added % all->layout.replicas % all->blocks);
  all->block += all->seen[all->block] == all->sizes[all->block];
  return all->block;
}

void representatives_add(Representatives *all, const uint8_t *spins, const double *log_w,
                         int64_t count) {
  RandomBlock random;
  for (int64_t i = 0; i < count; i++, all->added++) {
    if (i == 0 || all->added % RANDOM_WORDS == 0)
      SIMD(random_block)(&(LanesStream){0, LANES_FOR_NMCMC, all->added / RANDOM_WORDS * LANES_TILE},
                         UINT32_MAX, &random);
    const int block = next_block(all),
              stratum = (int)(all->seen[block]++ * all->strata / all->sizes[block]);
    if (weights_add_candidate(&all->weights[block * all->strata + stratum], log_w ? log_w[i] : 0,
                              random_uniform(random.flat[all->added % RANDOM_WORDS])))
      memcpy((void *)representative(all, block, stratum), spins + i * all->bytes, all->bytes);
  }
}

double representatives_pick(const Representatives *all, int block, int *picked) {
  double *log_w = NEW(double, all->strata);
  for (int k = 0; k < all->strata; k++) {
    const WeightSums *sums = &all->weights[block * all->strata + k];
    log_w[k] = sums->count > 0 ? sums->largest + log(sums->sum) : -INFINITY;
  }
  const double log_weight =
      all->sizes[block] > 0 ? comb_pick(log_w, all->strata, all->strata, picked) : -INFINITY;
  free(log_w);
  return log_weight;
}
