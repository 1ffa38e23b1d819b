/* The unit of work: 32 configurations side by side, one in each SIMD lane. */
#ifndef LANES_TILE_H
#define LANES_TILE_H

#include <stdint.h>

enum { LANES_TILE = 32 };

/* One quantity for every sample of a tile. Weights use the same shape: 32 to a row. */
typedef struct {
  _Alignas(64) float lane[LANES_TILE];
} LanesRow;

typedef struct {
  LanesRow *sites; /* one row for each; x runs fastest, so (x, y) is at y * L + x */
  double log_q[LANES_TILE];
  double control[LANES_TILE]; /* from some samplers: follows the energy, with mean 0 under q */
} LanesTile;

/* Streams with different purposes are independent. Stored runs depend on these values. */
typedef enum {
  LANES_FOR_WEIGHTS = 1,
  LANES_FOR_TRAINING = 2,
  LANES_FOR_SAMPLING = 3,
  LANES_FOR_NMCMC = 4,
  LANES_FOR_HOT_STARTS = 5,
  LANES_FOR_ANCHORS = 6,
  LANES_FOR_ANCHOR_SHIFTS = 7,
  LANES_FOR_PROBES = 8,
  LANES_FOR_BORDERS = 9,
  LANES_FOR_PILOT = 10,
  LANES_FOR_SURVEY = 11,
  LANES_FOR_RESAMPLING = 12,
  LANES_FOR_GLIMPSE = 13,
  LANES_FOR_FLOORS = 14,
  LANES_FOR_DISORDER = 15,
  LANES_FOR_INNER_SUMS = 16, /* and all above it: one for each region and draw */
} LanesPurpose;

/* Random numbers belong to a sample, never to a rank or thread: lane l is sample first + l. */
typedef struct {
  uint64_t seed;
  LanesPurpose purpose;
  uint64_t first;
} LanesStream;

#endif
