/* Finds what a net has lost of a model with valleys, by scoring the states of a trail. */
#ifndef LANES_SURVEY_WITNESSES_H
#define LANES_SURVEY_WITNESSES_H

#include "sampler/sampler.h"
#include "survey/probes.h"

/* A net, with a tile and scratch memory for it. */
typedef struct {
  const Sampler *sampler;
  const LanesRow *weights;
  LanesTile tile;
  void *work;
} Scorer;

/* With the same result on any number of threads. */
void witnesses_find(Scorer *scorer, uint64_t seed, int threads, Witness witnesses[LANES_TILE]);

#endif
