/* The windows for sites that hold one number each. They follow from the terms and the waves. */
#ifndef LANES_SAMPLER_FRONTIER_SCALAR_WINDOWS_H
#define LANES_SAMPLER_FRONTIER_SCALAR_WINDOWS_H

#include "sampler/frontier/border.h"

enum { MAX_WAVE_CHANNELS = 4, MAX_SCALAR_CHANNELS = 2 + MAX_WAVE_CHANNELS };

/* What a channel sums, with f = (value - centre) * scale. */
typedef enum {
  PART_VALUE,  /* f */
  PART_REAL,   /* f exp(2 pi i k.x), for a wave that is real */
  PART_COSINE, /* its real part, for one that is not */
  PART_SINE,
  PART_SQUARE, /* 2 f^2 - 1 */
  PART_BOND,   /* f times its drawn neighbours in the slab */
} ChannelPart;

/* Channel 0 is the value. At most one channel is even, and comes last. */
typedef struct {
  float centre, scale;
  Order waves; /* all but k = 0 */
  int count, odd_count;
  struct {
    ChannelPart part;
    int wave;
  } of[MAX_SCALAR_CHANNELS];
} ScalarChannels;

/* Sets the border's channels and windows, given its stack. The two windows of a wave that is not
 * real follow each other. */
ScalarChannels scalar_windows_choose(const Model *model, Border *border);

/* Adds those for three dimensions that the border does not have yet. */
void scalar_windows_add_plane(Border *border);

#endif
