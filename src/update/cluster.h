/* Cluster algorithms for models of colours. Equal neighbours bond with probability 1 - exp(-K). */
#ifndef LANES_UPDATE_CLUSTER_H
#define LANES_UPDATE_CLUSTER_H

#include "kernel/random.h"
#include "update/update.h"

extern const UpdateType wolff_type, swendsen_wang_type;

enum { PATTERNS = 16, PATTERNS_AT_ONCE = 2 * RANDOM_WORDS };

/* The chances of several bonds at once, so that one random word decides them all. */
typedef struct {
  int count;
  int32_t ends[PATTERNS]; /* the distribution function, over signed words */
} BondLaw;

/* Bit k of a pattern is bond k. Spends the stream's blocks `block` and `block` + 2^31. */
SIMD_DECLARE(void, bond_patterns,
             (const BondLaw *law, const LanesStream *stream, uint32_t block, uint8_t *patterns));

/* Steps from a site to some of its four neighbours. */
typedef int32_t Steps __attribute__((vector_size(16), aligned(4), may_alias));

typedef struct {
  BondLaw law;
  Steps steps[9][PATTERNS]; /* for each kind of edge: the steps that a pattern picks, packed */
  uint8_t *edges;           /* of each site */
  int32_t queue[];
} WolffWork;

SIMD_DECLARE(void, wolff_sweep,
             (const Model *model, const Tally *tuning, const LanesStream *stream, uint8_t *colours,
              Tally *tally, WolffWork *work));

typedef struct {
  BondLaw law;
  int32_t *joins; /* of one row */
  uint8_t *bonds, *fresh;
  int32_t parents[];
} SwendsenWangWork;

/* A site's bonds, in SwendsenWangWork. */
enum { BOND_LEFT = 1, BOND_UP = 2 };

/* Gives each cluster of equal colours under work->bonds a new colour. Spends blocks from `block`
 * on. */
SIMD_DECLARE(void, recolour_clusters,
             (int L, int colour_count, const LanesStream *stream, uint32_t block, uint8_t *colours,
              SwendsenWangWork *work));

SIMD_DECLARE(void, swendsen_wang_sweep,
             (const Model *model, const LanesStream *stream, uint8_t *colours,
              SwendsenWangWork *work));

#endif
