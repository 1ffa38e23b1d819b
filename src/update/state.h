/* The configuration of one chain: a field's floats, or a byte for each site with its colour in the
 * ferromagnet of bonds.h. */
#ifndef LANES_UPDATE_STATE_H
#define LANES_UPDATE_STATE_H

#include "kernel/simd.h"
#include "update/update.h"

/* In a mixed start, the first half of the last axis is hot. */
typedef enum { START_COLD, START_HOT, START_MIXED, START_COUNT } ChainStart;

static inline size_t state_bytes(const Model *model) {
  return model_sites(model) * (model_is_field(model) ? sizeof(float) : 1);
}

/* Takes all 32 lanes of the stream. A cold start is the ground state. */
void state_start(const Model *model, ChainStart start, const LanesStream *stream, void *state);

/* One thread's means to read states. It borrows the model. */
typedef struct StateReader StateReader;

double state_reader_bytes(const Model *model);
StateReader *state_reader_create(const Model *model);
void state_reader_destroy(StateReader *reader);

/* Into one lane of `result`, with all of the model's columns. */
void state_measure(StateReader *reader, const void *state, int lane, Measurement *result);
/* The values of all sites, as a tile would hold them. They last until the reader's next use. */
const float *state_values(StateReader *reader, const void *state);

#endif
