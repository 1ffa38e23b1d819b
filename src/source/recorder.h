/* Puts measurements into the rows of a table, a tile at a time. */
#ifndef LANES_SOURCE_RECORDER_H
#define LANES_SOURCE_RECORDER_H

#include "measure/correlator.h"
#include "store/columns.h"
#include "update/state.h"

/* One thread's. */
typedef struct {
  Measurement measured;
  const Model *model;
  Correlator *correlator; /* NULL if it is not measured */
  StateReader *reader;    /* for chains that run one by one; NULL otherwise */
  int first, end;         /* the lanes that wait */
  int64_t rows[LANES_TILE];
} Recorder;

double recorder_bytes(const Job *job);
/* Borrows the job. */
Recorder recorder_create(const Job *job);
void recorder_destroy(Recorder *recorder);

/* The `count` lanes from `first` on go to the rows from `row` on. */
void recorder_put_tile(Recorder *recorder, const LanesTile *tile, int first, int count,
                       const SampleTable *table, int64_t row);

/* The same, if the caller has filled `measured` and the correlator's sums. */
void recorder_put_measured(Recorder *recorder, const LanesTile *tile, int first, int count,
                           const SampleTable *table, int64_t row);

/* A chain's states wait until they fill a tile, or until recorder_flush. */
void recorder_put_state(Recorder *recorder, const void *state, const SampleTable *table,
                        int64_t row);
void recorder_flush(Recorder *recorder, const SampleTable *table);

#endif
