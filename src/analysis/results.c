/* A run's results, and the ways to look them up. */
#include "analysis/results.h"
#include "analysis/estimators.h"

#include <string.h>

static void thin_history(const TrainState *training, Results *results) {
  for (int64_t i = 0, pooled = 0; i < training->rows; i++) {
    const HistoryRow *row = &training->history[i];
    HistoryRow *last = results->history + MAX(results->history_rows - 1, 0);
    if (i > 0 && last->L == row->L && pooled++ < CEIL_DIV(training->rows, HISTORY_POINTS)) {
      *last = history_merged(*last, *row);
    } else {
      results->history[results->history_rows++] = *row;
      pooled = 1;
    }
  }
}

static bool analyze_set(SampleSet *set, const AnalysisOptions *options, Results *results,
                        LanesError *error) {
  const char *path = set->path.text;
  const Model *model = &set->record.job.model;
  if (set->damage.status)
    return LANES_FAIL(error, LANES_FAILED, "%s", set->damage.message);
  if (set->totals.count == 0)
    return LANES_FAIL(error, LANES_BAD_INPUT, "%s %s", path,
                      !path_exists(path)            ? "does not exist"
                      : folder_has_checkpoint(path) ? "has no samples yet; see lanes status"
                                                    : "is not a run's folder");
  if (options->betas.count > 0 && model_is_field(model))
    return LANES_FAIL(error, LANES_BAD_INPUT, "%s is a run of %s, which has no beta to reweight to",
                      path, model->type->name);
  if (options->couplings.count > 0 &&
      !(model->type->keys & TAKES_TERMS && terms_find(&model->terms, options->term) >= 0))
    return LANES_FAIL(error, LANES_BAD_INPUT, "%s has no term called %s under model.terms", path,
                      options->term);
  record_complete_survey(&set->record);
  const TrainState *training = &set->record.training;
  results->job = set->record.job;
  results->sampling = job_sampling(&results->job);
  results->survey = NEW(Survey, 1);
  *results->survey = set->record.survey;
  results->train_steps = training->step;
  results->train_seconds = training->seconds + set->record.conditional.seconds;
  results->train_core_seconds = training->core_seconds + set->record.conditional.core_seconds;
  results->samples = set->totals;
  results->has_exact = model_exact(model, &results->exact);

  thin_history(training, results);
  if (options->report || options->plots) {
    const Model shown = job_example_model(&results->job);
    results->examples = NEW(float, model_sites(&shown) * EXAMPLE_COUNT);
    if (!samples_read_extras(set, results->examples, &results->provenance, error))
      return false;
  }
  return estimators_run(set, options, results, error) &&
         (results->job.source != SOURCE_ANNEALING || !results->shows_estimates ||
          annealing_curve_read(set, &results->annealing, error));
}

/* A run that is still going may join its segments between two of our reads. Then they have changed.
 */
bool results_compute(const char *path, const AnalysisOptions *options, Results *results,
                     LanesError *error) {
  int64_t before = -1;
  *results = (Results){.path = path};
  for (int attempt = 0; attempt < 4; attempt++) {
    SampleSet *set = samples_open(path, error);
    const int64_t now = set ? 2 * (2 * set->totals.count + set->part_count) + set->has_joined : -2;
    const bool ok = set && (now == before || analyze_set(set, options, results, error));
    samples_close(set);
    if (ok || now == before)
      return now != before;
    results_release(results);
    before = now;
  }
  return false;
}

void results_forget_levels(Results *results) {
  level_sums_destroy(results->level_sums);
  results->level_sums = NULL;
}

void results_release(Results *results) {
  free(results->lowest.spins);
  free(results->survey);
  free(results->annealing.points);
  free(results->reweighted);
  free(results->reweighted_coupling);
  level_sums_destroy(results->level_sums);
  free(results->examples);
  free(results->provenance);
  free(results->correlations.function);
  free(results->nmcmc_correlations.function);
  const char *path = results->path;
  memset(results, 0, sizeof *results);
  results->path = path;
}

Estimate results_best(const Results *results, Observable which) {
  return results->sampling.is_weighted ? results->nis.observables[which]
                                       : results->chain[which].estimate;
}

double results_exact(const Results *results, Observable which) {
  if (which == OBSERVABLE_ENERGY)
    return results->exact.energy;
  return which == OBSERVABLE_SPECIFIC_HEAT ? results->exact.specific_heat : NAN;
}

double results_exact_free_energy(const Results *results) {
  const Model *model = &results->job.model;
  return model->beta > 0 ? -results->exact.log_z / (model->beta * model_sites(model)) : NAN;
}

/* A population's members are alike only through their ancestors, of which it keeps dozens. Its
 * samples are taken to count for one in so many. */
static const double POPULATION_TAU_INT = 2;

double results_tau_int(const Results *results) {
  if (job_is_resampled(&results->job)) /* a family counts as one sample */
    return (double)results->samples.count / weights_effective_count(&results->families) / 2;

  if (results->sampling.is_weighted)
    return results->sampling.group > 1 ? POPULATION_TAU_INT : 0.5;
  return fmax(results->chain[OBSERVABLE_ENERGY].tau_int, 0.5);
}

double results_longest_tau_int(const Results *results) {
  double tau = results_tau_int(results);
  if (results->sampling.is_weighted)
    return tau;
  for (Observable k = 0; k < OBSERVABLE_COUNT; k++)
    tau = fmax(tau, results->chain[k].tau_int);
  for (int k = 0; k < model_column_count(&results->job.model); k++)
    tau = fmax(tau, results->columns[k].tau_int);
  return tau;
}

static Quantity column_quantity(const Results *results, int k) {
  const ModelColumns columns = model_columns(&results->job.model);
  if (k >= columns.count)
    return (Quantity){.best = {NAN, NAN}, .exact = NAN};
  return (Quantity){columns.of[k].name,
                    columns.of[k].label,
                    results->columns[k].estimate,
                    results->exact.columns[k],
                    unseen_doubt_of_column(&results->unseen, k),
                    columns.of[k].term != NO_TERM};
}

static Quantity overlap_quantity(const Results *results, int which) {
  static const char *const names[][2] = {{"overlap_squared", "overlap q^2"},
                                         {"overlap_binder", "overlap Binder"},
                                         {"overlap_length", "overlap length"},
                                         {"overlap_fourth", "overlap q^4"}};
  const Model *model = &results->job.model;
  const int k = which - QUANTITY_OVERLAPS;
  const bool has = model->graph && (which != QUANTITY_OVERLAP_LENGTH || overlap_side(model));
  return (Quantity){has ? names[k][0] : NULL, names[k][1],
                    has ? results->overlaps.of[SHOWN_OVERLAPS[k]] : (Estimate){NAN, NAN}, NAN,
                    .doubt = results->overlaps.doubts[SHOWN_OVERLAPS[k]]};
}

Quantity results_quantity(const Results *results, int which) {
  const Estimate none = {NAN, NAN};
  const ExactResults *exact = &results->exact;
  const Correlations *c = &results->correlations;
  const bool has_z = results->sampling.is_weighted;
  if (which >= QUANTITY_OBSERVABLES && which < QUANTITY_COLUMNS) {
    const Observable k = which - QUANTITY_OBSERVABLES;
    return (Quantity){observable_names[k], observable_label(&results->job.model, k),
                      results_best(results, k), results_exact(results, k),
                      .doubt = unseen_doubt(&results->unseen, k)};
  }
  if (which >= QUANTITY_OVERLAPS && which < QUANTITY_LENGTH)
    return overlap_quantity(results, which);
  if (which >= QUANTITY_COLUMNS && which < QUANTITY_OVERLAPS)
    return column_quantity(results, which - QUANTITY_COLUMNS);
  switch (which) {
  case QUANTITY_LOG_Z:
    return (Quantity){"log_z", "ln Z", has_z ? results->nis.log_z : none, exact->log_z,
                      .doubt = unseen_doubt_of_log_z(&results->unseen)};
  case QUANTITY_FREE_ENERGY:
    return (Quantity){"free_energy", "free energy", has_z ? results->nis.free_energy : none,
                      results_exact_free_energy(results),
                      .doubt = nis_doubt_of_free_energy(&results->unseen)};
  case QUANTITY_ENTROPY:
    return (Quantity){"entropy", "entropy", has_z ? results->nis.entropy : none, exact->entropy,
                      .doubt = nis_doubt_of_entropy(&results->unseen)};
  case QUANTITY_CONNECTED_LENGTH:
    return (Quantity){"connected_length", "connected length",
                      c->has_plateau ? c->connected_length : none, .exact = NAN};
  default:
    return (Quantity){"correlation_length", "correlation length", c->count ? c->length : none,
                      .exact = exact->correlation_length};
  }
}

Estimate results_for_averaging(const Results *results, int which) {
  return which >= QUANTITY_OBSERVABLES && which < QUANTITY_COLUMNS
             ? results->wide[which - QUANTITY_OBSERVABLES]
             : results_quantity(results, which).best;
}

static void note_if_withheld(Estimate e, const char *path, const char *name, Withheld why,
                             Withheld *list, int *count) {
  if (!isnan(e.value))
    return;
  append(why.name, sizeof why.name, "%s.%s", path, name);
  list[(*count)++] = why;
}

static void note_correlations(const Correlations *c, int mass_distance, bool is_of_nmcmc,
                              Withheld *list, int *count) {
  const char *path = is_of_nmcmc ? "correlator.nmcmc" : "correlator";
  const char *reason = "the correlator's noise is too large beside the part that it rests on";
  const struct {
    const char *name, *label;
    Estimate estimate;
  } all[] = {{"correlation_length", "correlation length", c->length},
             {"connected_length", "connected length", c->connected_length},
             {"mass", "mass", c->effective_mass[mass_distance]}};
  for (size_t k = 0; k < COUNT_OF(all); k++)
    note_if_withheld(all[k].estimate, path, all[k].name,
                     (Withheld){"", all[k].label, reason, is_of_nmcmc}, list, count);
}

int results_withheld(const Results *results, Withheld list[MAX_WITHHELD]) {
  const bool net = results->sampling.is_proposed;
  const char *other_phase =
      net ? "it hangs on the other phase, which the net draws too seldom; train "
            "longer, or reweight from a run nearer to the transition"
          : "it hangs on the other phase, which the samples reach too seldom; "
            "a net draws that phase on purpose";
  const char *refused = "it hangs on rare states that NMCMC accepts too seldom; use NIS";
  int count = 0;
  for (Observable k = 0; results->shows_estimates && k < OBSERVABLE_COUNT; k++) {
    const Estimate best = results_best(results, k);
    const char *label = observable_label(&results->job.model, k);
    const char *missed =
        isinf(unseen_doubt(&results->unseen, k).random)
            ? "m is all but 0 in the usual states, so it hangs on rare ones; see model.order"
            : other_phase;
    note_if_withheld(best, "observables", observable_names[k], (Withheld){"", label, missed, false},
                     list, &count);
    if (net)
      note_if_withheld(results->chain[k].estimate, "nmcmc", observable_names[k],
                       (Withheld){"", label, isnan(best.value) ? missed : refused, true}, list,
                       &count);
  }
  for (int k = QUANTITY_OVERLAPS; results->shows_estimates && k < QUANTITY_LENGTH; k++) {
    const Quantity q = results_quantity(results, k);
    const char *reason = results->overlaps.bins > 0
                             ? "the overlap's noise is too large beside the part that it rests on"
                             : "overlaps need at least four independent chains or populations";
    if (q.name)
      note_if_withheld(q.best, "observables", q.name, (Withheld){"", q.label, reason, false}, list,
                       &count);
  }
  const Correlations *c = &results->correlations;
  if (c->count > 0)
    note_correlations(c, c->mass_distance, false, list, &count);
  if (c->count > 0 && net)
    note_correlations(&results->nmcmc_correlations, c->mass_distance, true, list, &count);
  return count;
}

int results_find_partition(const Results *results, const char *name) {
  const Partitions *partitions = &results->job.measure.partitions;
  for (int k = 0; results->shows_estimates && k < partitions->count; k++)
    if (strcmp(partitions->of[k].name, name) == 0)
      return k;
  return -1;
}
