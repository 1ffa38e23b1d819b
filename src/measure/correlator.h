/* The correlator of single configurations between planes, for every model:
 *
 *   G(t) = 1/N sum_y S(y) . S(y + t),  for t from 0 to L / 2.
 *
 * It runs along the first longest periodic axis, of side L, and is averaged over the axes that the
 * model's symmetry makes equivalent. S(y) sums a plane's sites, with the phases of the order. A
 * colour counts as a unit vector to a corner of the simplex. */
#ifndef LANES_MEASURE_CORRELATOR_H
#define LANES_MEASURE_CORRELATOR_H

#include "model/model.h"

typedef struct {
  int count, of[MAX_DIMENSIONS]; /* falling */
  int side;
} CorrelatorAxes;

CorrelatorAxes correlator_axes(const Model *model);
int correlator_side(const Lattice *lattice);

static inline int correlator_length(const Model *model) {
  return correlator_side(&model->lattice) / 2 + 1;
}

/* How far rounding may move each G(t), relative to G(0). */
double correlator_rounding(const Model *model, int64_t format_version);

/* One thread's. */
typedef struct {
  const Model *model;
  CorrelatorAxes axes;
  int channels;   /* the components of S */
  float *phases;  /* [channel][site]; NULL where the order is uniform */
  LanesRow *sums; /* [axis][plane][channel] */
} Correlator;

double correlator_bytes(const Model *model);
/* Borrows the model. */
Correlator *correlator_create(const Model *model);
void correlator_destroy(Correlator *correlator);

/* The rows of `sums` that are in use. */
static inline size_t correlator_sum_rows(const Correlator *correlator) {
  return (size_t)correlator->axes.count * correlator->axes.side * correlator->channels;
}

/* Adds a tile's whole lines, from site number `first` up to `end`. They start at `sites`. */
SIMD_DECLARE(void, correlator_add_sites,
             (const Correlator *correlator, const LanesRow *sites, int first, int end));
/* Each lane's order parameter, from the sums of all its sites. */
void correlator_find_order(const Correlator *correlator, double order[LANES_TILE]);

/* These fill the sums: of a tile, or of one configuration into one lane, from lane 0 up. */
SIMD_DECLARE(void, correlator_take_tile, (Correlator * correlator, const LanesRow *sites));
SIMD_DECLARE(void, correlator_take_one, (Correlator * correlator, const float *sites, int lane));

/* Writes lane l's correlator to results[l], unless that is NULL. */
SIMD_DECLARE(void, correlator_finish, (Correlator * correlator, float *const results[LANES_TILE]));

#endif
