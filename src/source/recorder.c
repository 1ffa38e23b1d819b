#include "source/recorder.h"
#include "base/base.h"
#include "measure/correlator.h"
#include "update/state.h"

#include <string.h>

static size_t line_rows(const Job *job) {
  return job->measure.correlator ? correlator_rows(&job->model) : 0;
}

static size_t value_count(const Job *job) {
  return job->chain ? model_sites(&job->model) : 0;
}

double recorder_bytes(const Job *job) {
  return (double)(line_rows(job) * sizeof(LanesRow) + value_count(job) * sizeof(float));
}

Recorder recorder_create(const Job *job) {
  return (Recorder){.model = &job->model,
                    .lines = line_rows(job) ? NEW(LanesRow, line_rows(job)) : NULL,
                    .values = NEW(float, value_count(job))};
}

void recorder_destroy(Recorder *recorder) {
  free(recorder->lines);
  free(recorder->values);
}

static void put_column(const Recorder *recorder, const SampleTable *table, Column column,
                       const double *values) {
  for (int l = 0; table->data[column] && l < recorder->count; l++)
    ((double *)table->data[column])[recorder->rows[l]] = values[l];
}

void recorder_flush(Recorder *recorder, const SampleTable *table) {
  put_column(recorder, table, COLUMN_ENERGY, recorder->measured.energy);
  put_column(recorder, table, COLUMN_MAGNETIZATION, recorder->measured.magnetization);
  put_column(recorder, table, COLUMN_SQUARE, recorder->measured.square);
  if (recorder->lines && recorder->count > 0) {
    float *results[LANES_TILE];
    for (int l = 0; l < recorder->count; l++)
      results[l] = table_at(table, COLUMN_CORRELATOR, recorder->rows[l]);
    SIMD(correlator_finish)(recorder->model, recorder->lines, recorder->count, results);
  }
  recorder->count = 0;
}

/* The sites from `first` up to `end` of one configuration, whose values are `step` floats apart. */
static void put_sites(const SampleTable *table, int64_t row, const float *values, ptrdiff_t step,
                      int first, int end) {
  void *out = table_at(table, COLUMN_CONFIGURATIONS, row);
  for (int site = first; site < end; site++) {
    if (table->shape[COLUMN_CONFIGURATIONS].type == STORE_FLOAT)
      ((float *)out)[site] = values[site * step];
    else
      ((int8_t *)out)[site] = (int8_t)values[site * step];
  }
}

void recorder_put_tile(Recorder *recorder, const LanesTile *tile, int count,
                       const SampleTable *table, int64_t row) {
  enum { STRETCH = 64 }; /* sites that stay in cache while every lane passes over them */
  const Model *model = recorder->model;
  const int sites = model_sites(model);
  for (recorder->count = 0; recorder->count < count; recorder->count++)
    recorder->rows[recorder->count] = row + recorder->count;
  model_measure(model, tile->sites, &recorder->measured);
  if (recorder->lines)
    SIMD(correlator_take_tile)(model, tile->sites, recorder->lines);
  for (int first = 0; table->data[COLUMN_CONFIGURATIONS] && first < sites; first += STRETCH)
    for (int l = 0; l < count; l++)
      put_sites(table, row + l, (const float *)tile->sites + l, LANES_TILE, first,
                MIN(first + STRETCH, sites));
  put_column(recorder, table, COLUMN_LOG_Q, tile->log_q);
  put_column(recorder, table, COLUMN_CONTROL, tile->control);
  recorder_flush(recorder, table);
}

void recorder_put_state(Recorder *recorder, const void *state, const SampleTable *table,
                        int64_t row) {
  const Model *model = recorder->model;
  const int sites = model_sites(model), lane = recorder->count++;
  recorder->rows[lane] = row;
  state_measure(model, state, lane, &recorder->measured);
  if (recorder->lines || table->data[COLUMN_CONFIGURATIONS])
    SIMD(state_values)(model, state, 0, sites, recorder->values);
  if (recorder->lines)
    SIMD(correlator_take_one)(model, recorder->values, lane, recorder->lines);
  if (table->data[COLUMN_CONFIGURATIONS])
    put_sites(table, row, recorder->values, 1, 0, sites);
  if (recorder->count == LANES_TILE)
    recorder_flush(recorder, table);
}
