/* One pass over a run's samples. */
#include "analysis/results.h"

#include "base/base.h"
#include "stats/nmcmc.h"
#include "stats/tail.h"

#include <inttypes.h>

/* Reads the samples from `first` on, and turns their log q, if they have one, into log w. */
static bool read_view(const SampleSet *set, int64_t first, const SampleTable *table,
                      SampleView *view, LanesError *error) {
  double *log_w = table_at(table, COLUMN_LOG_Q, 0);
  *view = (SampleView){log_w, (double *)table->data[COLUMN_ENERGY],
                       (double *)table->data[COLUMN_MAGNETIZATION],
                       table_at(table, COLUMN_CONTROL, 0), samples_chunk_rows(set, first)};
  if (!samples_read_chunk(set, first, table, error))
    return false;
  for (int64_t i = 0; i < view->count; i++) {
    if (log_w)
      log_w[i] = -set->record.job.model.beta * view->energy[i] - log_w[i];
    if (!isfinite((log_w ? log_w[i] : view->energy[i]) + view->magnetization[i] +
                  (view->control ? view->control[i] : 0)))
      return LANES_FAIL(error, LANES_FAILED, "%s is damaged: sample %" PRId64 " is not finite",
                        set->path.text, first + i);
  }
  return true;
}

/* A net's samples go to `nis`, `tail` and `nmcmc`, which feeds `series`; chains' go straight there.
 */
typedef struct {
  Nmcmc nmcmc;
  MomentBasis basis;
  Nis *nis;
  Tail *tail;
  ScaledWeights weights;
  bool *accepted;
  CorrelatorView correlator;
  const InformationTerms *terms; /* NULL with no partitions */
  InformationSums information;
  CorrelatorSums *correlations, *nmcmc_correlations;
  Series *series;
  Spectrum *spectrum;
} Estimators;

static Estimators estimators_create(const Job *job, int64_t count, const SampleView *first,
                                    const SampleTable *table) {
  const int replicas = job->chain ? job->sample.chains : 1;
  Estimators all = {.basis = {job->model, first->energy[0]}};
  all.series = series_create(&all.basis, count, replicas);
  all.spectrum = spectrum_create(&job->model, count, replicas);
  all.correlator =
      (CorrelatorView){table_at(table, COLUMN_SQUARE, 0), table_at(table, COLUMN_CORRELATOR, 0)};
  all.correlations = correlator_sums_create(&job->model, &all.correlator, count, replicas);
  if (!job->chain) {
    all.nis = nis_create(&all.basis, count);
    all.tail = tail_create(count);
    all.nmcmc = nmcmc_start(&all.basis, job->seed, all.series);
    all.nmcmc_correlations = correlator_sums_create(&job->model, &all.correlator, count, 1);
    all.weights.of = NEW(double, table->capacity);
    all.accepted = NEW(bool, table->capacity);
  }
  all.terms = table_at(table, COLUMN_INFORMATION, 0);
  if (all.terms)
    all.information = information_create(job->measure.partitions.count, count);
  return all;
}

static void estimators_destroy(Estimators *all) {
  spectrum_destroy(all->spectrum);
  series_destroy(all->series);
  correlator_sums_destroy(all->correlations);
  correlator_sums_destroy(all->nmcmc_correlations);
  information_destroy(&all->information);
  free(all->weights.of);
  free(all->accepted);
  free(all->tail);
  free(all->nis);
}

static bool estimators_add(Estimators *all, const SampleView *view) {
  if (all->nis) {
    nis_add(all->nis, view);
    tail_add(all->tail, view->log_w, view->count);
    nmcmc_add(&all->nmcmc, view, all->accepted);
    weights_scale(&all->weights, view->log_w, view->count);
    correlator_sums_add(all->nmcmc_correlations, &all->correlator, view->count, NULL,
                        all->accepted);
  }
  for (int64_t i = 0; !all->nis && i < view->count; i++) {
    const Moments moments = moments_of(&all->basis, view->energy[i], view->magnetization[i]);
    series_add(all->series, &moments);
  }
  if (all->terms)
    information_add(&all->information, all->terms, view->count, &all->weights, all->accepted);
  correlator_sums_add(all->correlations, &all->correlator, view->count, all->weights.of, NULL);
  return spectrum_add(all->spectrum, view, all->nis ? &all->weights : NULL, all->accepted);
}

static void conclude_net(const Estimators *all, const Probes *probes, Results *results) {
  results->nis = nis_result(all->nis);
  const WeightSums *weights = &results->nis.weights;
  results->acceptance = nmcmc_acceptance(&all->nmcmc);
  results->tail_index = tail_index(all->tail);
  results->out_of_reach = probes_out_of_reach(probes, results->job.model.beta, weights->largest);
  for (Observable k = 0; k < OBSERVABLE_COUNT; k++)
    results->chain[k] = series_estimate(all->series, k, weights_slowest_mode(weights));
  verdict_on_weights(&results->verdict, weights, results->tail_index);
  verdict_on_probes(&results->verdict, &results->out_of_reach);
  if (all->terms)
    information_results(&all->information, &all->weights, results->nis.log_z,
                        weights_slowest_mode(weights), results->information);
  for (int k = 0; k < all->information.partitions; k++)
    verdict_on_information(&results->verdict, results->job.measure.partitions.of[k].name,
                           &results->information[k]);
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
  const double tau_int =
      results->job.chain ? fmax(results->chain[OBSERVABLE_ENERGY].tau_int, 0.5) : 0.5;
  results->reweighted_count = options->beta_count;
  results->reweighted = NEW(Reweighted, options->beta_count);
  for (int k = 0; k < options->beta_count; k++) {
    const double along = k / fmax(options->beta_count - 1, 1);
    const double beta = (1 - along) * options->first_beta + along * options->last_beta;
    results->reweighted[k] = reweight(spectrum, levels, beta, tau_int);
  }
}

static void conclude_correlations(const Estimators *all, Results *results) {
  results->correlations = correlations_of(all->correlations, all->nis ? INDEPENDENT : 0);
  if (all->nis)
    results->nmcmc_correlations =
        correlations_of(all->nmcmc_correlations, weights_slowest_mode(&results->nis.weights));
}

static bool estimate(const SampleSet *set, const SampleTable *table, const AnalysisOptions *options,
                     Results *results, LanesError *error) {
  const int64_t count = set->totals.count;
  SampleView view;
  if (!read_view(set, 0, table, &view, error))
    return false;
  Estimators all = estimators_create(&results->job, count, &view, table);
  bool ok = true;
  for (int64_t done = 0; ok && done < count;) {
    ok = estimators_add(&all, &view) ||
         LANES_FAIL(error, LANES_FAILED, "%s is damaged: it has an impossible energy",
                    set->path.text);
    done += view.count;
    ok = ok && (done == count || read_view(set, done, table, &view, error));
  }
  if (ok) {
    if (all.nis)
      conclude_net(&all, &set->probes, results);
    else
      conclude_chains(&all, results);
    conclude_distribution(all.spectrum, options, results);
    if (results->shows_estimates)
      conclude_correlations(&all, results);
  }
  estimators_destroy(&all);
  return ok;
}

static bool analyze_set(const SampleSet *set, const AnalysisOptions *options, Results *results,
                        LanesError *error) {
  const char *path = set->path.text;
  if (set->damage.status)
    return LANES_FAIL(error, LANES_FAILED, "%s", set->damage.message);
  if (set->totals.count == 0)
    return LANES_FAIL(error, LANES_BAD_INPUT, "%s %s", path,
                      !path_exists(path)            ? "does not exist"
                      : folder_has_checkpoint(path) ? "has no samples yet; see lanes status"
                                                    : "is not a run's folder");
  if (options->beta_count > 0 && lanes_is_field(&set->record.job.model))
    return LANES_FAIL(error, LANES_BAD_INPUT,
                      "%s is a run of phi4, which has no beta to reweight to", path);
  const TrainState *training = &set->record.training;
  results->job = set->record.job;
  results->train_steps = training->step;
  results->train_seconds = training->seconds + set->record.conditional.seconds;
  results->train_core_seconds = training->core_seconds + set->record.conditional.core_seconds;
  results->samples = set->totals;
  results->has_exact = results->job.model.type->exact(&results->job.model, &results->exact);

  SampleTable table = samples_chunk_table(set);
  const bool ok = estimate(set, &table, options, results, error);
  table_destroy(&table);
  return ok;
}

/* A run that is still going may join its segments between two of our reads. Then they have changed.
 */
bool results_compute(const char *path, const AnalysisOptions *options, Results *results,
                     LanesError *error) {
  int64_t before = -1;
  for (int attempt = 0; attempt < 4; attempt++) {
    *results = (Results){.path = path};
    SampleSet *set = samples_open(path, error);
    const int64_t now = set ? 2 * set->totals.count + set->part_count : -2;
    const bool ok = set && (now == before || analyze_set(set, options, results, error));
    samples_close(set);
    if (ok || now == before)
      return now != before;
    before = now;
  }
  return false;
}

void results_release(Results *results) {
  free(results->reweighted);
  free(results->correlations.function);
  free(results->nmcmc_correlations.function);
}

Estimate results_best(const Results *results, Observable which) {
  return results->job.chain ? results->chain[which].estimate : results->nis.observables[which];
}

double results_exact(const Results *results, Observable which) {
  if (results->has_exact && which == OBSERVABLE_ENERGY)
    return results->exact.energy;
  return results->has_exact && which == OBSERVABLE_SPECIFIC_HEAT ? results->exact.specific_heat
                                                                 : NAN;
}

double results_exact_free_energy(const Results *results) {
  const LanesModel *model = &results->job.model;
  return results->has_exact && model->beta > 0
             ? -results->exact.log_z / (model->beta * lanes_site_count(model))
             : NAN;
}
