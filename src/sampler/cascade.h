/* A sampler made of masked nets that run in turn, each at one or more places on the lattice.
 * van and han differ only in the levels that they add.
 *
 * For Potts, the same net runs once for each colour, sees only which sites have that colour, and
 * gives its logit. So q is symmetric under every permutation of the colours. */
#ifndef LANES_SAMPLER_CASCADE_H
#define LANES_SAMPLER_CASCADE_H

#include "kernel/simd.h"
#include "sampler/masked_net.h"

enum { CASCADE_MAX_LEVELS = 16 };

typedef struct {
  MaskedNet net;
  int uses;
  int *lattice_sites; /* for each use: the context, then the sites drawn */
} CascadeLevel;

typedef struct {
  LanesSampler sampler;
  CascadeLevel levels[CASCADE_MAX_LEVELS];
  int level_count;
  int channels;          /* passes in one use of a net */
  size_t largest_record; /* of one use */
} Cascade;

typedef struct {
  bool keeps_records; /* of every use of every net, for the gradient */
  LanesRow rows[];    /* one record's worth of scratch, then those records */
} CascadeWork;

Cascade *cascade_create(const LanesModel *model, const LanesSamplerOptions *options);
/* Takes over `lattice_sites`. All uses must have the same shape. */
void cascade_add_level(Cascade *cascade, const LanesSamplerOptions *options, int context, int sites,
                       int uses, int *lattice_sites);
LanesSampler *cascade_finish(Cascade *cascade);

/* Draws the sites that are not `held` (NULL holds none), or with no stream scores them. */
SIMD_DECLARE(void, cascade_forward,
             (const Cascade *cascade, const LanesRow *weights, const LanesStream *stream,
              const bool *held, LanesTile *tile, CascadeWork *work));
SIMD_DECLARE(void, cascade_backward,
             (const Cascade *cascade, const LanesRow *weights, const LanesRow *c,
              LanesRow *gradient, CascadeWork *work));

#endif
