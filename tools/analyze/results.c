/* One pass over a run's samples. */
#include "results.h"

#include "base/base.h"
#include "stats/nmcmc.h"

#include <inttypes.h>

enum { ROWS_AT_ONCE = 1 << 18 };

/* Reads the samples from `first` on, and turns their log q into log w. */
static bool read_view(const SampleSet *set, int64_t first, const SampleTable *table,
                      SampleView *view, LanesError *error) {
  double *log_w = table_at(table, COLUMN_LOG_Q, 0);
  *view = (SampleView){log_w, table_at(table, COLUMN_ENERGY, 0),
                       table_at(table, COLUMN_MAGNETIZATION, 0),
                       MIN(set->totals.count - first, table->capacity)};
  if (!samples_read(set, first, view->count, table, error))
    return false;
  for (int64_t i = 0; i < view->count; i++) {
    log_w[i] = -set->record.job.model.beta * view->energy[i] - log_w[i];
    if (!isfinite(log_w[i] + view->magnetization[i]))
      return LANES_FAIL(error, LANES_FAILED, "%s is damaged: sample %" PRId64 " is not finite",
                        set->path.text, first + i);
  }
  return true;
}

static bool estimate(const SampleSet *set, const SampleTable *table, Results *results,
                     LanesError *error) {
  const int64_t count = set->totals.count;
  SampleView view;
  if (!read_view(set, 0, table, &view, error))
    return false;
  const MomentBasis basis = {results->job.model, view.energy[0]};
  Nis *nis = nis_create(&basis, count);
  Nmcmc chain = nmcmc_start(&basis, count, results->job.seed);
  bool ok = true;
  for (int64_t done = 0; ok && done < count;) {
    nis_add(nis, &view);
    nmcmc_add(&chain, &view);
    done += view.count;
    ok = done == count || read_view(set, done, table, &view, error);
  }
  if (ok) {
    results->nis = nis_result(nis);
    results->acceptance = nmcmc_acceptance(&chain);
    for (Observable k = 0; k < OBSERVABLE_COUNT; k++)
      results->chain[k] =
          series_estimate(chain.series, k, weights_slowest_mode(&results->nis.weights));
    verdict_on_weights(&results->verdict, &results->nis.weights);
  }
  series_destroy(chain.series);
  free(nis);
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
