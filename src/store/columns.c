#include "store/columns.h"

#include "measure/correlator.h"
#include "model/columns.h"
#include "model/packed_spins.h"

bool column_present(const Job *job, Column column) {
  switch (column) {
  case COLUMN_LOG_Q:
    return job_sampling(job).is_weighted;
  case COLUMN_CONTROL:
    return job_sampling(job).is_proposed && job->sampler.type->has_control;
  case COLUMN_NET_LOG_Q:
  case COLUMN_FAMILY:
    return job_is_resampled(job);
  case COLUMN_CORRELATOR:
    return job->measure.correlator;
  case COLUMN_INFORMATION:
    return job->measure.partitions.count > 0;
  case COLUMN_CONFIGURATIONS:
    return job->sample.configurations;
  case COLUMN_SPINS:
    return job->model.graph != NULL;
  default:
    return (int)column < COLUMN_MEASURED + model_column_count(&job->model);
  }
}

ColumnName column_name(const Job *job, Column column) {
  static const char *const names[COLUMN_MEASURED] = {
      "log_q",  "energy",     "magnetization", "control",        "net_log_q",
      "family", "correlator", "inner_sums",    "configurations", "spins_packed"};
  ColumnName name = {""};
  const ModelColumn own = column < COLUMN_MEASURED
                              ? (ModelColumn){.stored_name = names[column], .term = NO_TERM}
                              : model_columns(&job->model).of[column - COLUMN_MEASURED];
  append(name.text, sizeof name.text, "samples/%s%s", own.term == NO_TERM ? "" : "terms/",
         own.stored_name);
  return name;
}

RowShape lattice_row_shape(const Lattice *lattice, StoreType type) {
  return (RowShape){type, lattice->side[0], lattice->dimensions > 1 ? lattice->side[1] : 0,
                    lattice->dimensions > 2 ? lattice->side[2] : 0};
}

RowShape column_shape(const Job *job, Column column) {
  const Model *model = &job->model;
  if (column == COLUMN_CONFIGURATIONS) {
    bool is_whole = !model_is_field(model);
    for (int c = 0; c < model->values.count; c++)
      is_whole &= model->values.of[c] == floor(model->values.of[c]);
    return lattice_row_shape(&model->lattice, is_whole ? STORE_INT8 : STORE_FLOAT);
  }
  if (column == COLUMN_SPINS)
    return (RowShape){STORE_UINT8, .width = packed_spins_bytes(model_sites(model))};
  if (column == COLUMN_CORRELATOR)
    return (RowShape){STORE_FLOAT, .width = correlator_length(model)};
  if (column == COLUMN_INFORMATION)
    return (RowShape){STORE_DOUBLE, TERM_COUNT, .height = job->measure.partitions.count};
  return (RowShape){.type = column == COLUMN_FAMILY ? STORE_INT64 : STORE_DOUBLE};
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
    if (!column_present(job, column))
      continue;
    table.name[column] = column_name(job, column);
    table.shape[column] = column_shape(job, column);
    table.data[column] = allocate(capacity, row_bytes(table.shape[column]));
  }
  return table;
}

void table_destroy(SampleTable *table) {
  for (Column column = 0; column < COLUMN_COUNT; column++)
    free(table->data[column]);
}
