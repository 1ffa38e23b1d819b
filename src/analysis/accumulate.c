#include "analysis/accumulate.h"

#include "estimate/overlap_planes.h"
#include "estimate/overlaps.h"
#include "kernel/arrays.h"
#include "measure/correlator.h"
#include "model/columns.h"
#include "parallel/pipeline.h"

#include <inttypes.h>
#include <omp.h>
#include <string.h>

/* More threads would only wait for their turn to read. Huge configurations leave room for fewer. */
enum { MOST_THREADS = 4, ROOM_BYTES = 64 << 20 };

/* Consecutive samples, with what several estimators need of them. Their log q becomes log w. */
typedef struct {
  SampleTable table;
  int64_t first;
  SampleView view;
  ColumnView columns;
  ScaledWeights weights; /* NULL for chains */
  int32_t *places;       /* of NMCMC, if there is one */
} Chunk;

typedef struct {
  const Job *job;
  Sampling sampling;
  const AnalysisOptions *options;
  Accumulated *all;
  SampleReader reader;
  int64_t unread;             /* the first such sample */
  Chunk chunks[MOST_THREADS]; /* each thread's */
} Pass;

static Chunk chunk_create(const SampleSet *set, Sampling sampling) {
  const SampleTable table = samples_chunk_table(set);
  Chunk chunk = {
      .table = table,
      .view = {table_at(&table, COLUMN_LOG_Q, 0), table_at(&table, COLUMN_ENERGY, 0),
               table_at(&table, COLUMN_MAGNETIZATION, 0), table_at(&table, COLUMN_CONTROL, 0), 0},
      .columns = {.count = model_column_count(&set->record.job.model)},
      .weights = {.of = sampling.is_weighted ? NEW(double, table.capacity) : NULL},
      .places = sampling.is_proposed ? NEW(int32_t, table.capacity) : NULL,
  };
  for (int k = 0; k < chunk.columns.count; k++)
    chunk.columns.of[k] = table_at(&table, COLUMN_MEASURED + k, 0);
  return chunk;
}

static void chunk_destroy(Chunk *chunk) {
  table_destroy(&chunk->table);
  free(chunk->weights.of);
  free(chunk->places);
}

static CorrelatorSums *start_correlations(const RunRecord *record, Layout layout) {
  const Model *model = &record->job.model;
  return column_present(&record->job, COLUMN_CORRELATOR)
             ? correlator_sums_create(model, record->survey.is_ordered != 0,
                                      correlator_rounding(model, record->version), layout)
             : NULL;
}

static CouplingSums *start_couplings(const AnalysisOptions *options, const MomentBasis *basis,
                                     Layout layout) {
  const int count = options->couplings.count;
  double *couplings = NEW(double, count);
  for (int k = 0; k < count; k++)
    couplings[k] = target_at(options->couplings, k);
  CouplingSums *sums = coupling_sums_create(basis, terms_find(&basis->model.terms, options->term),
                                            couplings, count, layout);
  free(couplings);
  return sums;
}

static void start(const Pass *pass, const Chunk *first) {
  const Job *job = pass->job;
  const SampleSet *set = pass->reader.set;
  const Sampling sampling = pass->sampling;
  const Layout layout = {set->totals.count, sampling.chains, sampling.group};
  Accumulated *all = pass->all;
  all->basis = (MomentBasis){job->model, first->view.energy[0]};
  all->level_sums = level_sums_create(&job->model, layout);
  all->columns = column_sums_create(&first->columns, layout);
  all->correlations = start_correlations(&set->record, layout);
  if (pass->options->couplings.count > 0)
    all->couplings = start_couplings(pass->options, &all->basis, layout);
  if (sampling.is_proposed || !sampling.is_weighted)
    all->series = series_create(&all->basis, layout.count, layout.replicas);
  if (sampling.is_weighted) {
    all->nis = nis_create(&all->basis, layout);
    all->log_unit = weights_of(first->view.log_w, first->view.count).largest;
    all->tail = tail_create(layout.count);
  }
  if (job->model.graph) {
    const size_t bytes = row_bytes(column_shape(job, COLUMN_SPINS));
    all->representatives = representatives_create(
        bytes, overlap_planes_bytes(&job->model, overlap_side(&job->model)), layout);
    all->lowest = (LowestSample){INFINITY, .spins = NEW(uint8_t, bytes)};
  }
  if (job_is_resampled(job))
    all->families = families_create((int)sampling.group);
  if (sampling.is_proposed) {
    all->nmcmc = nmcmc_start(job->seed);
    all->nmcmc_columns = column_sums_create(&first->columns, layout);
    all->nmcmc_correlations = start_correlations(&set->record, layout);
  }
  if (job->measure.partitions.count > 0)
    all->information = information_create(job->measure.partitions.count, layout.count);
}

void accumulated_release(Accumulated *all) {
  level_sums_destroy(all->level_sums);
  series_destroy(all->series);
  correlator_sums_destroy(all->correlations);
  correlator_sums_destroy(all->nmcmc_correlations);
  coupling_sums_destroy(all->couplings);
  information_destroy(&all->information);
  free(all->columns.binned.sums);
  free(all->nmcmc_columns.binned.sums);
  representatives_release(&all->representatives);
  free(all->lowest.spins);
  free(all->tail);
  free(all->families.open);
  free(all->nis);
}

static bool read_next(Pass *pass, Chunk *chunk, LanesError *error) {
  chunk->first = pass->unread;
  chunk->view.count = samples_chunk_rows(pass->reader.set, chunk->first);
  pass->unread += chunk->view.count;
  return samples_read_chunk(&pass->reader, chunk->first, &chunk->table, error);
}

static bool weigh(Pass *pass, Chunk *chunk, LanesError *error) {
  const SampleSet *set = pass->reader.set;
  const SampleView *view = &chunk->view;
  const double sum = pass->sampling.is_weighted
                         ? SIMD(weigh_samples)(pass->job->model.beta, view->energy, view->count,
                                               (double *)view->log_w)
                         : SIMD(sum_of)(view->energy, view->count);
  if (!isfinite(sum + SIMD(sum_of)(view->magnetization, view->count)))
    return LANES_FAIL(error, LANES_FAILED,
                      "%s has a sample that is not finite, from sample %" PRId64 " on",
                      set->path.text, chunk->first);
  if (chunk->first == 0)
    start(pass, chunk);
  if (chunk->places)
    SIMD(nmcmc_decide)(&pass->all->nmcmc, view->log_w, (int)view->count, chunk->places);
  return true;
}

static void add_to_nis(Accumulated *all, Chunk *chunk) {
  const SampleView *view = &chunk->view;
  chunk->weights.log_unit = all->log_unit;
  nis_add(all->nis, view, &chunk->weights);
  tail_add(all->tail, view->log_w, view->count);
  weight_histogram_add(&all->weight_histogram, view->log_w, view->count);
  if (all->information.partitions > 0)
    information_add(&all->information, table_at(&chunk->table, COLUMN_INFORMATION, 0), view->count,
                    &chunk->weights, chunk->places);
}

static void add_measurements(Accumulated *all, const Chunk *chunk) {
  const SampleView *view = &chunk->view;
  const float *correlator = table_at(&chunk->table, COLUMN_CORRELATOR, 0);
  column_sums_add(&all->columns, &chunk->columns, view->count, chunk->weights.of, NULL);
  column_sums_add(&all->nmcmc_columns, &chunk->columns, view->count, NULL, chunk->places);
  if (all->correlations)
    correlator_sums_add(all->correlations, correlator, view->magnetization, view->count,
                        chunk->weights.of, NULL);
  if (all->nmcmc_correlations)
    correlator_sums_add(all->nmcmc_correlations, correlator, view->magnetization, view->count, NULL,
                        chunk->places);
}

static void add_spins(Accumulated *all, const Chunk *chunk) {
  const SampleView *view = &chunk->view;
  representatives_add(&all->representatives, table_at(&chunk->table, COLUMN_SPINS, 0), view->log_w,
                      view->count);
  for (int64_t i = 0; i < view->count; i++)
    if (view->energy[i] < all->lowest.energy)
      all->lowest =
          (LowestSample){view->energy[i], chunk->first + i,
                         memcpy(all->lowest.spins, table_at(&chunk->table, COLUMN_SPINS, i),
                                all->representatives.bytes)};
}

enum { READ, WEIGH, NIS, LEVELS, SERIES, MEASUREMENTS, SPINS, COUPLINGS, STAGE_COUNT };

static bool run_stage(void *context, int stage, int thread, LanesError *error) {
  Pass *pass = context;
  Accumulated *all = pass->all;
  Chunk *chunk = &pass->chunks[thread];
  const SampleView *view = &chunk->view;
  const ScaledWeights *weights = chunk->weights.of ? &chunk->weights : NULL;
  switch (stage) {
  case READ:
    return read_next(pass, chunk, error);
  case WEIGH:
    return weigh(pass, chunk, error);
  case NIS:
    if (weights)
      add_to_nis(all, chunk);
    return !all->families.open ||
           families_add(&all->families, view->log_w, table_at(&chunk->table, COLUMN_FAMILY, 0),
                        view->count) ||
           LANES_FAIL(error, LANES_FAILED, "%s has an impossible family",
                      pass->reader.set->path.text);
  case LEVELS:
    return level_sums_add(all->level_sums, view, weights, chunk->places) ||
           LANES_FAIL(error, LANES_FAILED, "%s has an impossible energy",
                      pass->reader.set->path.text);
  case SERIES:
    if (chunk->places)
      nmcmc_measure(&all->nmcmc, view, chunk->places, all->series);
    else if (all->series)
      series_add(all->series, view->energy, view->magnetization, view->count);
    return true;
  case MEASUREMENTS:
    add_measurements(all, chunk);
    return true;
  case SPINS:
    if (all->lowest.spins)
      add_spins(all, chunk);
    return true;
  default:
    if (all->couplings)
      coupling_sums_add(all->couplings, view, &chunk->columns, weights);
    return true;
  }
}

bool accumulate_samples(const SampleSet *set, const AnalysisOptions *options, Accumulated *all,
                        LanesError *error) {
  *all = (Accumulated){0};
  int64_t chunks = 0;
  for (int64_t first = 0; first < set->totals.count; first += samples_chunk_rows(set, first))
    chunks++;
  const int64_t room =
      CEIL_DIV(ROOM_BYTES, samples_chunk_rows(set, 0) * (int64_t)sample_bytes(&set->record.job));
  const int threads = (int)MIN(MIN(omp_get_max_threads(), MOST_THREADS), MIN(chunks, room));
  Pass pass = {&set->record.job, job_sampling(&set->record.job), options, all,
               .reader = {.set = set}};
  for (int k = 0; k < threads; k++)
    pass.chunks[k] = chunk_create(set, pass.sampling);
  const bool ok = pipeline_run(run_stage, &pass, STAGE_COUNT, chunks, threads, error);
  families_finish(&all->families);
  samples_stop_reading(&pass.reader);
  for (int k = 0; k < threads; k++)
    chunk_destroy(&pass.chunks[k]);
  return ok;
}
