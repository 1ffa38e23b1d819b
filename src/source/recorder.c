#include "source/recorder.h"

#include "model/columns.h"
#include "model/packed_spins.h"

static bool reads_states(const Job *job) {
  return job->update && job->update->width == 1;
}

double recorder_bytes(const Job *job) {
  return (job->measure.correlator ? correlator_bytes(&job->model) : 0) +
         (reads_states(job) ? state_reader_bytes(&job->model) : 0);
}

Recorder recorder_create(const Job *job) {
  return (Recorder){.model = &job->model,
                    .correlator = job->measure.correlator ? correlator_create(&job->model) : NULL,
                    .reader = reads_states(job) ? state_reader_create(&job->model) : NULL};
}

void recorder_destroy(Recorder *recorder) {
  correlator_destroy(recorder->correlator);
  if (recorder->reader)
    state_reader_destroy(recorder->reader);
}

static void put_column(const Recorder *recorder, const SampleTable *table, Column column,
                       const double *values) {
  for (int l = recorder->first; table->data[column] && l < recorder->end; l++)
    ((double *)table->data[column])[recorder->rows[l]] = values[l];
}

void recorder_flush(Recorder *recorder, const SampleTable *table) {
  put_column(recorder, table, COLUMN_ENERGY, recorder->measured.energy);
  put_column(recorder, table, COLUMN_MAGNETIZATION, recorder->measured.magnetization);
  for (int k = model_column_count(recorder->model) - 1; k >= 0; k--)
    put_column(recorder, table, COLUMN_MEASURED + k, recorder->measured.columns[k]);
  if (recorder->correlator && recorder->end > 0) {
    float *results[LANES_TILE] = {0};
    for (int l = recorder->first; l < recorder->end; l++)
      results[l] = table_at(table, COLUMN_CORRELATOR, recorder->rows[l]);
    SIMD(correlator_finish)(recorder->correlator, results);
  }
  recorder->first = recorder->end = 0;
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

void recorder_put_tile(Recorder *recorder, const LanesTile *tile, int first, int count,
                       const SampleTable *table, int64_t row) {
  model_measure(recorder->model, tile->sites, &recorder->measured);
  if (recorder->correlator)
    SIMD(correlator_take_tile)(recorder->correlator, tile->sites);
  recorder_put_measured(recorder, tile, first, count, table, row);
}

void recorder_put_measured(Recorder *recorder, const LanesTile *tile, int first, int count,
                           const SampleTable *table, int64_t row) {
  enum { PIECE = 64 }; /* sites that stay in cache while every lane passes over them */
  const int sites = model_sites(recorder->model);
  recorder->first = first;
  recorder->end = first + count;
  for (int k = 0; k < count; k++)
    recorder->rows[first + k] = row + k;

  for (int site = 0; table->data[COLUMN_CONFIGURATIONS] && site < sites; site += PIECE)
    for (int k = 0; k < count; k++)
      put_sites(table, row + k, (const float *)tile->sites + first + k, LANES_TILE, site,
                MIN(site + PIECE, sites));
  if (table->data[COLUMN_SPINS])
    SIMD(pack_spins)(tile->sites, sites, first, count, table_at(table, COLUMN_SPINS, row));
  put_column(recorder, table, COLUMN_LOG_Q, tile->log_q);
  put_column(recorder, table, COLUMN_CONTROL, tile->control);
  recorder_flush(recorder, table);
}

void recorder_put_state(Recorder *recorder, const void *state, const SampleTable *table,
                        int64_t row) {
  const int lane = recorder->end++;
  const bool stores_sites = table->data[COLUMN_CONFIGURATIONS] != NULL;
  recorder->rows[lane] = row;
  state_measure(recorder->reader, state, lane, &recorder->measured);
  const float *values =
      recorder->correlator || stores_sites ? state_values(recorder->reader, state) : NULL;
  if (recorder->correlator)
    SIMD(correlator_take_one)(recorder->correlator, values, lane);
  if (stores_sites)
    put_sites(table, row, values, 1, 0, model_sites(recorder->model));
  if (recorder->end == LANES_TILE)
    recorder_flush(recorder, table);
}
