/* Configurations as bits, plane by plane along each axis, so that counting bits gives overlaps. */
#ifndef LANES_ESTIMATE_OVERLAP_PLANES_H
#define LANES_ESTIMATE_OVERLAP_PLANES_H

#include "model/model.h"

typedef struct {
  int sites, axes, planes, words; /* the last of a plane */
  double (*phases)[2];            /* of each plane */
  int *places;                    /* [axis][site]: its bit in a configuration */
  uint64_t *bits;                 /* [configuration][axis][plane][word] */
} OverlapPlanes;

/* Of one configuration, at most. */
size_t overlap_planes_bytes(const Model *model, int side);
/* Along the periodic axes with that side. With a side of 0, all sites are one plane. */
OverlapPlanes overlap_planes_create(const Model *model, int side, int configurations);
void overlap_planes_release(OverlapPlanes *planes);
/* `spins` is packed as the samples store it. */
void overlap_planes_put(OverlapPlanes *planes, int configuration, const uint8_t *spins);

static inline uint64_t *overlap_planes_of(const OverlapPlanes *planes, int configuration) {
  return planes->bits + (size_t)configuration * planes->axes * planes->planes * planes->words;
}

typedef struct {
  int differing;      /* sites */
  double at_momentum; /* |q(k)|^2 */
} PairOverlap;

SIMD_DECLARE(PairOverlap, overlap_of_pair, (const OverlapPlanes *planes, int first, int second));

#endif
