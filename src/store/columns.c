#include "store/columns.h"

#include "base/base.h"
#include "measure/correlator.h"

const char *const column_names[COLUMN_COUNT] = {
    "samples/log_q",       "samples/energy",     "samples/magnetization", "samples/control",
    "samples/phi_squared", "samples/correlator", "samples/inner_sums",    "samples/configurations",
};

bool column_present(const Job *job, Column column) {
  if (column == COLUMN_CONTROL)
    return !job->chain && job->sampler.type->has_control;
  if (column == COLUMN_LOG_Q)
    return !job->chain;
  if (column == COLUMN_SQUARE)
    return model_is_field(&job->model);
  if (column == COLUMN_CORRELATOR)
    return job->measure.correlator;
  if (column == COLUMN_INFORMATION)
    return job->measure.partitions.count > 0;
  return column != COLUMN_CONFIGURATIONS || job->sample.configurations;
}

RowShape column_shape(const Job *job, Column column) {
  if (column == COLUMN_CONFIGURATIONS)
    return (RowShape){model_is_field(&job->model) ? STORE_FLOAT : STORE_INT8,
                      lattice_side(&job->model.lattice), lattice_side(&job->model.lattice)};
  if (column == COLUMN_CORRELATOR)
    return (RowShape){STORE_FLOAT, .width = correlator_length(&job->model)};
  if (column == COLUMN_INFORMATION)
    return (RowShape){STORE_DOUBLE, TERM_COUNT, job->measure.partitions.count};
  return (RowShape){.type = STORE_DOUBLE};
}

size_t sample_bytes(const Job *job) {
  size_t bytes = 0;
  for (Column column = 0; column < COLUMN_COUNT; column++)
    bytes += column_present(job, column) ? row_bytes(column_shape(job, column)) : 0;
  return bytes;
}

SampleTable table_create(const Job *job, int64_t capacity) {
  SampleTable table = {.capacity = capacity};
  for (Column column = 0; column < COLUMN_COUNT; column++) {
    table.shape[column] = column_shape(job, column);
    if (column_present(job, column))
      table.data[column] = allocate(capacity, row_bytes(table.shape[column]));
  }
  return table;
}

void table_destroy(SampleTable *table) {
  for (Column column = 0; column < COLUMN_COUNT; column++)
    free(table->data[column]);
}
