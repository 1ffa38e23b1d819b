/* A bounded number of a run's configurations that stand for all, in blocks that are independent of
 * each other: they share no chain and no ancestor. */
#ifndef LANES_ESTIMATE_REPRESENTATIVES_H
#define LANES_ESTIMATE_REPRESENTATIVES_H

#include "stats/estimate.h"
#include "stats/weights.h"

enum { MOST_OVERLAP_BLOCKS = 32 };

/* Each is chosen by its weight from a stratum of consecutive samples, and weighs as all of those.
 */
typedef struct {
  Layout layout;
  size_t bytes;       /* of a packed configuration */
  int blocks, strata; /* the second in each block */
  int64_t seen[MOST_OVERLAP_BLOCKS], sizes[MOST_OVERLAP_BLOCKS], added;
  int block;           /* of the next sample, unless there are replicas */
  WeightSums *weights; /* [block][stratum] */
  uint8_t *spins;      /* the same */
} Representatives;

/* Each will take `working_bytes` when it is used, which limits their number. */
Representatives representatives_create(size_t bytes, size_t working_bytes, Layout layout);
void representatives_release(Representatives *all);
/* `log_w` is NULL if all are equal. */
void representatives_add(Representatives *all, const uint8_t *spins, const double *log_w,
                         int64_t count);

/* Picks `strata` of a block's, which then weigh the same. Returns ln of the block's weight. */
double representatives_pick(const Representatives *all, int block, int *picked);

static inline const uint8_t *representative(const Representatives *all, int block, int stratum) {
  return all->spins + ((size_t)block * all->strata + stratum) * all->bytes;
}

#endif
