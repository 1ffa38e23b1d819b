/* The flow sampler (Albergo, Kanwar, Shanahan, arXiv:1904.12072): white noise goes through a
 * spectral layer, then through coupling layers on alternate colours of the checkerboard. */
#ifndef LANES_SAMPLER_FLOW_FLOW_H
#define LANES_SAMPLER_FLOW_FLOW_H

#include "sampler/flow/spectral.h"
#include "sampler/sampler.h"

enum { FLOW_MAX_LAYERS = 64 };

typedef struct {
  Sampler sampler;
  float centre, unit; /* the layers work on (phi - centre) / unit */
  Spectral *spectral; /* or NULL; its weights come first */
  int layer_count;
  CouplingLayer layers[FLOW_MAX_LAYERS];
} Flow;

typedef struct {
  LanesRow *noise, *halves[2];
  LanesRow *field; /* whole, for the spectral layer */
  SpectralRecord spectral;
  CouplingScratch scratch;
  CouplingRecord records[FLOW_MAX_LAYERS]; /* all the same, unless it is for training */
  LanesRow rows[];
} FlowWork;

/* Draws the tile, or with no stream scores it. */
SIMD_DECLARE(void, flow_run,
             (const Flow *flow, const LanesRow *weights, const LanesStream *stream, LanesTile *tile,
              FlowWork *work));

/* `force` is not used by GRADIENT_REINFORCE, for which the objective is the sum of c log q. */
SIMD_DECLARE(void, flow_differentiate,
             (const Flow *flow, const LanesRow *weights, Estimator estimator, const LanesRow *c,
              LanesRow *force, LanesRow *gradient, FlowWork *work));

#endif
