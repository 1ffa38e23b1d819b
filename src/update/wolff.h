/* Wolff's update, which grows and flips one cluster at a time. */
#ifndef LANES_UPDATE_WOLFF_H
#define LANES_UPDATE_WOLFF_H

#include "update/cluster.h"
#include "update/update.h"

extern const UpdateType wolff_type;

/* Differences of site numbers, to some of a group's neighbours. One that is missing has 0: the site
 * itself has changed colour by the time it looks, and so it never bonds. */
typedef int32_t Steps __attribute__((vector_size(16), aligned(4), may_alias));

/* Sites with the same steps have the same kind of edge. Four steps cut each axis into five. */
enum { MAX_EDGE_KINDS = 5 * 5 * 5 };

/* Both directions of two bonds, or of the last one. */
typedef struct {
  Steps steps[MAX_EDGE_KINDS][PATTERNS]; /* those that a pattern picks, packed */
  uint8_t patterns[PATTERNS_AT_ONCE];
  BondLaw law;
} WolffGroup;

typedef struct {
  int directions;
  int32_t *queue;
  uint8_t *edges; /* [site][group]: the kind */
  _Alignas(64) WolffGroup groups[];
} WolffWork;

SIMD_DECLARE(void, wolff_sweep,
             (const Model *model, const Tally *tuning, const LanesStream *stream, uint8_t *colours,
              Tally *tally, WolffWork *work));

#endif
