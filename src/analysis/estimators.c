#include "analysis/estimators.h"
#include "stats/nmcmc.h"
#include "stats/tail.h"

#include <inttypes.h>
#include <omp.h>

/* Consecutive samples, with what several estimators need of them. A net's log q has become log w.
 */
typedef struct {
  SampleTable table;
  SampleView view;
  ScaledWeights weights;
  bool *accepted; /* by NMCMC; these two are NULL for chains */
} Chunk;

/* Only a net has the members from `nis` on. Its series is that of NMCMC. */
typedef struct {
  Series *series;
  Spectrum *spectrum;
  CorrelatorSums *correlations;
  Nis *nis;
  Tail *tail;
  Nmcmc nmcmc;
  CorrelatorSums *nmcmc_correlations;
  InformationSums information;
  WeightHistogram weight_histogram;
} Estimators;

static Chunk chunk_create(const SampleSet *set) {
  Chunk chunk = {.table = samples_chunk_table(set)};
  if (!set->record.job.chain) {
    chunk.weights.of = NEW(double, chunk.table.capacity);
    chunk.accepted = NEW(bool, chunk.table.capacity);
  }
  return chunk;
}

static void chunk_destroy(Chunk *chunk) {
  table_destroy(&chunk->table);
  free(chunk->weights.of);
  free(chunk->accepted);
}

static CorrelatorView correlators_of(const Chunk *chunk) {
  return (CorrelatorView){table_at(&chunk->table, COLUMN_SQUARE, 0),
                          table_at(&chunk->table, COLUMN_CORRELATOR, 0)};
}

/* `before` may be `chunk` itself, for the first. */
static bool read_chunk(const SampleSet *set, int64_t first, const Chunk *before, Nmcmc *nmcmc,
                       Chunk *chunk, LanesError *error) {
  const SampleTable *table = &chunk->table;
  const int64_t count = samples_chunk_rows(set, first);
  double *log_w = table_at(table, COLUMN_LOG_Q, 0), poison = 0;
  const double *energy = (double *)table->data[COLUMN_ENERGY],
               *magnetization = (double *)table->data[COLUMN_MAGNETIZATION];
  const double beta = set->record.job.model.beta;
  chunk->view =
      (SampleView){log_w, energy, magnetization, table_at(table, COLUMN_CONTROL, 0), count};
  if (!samples_read_chunk(set, first, table, error))
    return false;
  for (int64_t i = 0; log_w && i < count; i++)
    log_w[i] = -beta * energy[i] - log_w[i];
#pragma omp simd reduction(+ : poison)
  for (int64_t i = 0; i < count; i++)
    poison += (log_w ? log_w : energy)[i] + magnetization[i];
  if (!isfinite(poison))
    return LANES_FAIL(error, LANES_FAILED,
                      "%s has a sample that is not finite, from sample %" PRId64 " on",
                      set->path.text, first);
  if (log_w) {
    chunk->weights =
        (ScaledWeights){chunk->weights.of, before->weights.log_unit, before->weights.has_unit};
    weights_scale(&chunk->weights, log_w, count);
    nmcmc_decide(nmcmc, log_w, count, chunk->accepted);
  }
  return true;
}

static void estimators_start(const Job *job, int64_t count, const Chunk *first, Estimators *all) {
  const int replicas = job->chain ? job->sample.chains : 1;
  const MomentBasis basis = {job->model, *(double *)first->table.data[COLUMN_ENERGY]};
  const CorrelatorView correlators = correlators_of(first);
  all->series = series_create(&basis, count, replicas);
  all->spectrum = spectrum_create(&job->model, count, replicas);
  all->correlations = correlator_sums_create(&job->model, &correlators, count, replicas);
  if (job->chain)
    return;
  all->nis = nis_create(&basis, count);
  all->tail = tail_create(count);
  all->nmcmc_correlations = correlator_sums_create(&job->model, &correlators, count, 1);
  if (job->measure.partitions.count > 0)
    all->information = information_create(job->measure.partitions.count, count);
}

static void estimators_destroy(Estimators *all) {
  spectrum_destroy(all->spectrum);
  series_destroy(all->series);
  correlator_sums_destroy(all->correlations);
  correlator_sums_destroy(all->nmcmc_correlations);
  information_destroy(&all->information);
  free(all->tail);
  free(all->nis);
}

/* Each estimator is a task. `*possible` becomes false for an impossible energy. */
static void spawn_estimators(Estimators *all, const Chunk *chunk, bool *possible) {
  const SampleView *view = &chunk->view;
  const CorrelatorView correlators = correlators_of(chunk);
#pragma omp task
  *possible = spectrum_add(all->spectrum, view, all->nis ? &chunk->weights : NULL, chunk->accepted);
#pragma omp task
  correlator_sums_add(all->correlations, &correlators, view->count, chunk->weights.of, NULL);
  if (!all->nis) {
#pragma omp task
    series_add(all->series, view->energy, view->magnetization, view->count);
    return;
  }
#pragma omp task
  nmcmc_measure(&all->nmcmc, view, chunk->accepted, all->series);
#pragma omp task
  correlator_sums_add(all->nmcmc_correlations, &correlators, view->count, NULL, chunk->accepted);
#pragma omp task
  {
    nis_add(all->nis, view);
    tail_add(all->tail, view->log_w, view->count);
    weight_histogram_add(&all->weight_histogram, view->log_w, view->count);
    if (all->information.partitions > 0)
      information_add(&all->information, table_at(&chunk->table, COLUMN_INFORMATION, 0),
                      view->count, &chunk->weights, chunk->accepted);
  }
}

/* The next chunk is read while the estimators take this one. */
static bool add_all(const SampleSet *set, Chunk *chunks, Estimators *all, LanesError *error) {
  bool ok = true, possible = true;
#pragma omp parallel num_threads(MIN(omp_get_max_threads(), 8)) if (chunks->view.count <           \
                                                                    set->totals.count)
#pragma omp master
  for (int64_t done = 0, turn = 0; ok && possible && done < set->totals.count; turn ^= 1) {
    spawn_estimators(all, &chunks[turn], &possible);
    done += chunks[turn].view.count;
    ok = done == set->totals.count ||
         read_chunk(set, done, &chunks[turn], &all->nmcmc, &chunks[!turn], error);
#pragma omp taskwait
  }
  return ok && (possible ||
                LANES_FAIL(error, LANES_FAILED, "%s has an impossible energy", set->path.text));
}

/* NMCMC is never more precise than plain reweighting. It seems so if it happened not to stay on the
 * heavy samples. */
static void keep_above(Estimate *chain, double reweighted_error) {
  if (chain->error < reweighted_error)
    chain->error = reweighted_error;
}

static void conclude_net(const Estimators *all, const Probes *probes, const ScaledWeights *scaled,
                         Results *results) {
  results->nis = nis_result(all->nis);
  const WeightSums *weights = &results->nis.weights;
  results->acceptance = nmcmc_acceptance(&all->nmcmc);
  results->tail_index = tail_index(all->tail);
  results->out_of_reach = probes_out_of_reach(probes, results->job.model.beta, weights->largest);
  for (Observable k = 0; k < OBSERVABLE_COUNT; k++) {
    results->chain[k] = series_estimate(all->series, k, weights_slowest_mode(weights));
    keep_above(&results->chain[k].estimate, results->nis.plain_errors[k]);
  }
  verdict_on_weights(&results->verdict, weights, results->tail_index,
                     lanes_is_field(&results->job.model));
  verdict_on_probes(&results->verdict, &results->out_of_reach);
  results->weight_histogram = all->weight_histogram;
  if (all->information.partitions > 0)
    information_results(&all->information, scaled, results->nis.log_z,
                        weights_slowest_mode(weights), results->information);
  for (int k = 0; k < all->information.partitions; k++) {
    verdict_on_information(&results->verdict, results->job.measure.partitions.of[k].name,
                           &results->information[k]);
    keep_above(&results->information[k].nmcmc, results->information[k].best.error);
  }
}

static void conclude_chains(const Estimators *all, Results *results) {
  for (Observable k = 0; k < OBSERVABLE_COUNT; k++)
    results->chain[k] = series_estimate(all->series, k, 0);
  verdict_on_starts(&results->verdict, fmax(series_gap(all->series, OBSERVABLE_ENERGY),
                                            series_gap(all->series, OBSERVABLE_ABS_MAGNETIZATION)));
  verdict_on_chains(&results->verdict, results->chain,
                    results->samples.count / results->job.sample.chains);
}

static void conclude_distribution(Spectrum *spectrum, const AnalysisOptions *options,
                                  Results *results) {
  const Levels *levels = spectrum_finish(spectrum);
  results->histogram = histogram_of(spectrum, levels);
  verdict_on_phases(&results->verdict, levels, results_best(results, OBSERVABLE_ENERGY).error);
  results->shows_estimates = options->force || results->verdict.count == 0;
  if (!results->shows_estimates || lanes_is_field(&results->job.model))
    return;
  results->phases = phases_of(spectrum, levels, &results->histogram);

  results->reweighted_count = options->beta_count;
  results->reweighted = NEW(Reweighted, options->beta_count);
  for (int k = 0; k < options->beta_count; k++) {
    const double along = k / fmax(options->beta_count - 1, 1);
    const double beta = (1 - along) * options->first_beta + along * options->last_beta;
    results->reweighted[k] = reweight(spectrum, beta, results_tau_int(results), NULL);
  }
}

static void conclude_correlations(const Estimators *all, Results *results) {
  results->correlations = correlations_of(all->correlations, all->nis ? INDEPENDENT : 0);
  if (!all->nis)
    return;
  const Correlations *best = &results->correlations;
  Correlations *chain = &results->nmcmc_correlations;
  *chain = correlations_of(all->nmcmc_correlations, weights_slowest_mode(&results->nis.weights));
  keep_above(&chain->square.estimate, best->square.estimate.error);
  keep_above(&chain->length, best->length.error);
  for (int t = 0; t < chain->count; t++) {
    keep_above(&chain->function[t], best->function[t].error);
    keep_above(&chain->effective_mass[t], best->effective_mass[t].error);
  }
}

bool estimators_run(const SampleSet *set, const AnalysisOptions *options, Results *results,
                    LanesError *error) {
  Chunk chunks[2] = {chunk_create(set), {.accepted = NULL}};
  Estimators all = {.nmcmc = nmcmc_start(results->job.seed)};
  bool ok = read_chunk(set, 0, chunks, &all.nmcmc, chunks, error);
  if (ok && chunks->view.count < set->totals.count)
    chunks[1] = chunk_create(set);
  if (ok)
    estimators_start(&results->job, set->totals.count, chunks, &all);
  ok = ok && add_all(set, chunks, &all, error);
  if (ok) {
    if (all.nis)
      conclude_net(&all, &set->probes, &chunks->weights, results);
    else
      conclude_chains(&all, results);
    conclude_distribution(all.spectrum, options, results);
    if (results->shows_estimates)
      conclude_correlations(&all, results);
    results->autocorrelation = series_autocorrelation(
        all.series, fmax(results->chain[OBSERVABLE_ENERGY].tau_int,
                         results->chain[OBSERVABLE_ABS_MAGNETIZATION].tau_int));
    results->spectrum = all.spectrum;
    all.spectrum = NULL;
  }
  estimators_destroy(&all);
  chunk_destroy(&chunks[0]);
  chunk_destroy(&chunks[1]);
  return ok;
}
