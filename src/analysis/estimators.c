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

/* A run that resamples has its probes on the lattice of training, and few plain samples there. */
static double reach_of(const Results *results) {
  const ResamplingChoice *resampled = &results->job.resampled;
  return job_is_resampled(&results->job)
             ? fmax(weights_reach(&resampled->trained), resampled->phase_reach)
             : results->nis.weights.largest;
}

static void judge_weights(const Accumulated *all, const Probes *probes, Results *results) {
  const Job *job = &results->job;
  const bool is_resampled = job_is_resampled(job);
  results->plain_weights = is_resampled ? job->resampled.pilot : results->nis.weights;
  results->variational_free_energy =
      nis_variational_free_energy(&results->plain_weights, &results->unseen);
  results->tail_index = is_resampled ? job->resampled.tail_index : tail_index(all->tail);
  results->weight_histogram = all->weight_histogram;
  if (is_resampled)
    verdict_on_families(&results->verdict, &results->populations, &results->families, job);
  else if (results->sampling.group > 1)
    verdict_on_populations(&results->verdict, &results->nis.blocks, job);
  else
    verdict_on_weights(&results->verdict, &results->plain_weights, results->tail_index, job);
  if (results->sampling.is_proposed)
    results->acceptance = nmcmc_acceptance(&all->nmcmc);
  if (job_has_net(job)) {
    results->out_of_reach = probes_out_of_reach(probes, job->model.beta, reach_of(results));
    verdict_on_probes(&results->verdict, &results->out_of_reach);
  }
}

static double gap_between_starts(const Series *series, const Unseen *unseen, Observable which) {
  return series_gap(series, which, unseen_doubt(unseen, which).random);
}

static void judge_chains(const Accumulated *all, Results *results) {
  const Unseen *unseen = &results->unseen;
  verdict_on_starts(&results->verdict,
                    fmax(gap_between_starts(all->series, unseen, OBSERVABLE_ENERGY),
                         gap_between_starts(all->series, unseen, OBSERVABLE_ABS_MAGNETIZATION)),
                    &results->job);
  verdict_on_chains(&results->verdict, results_longest_tau_int(results), results->samples.count,
                    results->sampling.chains, &results->job);
}

/* An update gives an excitation its surroundings' value once in as many sweeps as there are values,
 * so it counts for twice as many. */
static double lifetime_of(const Results *results) {
  const Job *job = &results->job;
  if (!results->sampling.is_weighted)
    return fmax(2.0 * MAX(job->model.values.count, 2) / (double)job->sample.every, 1);
  if (job_is_resampled(job))
    return 2 * results_tau_int(results);
  return results->sampling.group > 1 ? ANNEALING_LIFETIME : 1;
}

static Draws draws_of(const Probes *probes, const Results *results) {
  const NisResult *nis = &results->nis;
  Draws draws = {results->job.model.beta, (double)results->samples.count, lifetime_of(results),
                 results->survey, .log_z = results->sampling.is_weighted ? nis->log_z.value : NAN};
  if (results->sampling.is_proposed) {
    draws.probes = probes;
    draws.lost = probes_lost_valleys(probes, draws.beta, draws.log_z, nis->weights.largest);
  } else if (job_is_resampled(&results->job)) {
    const WeightSums *few = &results->job.resampled.trained;
    const Model trained = job_trained_model(&results->job);
    const bool is_same = !job_trains_small(&results->job);
    draws.probes = is_same ? probes : NULL;
    draws.lost = probes_lost_valleys(probes, draws.beta,
                                     is_same ? draws.log_z : few->mean + weights_variance(few) / 2,
                                     reach_of(results));
    draws.lost.mean.energy *= (double)model_sites(&results->job.model) / model_sites(&trained);
  }
  return draws;
}

static double slowest_mode_of(const Results *results) {
  return results->sampling.is_proposed ? weights_slowest_mode(&results->nis.weights) : 0;
}

/* For the best estimates, as binned_estimate takes it. */
static double best_mode_of(const Results *results) {
  return results->sampling.is_weighted ? INDEPENDENT : 0;
}

/* With the errors that the samples show, and what they may have missed. */
static void conclude_moments(const Accumulated *all, const Probes *probes, Results *results) {
  if (all->nis)
    results->nis = nis_result(all->nis);
  for (Observable k = 0; k < OBSERVABLE_COUNT; k++)
    results->chain[k] = all->series ? series_estimate(all->series, k, slowest_mode_of(results))
                                    : (ChainEstimate){{NAN, NAN}, NAN};
  const Moments means = all->nis ? results->nis.means : series_means(all->series);
  level_sums_note_draws(all->level_sums, draws_of(probes, results));
  results->unseen =
      unseen_in_run(all->level_sums, &all->basis, &means, level_sums_draws(all->level_sums));
}

static void conclude_columns(const Accumulated *all, Results *results) {
  column_sums_estimate(&all->columns, best_mode_of(results), &results->unseen, results->columns);
  column_sums_estimate(&all->nmcmc_columns, slowest_mode_of(results), &results->unseen,
                       results->nmcmc_columns);
  for (int k = 0; k < all->nmcmc_columns.count; k++)
    hold_like(&results->nmcmc_columns[k].estimate, results->columns[k].estimate);
}

static void add_doubts(const AnalysisOptions *options, Results *results) {
  NisResult *nis = results->sampling.is_weighted ? &results->nis : NULL;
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
                      slowest_mode_of(results), unseen_doubt_of_log_z(&results->unseen),
                      results->information);
  for (int k = 0; k < all->information.partitions; k++) {
    Information *one = &results->information[k];
    verdict_on_information(&results->verdict, results->job.measure.partitions.of[k].name, one);
    hold_like(&one->nmcmc, one->best);
  }
}

static void conclude_distribution(const Accumulated *all, const AnalysisOptions *options,
                                  Results *results) {
  const LevelSums *level_sums = all->level_sums;
  const Levels *levels = level_sums_levels(level_sums);
  results->histogram = histogram_of(level_sums, levels);
  if (!results->shows_estimates || model_is_field(&results->job.model))
    return;
  results->phases = phases_of(level_sums, levels, &results->histogram);

  results->reweighted_count = options->betas.count;
  results->reweighted = NEW(Reweighted, options->betas.count);
  for (int k = 0; k < options->betas.count; k++)
    results->reweighted[k] =
        reweight(level_sums, target_at(options->betas, k), results_tau_int(results), NULL);
  if (all->couplings) {
    results->reweighted_coupling_count = options->couplings.count;
    results->reweighted_coupling = NEW(ReweightedCoupling, options->couplings.count);
    coupling_results(all->couplings, level_sums, results_longest_tau_int(results),
                     results->reweighted_coupling);
  }
}

static void conclude_correlations(const Accumulated *all, Results *results) {
  const Unseen *unseen = &results->unseen;
  results->correlations = correlations_of(all->correlations, best_mode_of(results), unseen);
  if (!all->nmcmc_correlations)
    return;
  const Correlations *best = &results->correlations;
  Correlations *chain = &results->nmcmc_correlations;
  *chain = correlations_of(all->nmcmc_correlations, slowest_mode_of(results), unseen);
  hold_like(&chain->length, best->length);
  hold_like(&chain->connected_length, best->connected_length);
  for (int t = 0; t < chain->count; t++) {
    hold_like(&chain->function[t], best->function[t]);
    hold_like(&chain->connected_function[t], best->connected_function[t]);
    hold_like(&chain->effective_mass[t], best->effective_mass[t]);
  }
}

static void conclude(const Accumulated *all, const Probes *probes, const AnalysisOptions *options,
                     Results *results) {
  level_sums_finish(all->level_sums);
  results->populations = all->families.populations;
  results->families = all->families.families;
  conclude_moments(all, probes, results);
  conclude_columns(all, results);
  if (all->nis)
    judge_weights(all, probes, results);
  else
    judge_chains(all, results);
  verdict_on_missed(&results->verdict, all->level_sums, &results->unseen,
                    results_best(results, OBSERVABLE_ENERGY).error, &results->job);
  add_doubts(options, results);
  if (results->job.model.graph)
    results->overlaps = overlaps_of(&all->representatives, &results->unseen);
  if (all->information.partitions > 0)
    conclude_information(all, results);
  results->shows_estimates = options->force || results->verdict.count == 0;
  conclude_distribution(all, options, results);
  if (results->shows_estimates && all->correlations)
    conclude_correlations(all, results);
  if (all->series)
    results->autocorrelation = series_autocorrelation(
        all->series, fmax(results->chain[OBSERVABLE_ENERGY].tau_int,
                          results->chain[OBSERVABLE_ABS_MAGNETIZATION].tau_int));
}

bool estimators_run(const SampleSet *set, const AnalysisOptions *options, Results *results,
                    LanesError *error) {
  Accumulated all;
  const bool ok = accumulate_samples(set, options, &all, error);
  if (ok) {
    conclude(&all, &set->probes, options, results);
    results->level_sums = all.level_sums;
    all.level_sums = NULL;
    results->lowest = all.lowest;
    all.lowest.spins = NULL;
  }
  accumulated_release(&all);
  return ok;
}
