/* One pass over a run's samples. */
#include "analysis/results.h"

#include "base/base.h"
#include "stats/nmcmc.h"

#include <inttypes.h>

enum { ROWS_AT_ONCE = 1 << 18 };

/* Reads the samples from `first` on, and turns their log q, if they have one, into log w. */
static bool read_view(const SampleSet *set, int64_t first, const SampleTable *table,
                      SampleView *view, LanesError *error) {
  double *log_w = table_at(table, COLUMN_LOG_Q, 0);
  *view = (SampleView){
      log_w, (double *)table->data[COLUMN_ENERGY], (double *)table->data[COLUMN_MAGNETIZATION],
      table_at(table, COLUMN_CONTROL, 0), MIN(set->totals.count - first, table->capacity)};
  if (!samples_read(set, first, view->count, table, error))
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

/* A net's samples go to `nis` and `nmcmc`, which feeds `series`; chains' go straight there. */
typedef struct {
  Nmcmc nmcmc;
  MomentBasis basis;
  Nis *nis;
  Series *series;
} Estimators;

static Estimators estimators_create(const Job *job, int64_t count, double origin) {
  Estimators all = {.basis = {job->model, origin}};
  all.series = series_create(&all.basis, count, job->chain ? job->sample.chains : 1);
  if (!job->chain) {
    all.nis = nis_create(&all.basis, count);
    all.nmcmc = nmcmc_start(&all.basis, job->seed, all.series);
  }
  return all;
}

static void estimators_add(Estimators *all, const SampleView *view) {
  if (all->nis) {
    nis_add(all->nis, view);
    nmcmc_add(&all->nmcmc, view);
    return;
  }
  for (int64_t i = 0; i < view->count; i++) {
    const Moments moments = moments_of(&all->basis, view->energy[i], view->magnetization[i]);
    series_add(all->series, &moments);
  }
}

static void conclude(const Estimators *all, Results *results) {
  double slowest_mode = 0;
  if (all->nis) {
    results->nis = nis_result(all->nis);
    results->acceptance = nmcmc_acceptance(&all->nmcmc);
    slowest_mode = weights_slowest_mode(&results->nis.weights);
    verdict_on_weights(&results->verdict, &results->nis.weights);
  }
  for (Observable k = 0; k < OBSERVABLE_COUNT; k++)
    results->chain[k] = series_estimate(all->series, k, slowest_mode);
  if (!all->nis)
    verdict_on_chains(&results->verdict, results->chain,
                      results->samples.count / results->job.sample.chains);
}

static bool estimate(const SampleSet *set, const SampleTable *table, Results *results,
                     LanesError *error) {
  const int64_t count = set->totals.count;
  SampleView view;
  if (!read_view(set, 0, table, &view, error))
    return false;
  Estimators all = estimators_create(&results->job, count, view.energy[0]);
  bool ok = true;
  for (int64_t done = 0; ok && done < count;) {
    estimators_add(&all, &view);
    done += view.count;
    ok = done == count || read_view(set, done, table, &view, error);
  }
  if (ok)
    conclude(&all, results);
  series_destroy(all.series);
  free(all.nis);
  return ok;
}

static bool analyze_set(const SampleSet *set, Results *results, LanesError *error) {
  const char *path = set->path.text;
  if (set->totals.count == 0)
    return LANES_FAIL(error, LANES_BAD_INPUT, "%s %s", path,
                      !path_exists(path)                  ? "does not exist"
                      : folder_has(path, CHECKPOINT_FILE) ? "has no samples yet; see lanes status"
                                                          : "is not a run's folder");
  const TrainState *training = &set->record.training;
  results->job = set->record.job;
  results->train_steps = training->step;
  results->train_seconds = training->seconds;
  results->train_core_seconds = training->core_seconds;
  results->samples = set->totals;
  results->has_exact = results->job.model.type->exact(&results->job.model, &results->exact);

  results->job.sample.configurations = false; /* leaves that column on disk */
  SampleTable table = table_create(&results->job, MIN(set->totals.count, ROWS_AT_ONCE));
  const bool ok = estimate(set, &table, results, error);
  table_destroy(&table);
  return ok;
}

bool results_compute(const char *path, bool force, Results *results, LanesError *error) {
  *results = (Results){.path = path};
  SampleSet *set = samples_open(path, error);
  const bool ok = set && analyze_set(set, results, error);
  samples_close(set);
  results->shows_estimates = force || results->verdict.count == 0;
  return ok;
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
