/* What is stored for each sample. */
#ifndef LANES_STORE_COLUMNS_H
#define LANES_STORE_COLUMNS_H

#include "job/job.h"
#include "store/file.h"

typedef enum {
  COLUMN_LOG_Q,
  COLUMN_ENERGY,
  COLUMN_MAGNETIZATION,
  COLUMN_CONTROL,
  COLUMN_NET_LOG_Q,
  COLUMN_FAMILY,
  COLUMN_CORRELATOR,
  COLUMN_INFORMATION,
  COLUMN_CONFIGURATIONS,
  COLUMN_SPINS,    /* of a graph, packed: for overlaps and the lowest state */
  COLUMN_MEASURED, /* the first of the model's own */
  COLUMN_COUNT = COLUMN_MEASURED + MAX_MEASURED
} Column;

/* Of its dataset. */
typedef struct {
  char text[64];
} ColumnName;

/* Samples in memory, column by column. */
typedef struct {
  ColumnName name[COLUMN_COUNT];
  RowShape shape[COLUMN_COUNT];
  char *data[COLUMN_COUNT]; /* NULL for a column that the job does not have */
  int64_t capacity;
} SampleTable;

bool column_present(const Job *job, Column column);
/* Whether some column needs whole configurations. */
static inline bool columns_hold_sites(const Job *job) {
  return column_present(job, COLUMN_CONFIGURATIONS) || column_present(job, COLUMN_SPINS);
}
ColumnName column_name(const Job *job, Column column);
/* [z][y][x], without the axes that it lacks. */
RowShape lattice_row_shape(const Lattice *lattice, StoreType type);
RowShape column_shape(const Job *job, Column column);
/* Of one sample, over all its columns. */
size_t sample_bytes(const Job *job);

SampleTable table_create(const Job *job, int64_t capacity);
void table_destroy(SampleTable *table);

/* NULL for a column that the table does not have. */
static inline void *table_at(const SampleTable *table, Column column, int64_t row) {
  char *data = table->data[column];
  return data ? data + (size_t)row * row_bytes(table->shape[column]) : NULL;
}

#endif
