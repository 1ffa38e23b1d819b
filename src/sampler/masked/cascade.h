/* A sampler made of masked nets that run in turn, each at one or more places on the lattice.
 * van, han and the conditional nets differ only in the levels that they add.
 *
 * For more than two values, a net runs once for each, sees which sites have that value, and gives
 * its logit. Colours share the weights, so q is symmetric under every permutation of them. Other
 * values each have their own copy. */
#ifndef LANES_SAMPLER_MASKED_CASCADE_H
#define LANES_SAMPLER_MASKED_CASCADE_H

#include "sampler/labels.h"
#include "sampler/masked/masked_net.h"

/* A cascade may hold several regions, which share its nets; one pass draws one of them. */
enum { CASCADE_MAX_REGIONS = 16 };

typedef struct {
  MaskedNet net;
  int starts[CASCADE_MAX_REGIONS + 1]; /* of each region's uses */
  int *lattice_sites;                  /* for each use: the context, then the sites drawn */
} CascadeLevel;

static inline int cascade_uses(const CascadeLevel *level, int region) {
  return level->starts[region + 1] - level->starts[region];
}

typedef struct {
  Sampler sampler;
  CascadeLevel *levels;
  int level_count, region_count;
  int channels; /* passes in one use of a net */
  Labels labels;
  size_t colour_rows;    /* from one colour's weights to the next; 0 if they share them */
  size_t largest_record; /* of one use */
} Cascade;

typedef struct {
  int region;
  bool keeps_records; /* of every use of every net, for the gradient */
  LanesRow rows[];    /* one record's worth of scratch, then those records */
} CascadeWork;

Cascade *cascade_create(const Model *model, const SamplerOptions *options);
/* Takes over `lattice_sites`. All uses must have the same shape. They belong to region 0, unless
 * the caller changes `starts`. */
CascadeLevel *cascade_add_level(Cascade *cascade, const SamplerOptions *options, int context,
                                int sites, int uses, int *lattice_sites);
Sampler *cascade_finish(Cascade *cascade);

/* False if the region is all heat bath, so that q is exact. */
bool cascade_region_has_weights(const Cascade *cascade, int region);

/* Draws the sites that are not `held` (NULL holds none), or with no stream scores them. */
SIMD_DECLARE(void, cascade_forward,
             (const Cascade *cascade, const LanesRow *weights, const LanesStream *stream,
              const bool *held, LanesTile *tile, CascadeWork *work));
SIMD_DECLARE(void, cascade_backward,
             (const Cascade *cascade, const LanesRow *weights, const LanesRow *c,
              LanesRow *gradient, CascadeWork *work));

#endif
