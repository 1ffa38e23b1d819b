/* Puts measurements into the rows of a table, a tile at a time. */
#ifndef LANES_SOURCE_RECORDER_H
#define LANES_SOURCE_RECORDER_H

#include "store/columns.h"

/* One thread's. */
typedef struct {
  LanesMeasurement measured;
  const LanesModel *model;
  LanesRow *lines; /* for the correlator; NULL if it is not measured */
  float *values;   /* of one configuration of a chain */
  int count;       /* lanes that wait */
  int64_t rows[LANES_TILE];
} Recorder;

double recorder_bytes(const Job *job);
/* Borrows the job. */
Recorder recorder_create(const Job *job);
void recorder_destroy(Recorder *recorder);

/* The first `count` lanes go to the rows from `row` on. */
void recorder_put_tile(Recorder *recorder, const LanesTile *tile, int count,
                       const SampleTable *table, int64_t row);

/* A chain's states wait until they fill a tile, or until recorder_flush. */
void recorder_put_state(Recorder *recorder, const void *state, const SampleTable *table,
                        int64_t row);
void recorder_flush(Recorder *recorder, const SampleTable *table);

#endif
