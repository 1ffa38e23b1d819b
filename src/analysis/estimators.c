#include "analysis/estimators.h"

#include "analysis/accumulate.h"

/* NMCMC is never more precise than plain reweighting, nor many errors away from NIS. It seems so if
 * it happened not to stay on the heavy samples, or never to accept the light ones of a rare phase.
 * Returns the error that the distance asks for. */
static double hold_to_nis(Estimate *chain, Estimate best, double plain_error) {
  const double distance = fabs(chain->value - best.value) / 3;
  *chain = isnan(best.value + chain->value)
               ? (Estimate){NAN, NAN}
               : (Estimate){chain->value, fmax(fmax(chain->error, plain_error), distance)};
  return distance;
}

/* For an estimate whose NIS has no control variate. */
static void hold_like(Estimate *chain, Estimate best) {
  hold_to_nis(chain, best, best.error);
}

static void judge_net(const Accumulated *all, const Probes *probes, Results *results) {
  const WeightSums *weights = &results->nis.weights;
  results->acceptance = nmcmc_acceptance(&all->nmcmc);
  results->tail_index = tail_index(all->tail);
  results->out_of_reach = probes_out_of_reach(probes, results->job.model.beta, weights->largest);
  results->weight_histogram = all->weight_histogram;
  verdict_on_weights(&results->verdict, weights, results->tail_index, &results->job.model,
                     &results->job.train);
  verdict_on_probes(&results->verdict, &results->out_of_reach);
}

static double gap_between_starts(const Series *series, const Unseen *unseen, Observable which) {
  return series_gap(series, which, unseen_doubt(unseen, which).random);
}

static void judge_chains(const Accumulated *all, Results *results) {
  const Unseen *unseen = &results->unseen;
  verdict_on_starts(&results->verdict,
                    fmax(gap_between_starts(all->series, unseen, OBSERVABLE_ENERGY),
                         gap_between_starts(all->series, unseen, OBSERVABLE_ABS_MAGNETIZATION)));
  verdict_on_chains(&results->verdict, results->chain,
                    results->samples.count / results->job.sample.chains);
}

/* With the errors that the samples show, and what they may have missed. */
static void conclude_moments(const Accumulated *all, Results *results) {
  if (all->nis)
    results->nis = nis_result(all->nis);
  const double slowest_mode = all->nis ? weights_slowest_mode(&results->nis.weights) : 0;
  for (Observable k = 0; k < OBSERVABLE_COUNT; k++)
    results->chain[k] = series_estimate(all->series, k, slowest_mode);
  const Moments means = all->nis ? results->nis.means : series_means(all->series);
  results->unseen = unseen_of(&all->basis, &means, level_sums_draws(all->level_sums));
  phases_add_doubt(all->level_sums, &results->unseen);
}

static void add_doubts(const AnalysisOptions *options, Results *results) {
  NisResult *nis = results->job.chain ? NULL : &results->nis;
  if (nis)
    nis_add_doubts(nis, &results->unseen);
  for (Observable k = 0; k < OBSERVABLE_COUNT; k++) {
    const Doubt doubt = unseen_doubt(&results->unseen, k);
    Estimate *chain = &results->chain[k].estimate;
    *chain = with_doubt(*chain, doubt);
    results->wide[k] = results_best(results, k);
    if (nis && !options->force)
      nis->observables[k] = unless_biased(k, nis->observables[k], doubt.bias);
    const double distance = nis ? hold_to_nis(chain, nis->observables[k], nis->plain_errors[k]) : 0;
    if (!options->force)
      *chain = unless_biased(k, *chain, fmax(fabs(doubt.bias), distance));
  }
}

static void conclude_information(const Accumulated *all, Results *results) {
  information_results(&all->information, all->log_unit, results->nis.log_z,
                      weights_slowest_mode(&results->nis.weights),
                      unseen_doubt_of_log_z(&results->unseen), results->information);
  for (int k = 0; k < all->information.partitions; k++) {
    Information *one = &results->information[k];
    verdict_on_information(&results->verdict, results->job.measure.partitions.of[k].name, one);
    hold_like(&one->nmcmc, one->best);
  }
}

static void conclude_distribution(LevelSums *level_sums, const AnalysisOptions *options,
                                  Results *results) {
  const Levels *levels = level_sums_levels(level_sums);
  results->histogram = histogram_of(level_sums, levels);
  if (!results->shows_estimates || model_is_field(&results->job.model))
    return;
  results->phases = phases_of(level_sums, levels, &results->histogram);

  results->reweighted_count = options->beta_count;
  results->reweighted = NEW(Reweighted, options->beta_count);
  for (int k = 0; k < options->beta_count; k++) {
    const double along = k / fmax(options->beta_count - 1, 1);
    const double beta = (1 - along) * options->first_beta + along * options->last_beta;
    results->reweighted[k] = reweight(level_sums, beta, results_tau_int(results), NULL);
  }
}

static void conclude_correlations(const Accumulated *all, Results *results) {
  const Unseen *unseen = &results->unseen;
  results->correlations = correlations_of(all->correlations, all->nis ? INDEPENDENT : 0, unseen);
  if (!all->nis)
    return;
  const Correlations *best = &results->correlations;
  Correlations *chain = &results->nmcmc_correlations;
  *chain =
      correlations_of(all->nmcmc_correlations, weights_slowest_mode(&results->nis.weights), unseen);
  hold_like(&chain->square.estimate, best->square.estimate);
  hold_like(&chain->length, best->length);
  hold_like(&chain->connected_length, best->connected_length);
  for (int t = 0; t < chain->count; t++) {
    hold_like(&chain->function[t], best->function[t]);
    hold_like(&chain->connected_function[t], best->connected_function[t]);
    hold_like(&chain->effective_mass[t], best->effective_mass[t]);
  }
}

bool estimators_run(const SampleSet *set, const AnalysisOptions *options, Results *results,
                    LanesError *error) {
  Accumulated all;
  const bool ok = accumulate_samples(set, &all, error);
  if (ok) {
    const Levels *levels = level_sums_finish(all.level_sums);
    if (all.nis)
      level_sums_note_probes(all.level_sums, &set->probes);
    conclude_moments(&all, results);
    if (all.nis)
      judge_net(&all, &set->probes, results);
    else
      judge_chains(&all, results);
    verdict_on_phases(&results->verdict, levels, results_best(results, OBSERVABLE_ENERGY).error);
    add_doubts(options, results);
    if (all.information.partitions > 0)
      conclude_information(&all, results);
    results->shows_estimates = options->force || results->verdict.count == 0;
    conclude_distribution(all.level_sums, options, results);
    if (results->shows_estimates)
      conclude_correlations(&all, results);
    results->autocorrelation = series_autocorrelation(
        all.series, fmax(results->chain[OBSERVABLE_ENERGY].tau_int,
                         results->chain[OBSERVABLE_ABS_MAGNETIZATION].tau_int));
    results->level_sums = all.level_sums;
    all.level_sums = NULL;
  }
  accumulated_release(&all);
  return ok;
}
