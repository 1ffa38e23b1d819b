/* Swendsen and Wang's update, which gives every cluster a new colour. */
#ifndef LANES_UPDATE_SWENDSEN_WANG_H
#define LANES_UPDATE_SWENDSEN_WANG_H

#include "lattice/helix.h"
#include "update/cluster.h"
#include "update/update.h"

/* Its work serves the signs of a field too. */
extern const UpdateType swendsen_wang_type;

typedef struct {
  int count; /* of the steps of cluster_bonds */
  Helix helices[MAX_CLUSTERS];
  BondLaw laws[MAX_CLUSTERS / GROUP_BONDS];
  size_t padded_sites;
  uint8_t *bonds; /* [group][padded_sites]: a pattern */
  uint8_t *fresh; /* a colour for each cluster */
  _Alignas(64) int32_t parents[];
} SwendsenWangWork;

/* Gives each cluster of equal colours under work->bonds a new colour. Spends blocks from `block`
 * on. */
SIMD_DECLARE(void, recolour_clusters,
             (int sites, int colour_count, const LanesStream *stream, uint32_t block,
              uint8_t *colours, SwendsenWangWork *work));

SIMD_DECLARE(void, swendsen_wang_sweep,
             (const Model *model, const LanesStream *stream, uint8_t *colours,
              SwendsenWangWork *work));

#endif
