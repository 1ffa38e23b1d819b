#include "analysis/accumulate.h"

#include "kernel/arrays.h"
#include "measure/correlator.h"
#include "parallel/pipeline.h"

#include <inttypes.h>
#include <omp.h>

/* More threads would only wait for their turn to read. Huge configurations leave room for fewer. */
enum { MOST_THREADS = 4, ROOM_BYTES = 64 << 20 };

/* Consecutive samples, with what several estimators need of them. A net's log q becomes log w. */
typedef struct {
  SampleTable table;
  int64_t first;
  SampleView view;
  CorrelatorView correlators;
  ScaledWeights weights;
  int32_t *places; /* of NMCMC; these two are NULL for chains */
} Chunk;

typedef struct {
  const Job *job;
  Accumulated *all;
  SampleReader reader;
  int64_t unread;             /* the first such sample */
  Chunk chunks[MOST_THREADS]; /* each thread's */
} Pass;

static Chunk chunk_create(const SampleSet *set) {
  const SampleTable table = samples_chunk_table(set);
  Chunk chunk = {
      .table = table,
      .view = {table_at(&table, COLUMN_LOG_Q, 0), table_at(&table, COLUMN_ENERGY, 0),
               table_at(&table, COLUMN_MAGNETIZATION, 0), table_at(&table, COLUMN_CONTROL, 0), 0},
      .correlators = {table_at(&table, COLUMN_MAGNETIZATION, 0), table_at(&table, COLUMN_SQUARE, 0),
                      table_at(&table, COLUMN_CORRELATOR, 0),
                      correlator_rounding(&set->record.job.model, set->record.version)},
  };
  if (!set->record.job.chain) {
    chunk.weights.of = NEW(double, table.capacity);
    chunk.places = NEW(int32_t, table.capacity);
  }
  return chunk;
}

static void chunk_destroy(Chunk *chunk) {
  table_destroy(&chunk->table);
  free(chunk->weights.of);
  free(chunk->places);
}

static void start(const Job *job, int64_t count, const Chunk *first, Accumulated *all) {
  const int replicas = job->chain ? job->sample.chains : 1;
  const MomentBasis basis = all->basis = (MomentBasis){job->model, first->view.energy[0]};
  all->series = series_create(&basis, count, replicas);
  all->level_sums = level_sums_create(&job->model, count, replicas);
  all->correlations = correlator_sums_create(&job->model, &first->correlators, count, replicas);
  if (job->chain)
    return;
  all->nis = nis_create(&basis, count);
  all->log_unit = weights_of(first->view.log_w, first->view.count).largest;
  all->tail = tail_create(count);
  all->nmcmc = nmcmc_start(job->seed);
  all->nmcmc_correlations = correlator_sums_create(&job->model, &first->correlators, count, 1);
  if (job->measure.partitions.count > 0)
    all->information = information_create(job->measure.partitions.count, count);
}

void accumulated_release(Accumulated *all) {
  level_sums_destroy(all->level_sums);
  series_destroy(all->series);
  correlator_sums_destroy(all->correlations);
  correlator_sums_destroy(all->nmcmc_correlations);
  information_destroy(&all->information);
  free(all->tail);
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
  const bool of_net = !pass->job->chain;
  const double sum = of_net ? SIMD(weigh_samples)(pass->job->model.beta, view->energy, view->count,
                                                  (double *)view->log_w)
                            : SIMD(sum_of)(view->energy, view->count);
  if (!isfinite(sum + SIMD(sum_of)(view->magnetization, view->count)))
    return LANES_FAIL(error, LANES_FAILED,
                      "%s has a sample that is not finite, from sample %" PRId64 " on",
                      set->path.text, chunk->first);
  if (chunk->first == 0)
    start(pass->job, set->totals.count, chunk, pass->all);
  if (of_net)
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

enum { READ, WEIGH, NIS, LEVELS, SERIES, CORRELATIONS, STAGE_COUNT };

static bool run_stage(void *context, int stage, int thread, LanesError *error) {
  Pass *pass = context;
  Accumulated *all = pass->all;
  Chunk *chunk = &pass->chunks[thread];
  const SampleView *view = &chunk->view;
  const bool of_net = !pass->job->chain;
  switch (stage) {
  case READ:
    return read_next(pass, chunk, error);
  case WEIGH:
    return weigh(pass, chunk, error);
  case NIS:
    if (of_net)
      add_to_nis(all, chunk);
    return true;
  case LEVELS:
    return level_sums_add(all->level_sums, view, of_net ? &chunk->weights : NULL, chunk->places) ||
           LANES_FAIL(error, LANES_FAILED, "%s has an impossible energy",
                      pass->reader.set->path.text);
  case SERIES:
    if (of_net)
      nmcmc_measure(&all->nmcmc, view, chunk->places, all->series);
    else
      series_add(all->series, view->energy, view->magnetization, view->count);
    return true;
  default:
    correlator_sums_add(all->correlations, &chunk->correlators, view->count, chunk->weights.of,
                        NULL);
    if (of_net)
      correlator_sums_add(all->nmcmc_correlations, &chunk->correlators, view->count, NULL,
                          chunk->places);
    return true;
  }
}

bool accumulate_samples(const SampleSet *set, Accumulated *all, LanesError *error) {
  *all = (Accumulated){0};
  int64_t chunks = 0;
  for (int64_t first = 0; first < set->totals.count; first += samples_chunk_rows(set, first))
    chunks++;
  const int64_t room =
      CEIL_DIV(ROOM_BYTES, samples_chunk_rows(set, 0) * (int64_t)sample_bytes(&set->record.job));
  const int threads = (int)MIN(MIN(omp_get_max_threads(), MOST_THREADS), MIN(chunks, room));
  Pass pass = {&set->record.job, all, .reader = {.set = set}};
  for (int k = 0; k < threads; k++)
    pass.chunks[k] = chunk_create(set);
  const bool ok = pipeline_run(run_stage, &pass, STAGE_COUNT, chunks, threads, error);
  samples_stop_reading(&pass.reader);
  for (int k = 0; k < threads; k++)
    chunk_destroy(&pass.chunks[k]);
  return ok;
}
