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
  COLUMN_SQUARE,
  COLUMN_CORRELATOR,
  COLUMN_INFORMATION,
  COLUMN_CONFIGURATIONS,
  COLUMN_COUNT
} Column;

extern const char *const column_names[COLUMN_COUNT];

/* Samples in memory, column by column. */
typedef struct {
  RowShape shape[COLUMN_COUNT];
  char *data[COLUMN_COUNT]; /* NULL for a column that the job does not have */
  int64_t capacity;
} SampleTable;

bool column_present(const Job *job, Column column);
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
