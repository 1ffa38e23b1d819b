/* A Markov chain's configuration, whether of colours or of a field. */
#ifndef LANES_UPDATE_STATE_H
#define LANES_UPDATE_STATE_H

#include "kernel/simd.h"
#include "update/update.h"

/* In a mixed start, half of the rows are ordered. */
typedef enum { START_COLD, START_HOT, START_MIXED, START_COUNT } ChainStart;

static inline size_t state_bytes(const LanesModel *model) {
  return lanes_site_count(model) * (lanes_is_field(model) ? sizeof(float) : 1);
}

/* Takes all 32 lanes of the stream. */
void state_start(const LanesModel *model, ChainStart start, const LanesStream *stream, void *state);

/* Into one lane of `result`. */
void state_measure(const LanesModel *model, const void *state, int lane, LanesMeasurement *result);

/* The values of `count` sites from `first` on. */
SIMD_DECLARE(void, state_values,
             (const LanesModel *model, const void *state, int first, int count, float *values));

#endif
