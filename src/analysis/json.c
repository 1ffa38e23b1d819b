/* `analyze --json`. A number that is not defined is null. */
#include "analysis/comparison.h"
#include "analysis/output.h"

#include <jansson.h>
#include <stdio.h>

static json_t *number(double value) {
  return isfinite(value) ? json_real(value) : json_null();
}

static json_t *estimate(Estimate e) {
  return isfinite(e.value)
             ? json_pack("{s:o, s:o}", "value", number(e.value), "error", number(e.error))
             : json_null();
}

static json_t *chain_estimate(const ChainEstimate *e) {
  json_t *one = estimate(e->estimate);
  json_object_set_new(one, "tau_int", number(e->tau_int));
  return one;
}

static json_t *chain_estimates(const Results *results, const Correlations *correlations) {
  json_t *all = json_object();
  for (Observable k = 0; k < OBSERVABLE_COUNT; k++)
    json_object_set_new(all, observable_names[k], chain_estimate(&results->chain[k]));
  if (lanes_is_field(&results->job.model))
    json_object_set_new(all, "phi_squared", chain_estimate(&correlations->square));
  return all;
}

static json_t *estimates_of(const Estimate *estimates, int count) {
  json_t *all = json_array();
  for (int k = 0; k < count; k++)
    json_array_append_new(all, estimate(estimates[k]));
  return all;
}

static json_t *correlator_of(const Correlations *c, int mass_distance) {
  return json_pack("{s:o, s:o, s:o, s:o, s:i}", "function", estimates_of(c->function, c->count),
                   "effective_mass", estimates_of(c->effective_mass, c->count),
                   "correlation_length", estimate(c->length), "mass",
                   estimate(c->effective_mass[mass_distance]), "mass_distance", mass_distance);
}

static void add_correlator(json_t *run, const Results *results) {
  const int distance = results->correlations.mass_distance;
  json_t *correlator = correlator_of(&results->correlations, distance);
  if (!results->job.chain)
    json_object_set_new(correlator, "nmcmc", correlator_of(&results->nmcmc_correlations, distance));
  json_object_set_new(run, "correlator", correlator);
}

static json_t *information_of(const Results *results) {
  const Partitions *partitions = &results->job.measure.partitions;
  json_t *all = json_object();
  for (int k = 0; k < partitions->count; k++) {
    const Information *i = &results->information[k];
    json_t *one = estimate(i->best);
    json_object_update_new(
        one, json_pack("{s:o, s:o, s:o, s:i, s:i}", "nmcmc", estimate(i->nmcmc), "uncorrected",
                       estimate(i->uncorrected), "lower_bound", estimate(i->lower_bound),
                       "inner_samples", (int)i->inner_samples, "bonds_cut",
                       partition_bonds_cut(&partitions->of[k], results->job.model.L)));
    json_object_set_new(all, partitions->of[k].name, one);
  }
  return all;
}

static json_t *model_of(const LanesModel *model) {
  json_t *all =
      json_pack("{s:s, s:i, s:f}", "name", model->type->name, "L", model->L, "beta", model->beta);
  if (model->states)
    json_object_set_new(all, "states", json_integer(model->states));
  if (lanes_is_field(model)) {
    json_object_set_new(all, isnan(model->m2) ? "kappa" : "m2",
                        json_real(isnan(model->m2) ? model->kappa : model->m2));
    json_object_set_new(all, "lambda", json_real(model->lambda));
  }
  return all;
}

static json_t *named_estimates(const char *const *names, const Estimate *estimates, int count) {
  json_t *all = json_object();
  for (int k = 0; k < count; k++)
    json_object_set_new(all, names[k], estimate(estimates[k]));
  return all;
}

static void add_net_estimates(json_t *run, const Results *results) {
  const NisResult *nis = &results->nis;
  json_object_set_new(run, "log_z", estimate(nis->log_z));
  json_object_set_new(run, "free_energy", estimate(nis->free_energy));
  json_object_set_new(run, "entropy", estimate(nis->entropy));
  json_object_set_new(run, "observables",
                      named_estimates(observable_names, nis->observables, OBSERVABLE_COUNT));
  if (lanes_is_field(&results->job.model))
    json_object_set_new(json_object_get(run, "observables"), "phi_squared",
                        estimate(results->correlations.square.estimate));
  json_object_set_new(run, "nmcmc", chain_estimates(results, &results->nmcmc_correlations));
}

static void add_diagnostics(json_t *run, const Results *results) {
  const WeightSums *weights = &results->nis.weights;
  json_object_set_new(run, "ess", number(weights_ess(weights)));
  json_object_set_new(run, "acceptance", number(results->acceptance));
  json_object_set_new(run, "log_weight_variance", number(weights_variance(weights)));
  json_object_set_new(run, "effective_samples", number(weights_ess(weights) * weights->count));
  json_object_set_new(run, "tail_index", number(results->tail_index));
  const int *out = results->out_of_reach.of;
  json_object_set_new(run, "out_of_reach",
                      json_pack("{s:i, s:i, s:i}", "cold", out[START_COLD], "hot", out[START_HOT],
                                "mixed", out[START_MIXED]));
  json_object_set_new(run, "tau_weights", number(weights_slowest_mode(weights)));
  json_object_set_new(run, "variational_free_energy",
                      estimate(results->nis.variational_free_energy));
}

static json_t *histogram_of_run(const Results *results) {
  static const char *const names[COUNTING_COUNT] = {"raw", "nis", "nmcmc"};
  const Histogram *histogram = &results->histogram;
  const double sites = lanes_site_count(&results->job.model);
  json_t *centres = json_array();
  for (int bin = 0; bin < histogram->bins.count; bin++)
    json_array_append_new(centres, json_real(bins_centre(&histogram->bins, bin) / sites));
  json_t *all = json_pack("{s:o, s:f}", "energy", centres, "width", histogram->bins.width / sites);
  for (Counting k = 0; k < (results->shows_estimates && !results->job.chain ? COUNTING_COUNT : 1);
       k++) {
    json_object_set_new(all, names[k], estimates_of(histogram->share[k], histogram->bins.count));
  }
  if (results->phases.found) {
    json_t *phases = named_estimates(phases_names, results->phases.of, PHASES_COUNT);
    json_object_set_new(phases, "cut", json_real(results->phases.cut / sites));
    json_object_set_new(all, "phases", phases);
  }
  return all;
}

static json_t *reweighted_of(const Results *results) {
  json_t *all = json_array();
  for (int i = 0; i < results->reweighted_count; i++) {
    const Reweighted *point = &results->reweighted[i];
    json_t *one = json_pack("{s:f, s:o, s:b}", "beta", point->beta, "ess", number(point->ess),
                            "supported", point->supported);
    if (point->supported && !results->job.chain)
      json_object_set_new(one, "log_z", estimate(point->log_z));
    if (point->supported)
      json_object_set_new(one, "observables",
                          named_estimates(observable_names, point->observables, OBSERVABLE_COUNT));
    json_array_append_new(all, one);
  }
  return all;
}

static json_t *exact_of(const Results *results) {
  const LanesExact *exact = &results->exact;
  json_t *all =
      json_pack("{s:o, s:o, s:o, s:o, s:o}", "log_z", number(exact->log_z), "free_energy",
                number(results_exact_free_energy(results)), "entropy", number(exact->entropy),
                "energy", number(exact->energy), "specific_heat", number(exact->specific_heat));
  if (lanes_is_field(&results->job.model))
    json_object_update_new(all, json_pack("{s:o, s:o, s:o}", "phi_squared", number(exact->square),
                                          "mass", number(exact->mass), "correlation_length",
                                          number(exact->correlation_length)));
  return all;
}

static json_t *stages(double train, double sample) {
  return json_pack("{s:o, s:o}", "train", number(train), "sample", number(sample));
}

static json_t *run_of(const Results *results) {

  json_t *reasons = json_array();
  for (int i = 0; i < results->verdict.count; i++)
    json_array_append_new(reasons, json_string(results->verdict.reasons[i]));
  json_t *run =
      json_pack("{s:o?, s:o, s:s, s:s, s:o, s:I, s:I, s:o, s:o}", "path",
                json_string(results->path),                                                  //
                "model", model_of(&results->job.model),                                      //
                "sampler", job_sampler_name(&results->job),                                  //
                "verdict", results->verdict.count ? "unreliable" : "ok", "reasons", reasons, //
                "samples", (json_int_t)results->samples.count,                               //
                "train_steps", (json_int_t)results->train_steps,                             //
                "seconds", stages(results->train_seconds, results->samples.seconds),         //
                "core_seconds", stages(results->train_core_seconds, results->samples.core_seconds));
  if (results->job.chain)
    json_object_set_new(run, "chains", json_integer(results->job.sample.chains));
  else
    add_diagnostics(run, results);
  if (results->shows_estimates && results->job.chain)
    json_object_set_new(run, "observables", chain_estimates(results, &results->correlations));
  else if (results->shows_estimates)
    add_net_estimates(run, results);
  if (results->correlations.count > 0)
    add_correlator(run, results);
  if (results->shows_estimates && results->job.measure.partitions.count > 0)
    json_object_set_new(run, "mutual_information", information_of(results));
  json_object_set_new(run, "histogram", histogram_of_run(results));
  if (results->reweighted_count > 0)
    json_object_set_new(run, "reweighted", reweighted_of(results));
  if (results->has_exact)
    json_object_set_new(run, "exact", exact_of(results));
  return run;
}

static json_t *compared(const Results *results, const Results *reference) {
  json_t *all = json_pack("{s:o?}", "reference", json_string(reference->path));
  for (int k = 0; k < COMPARED_COUNT; k++) {
    const Comparison c = comparison_of(results, reference, compared_observables[k]);
    json_object_set_new(all, observable_names[compared_observables[k]],
                        json_pack("{s:o, s:o, s:o, s:o}", "cost", number(c.cost), "ratio",
                                  number(c.ratio), "ratio_with_training",
                                  number(c.ratio_with_training), "samples_to_repay",
                                  number(c.samples_to_repay)));
  }
  return all;
}

static json_t *family_of(const LanesModel *model) {
  json_t *family = model_of(model);
  json_object_del(family, "L");
  return family;
}

static json_t *fits_json(const Fits *fits) {
  json_t *laws = json_array();
  for (const AreaLaw *law = fits->area_laws; law < fits->area_laws + fits->area_law_count; law++)
    json_array_append_new(laws,
                          json_pack("{s:o, s:s, s:[i, i], s:o, s:o, s:o, s:i}", "model",
                                    family_of(&law->first->job.model), "partition", law->partition,
                                    "L", law->smallest, law->largest, "alpha",
                                    estimate(law->line.slope), "r", estimate(law->line.intercept),
                                    "chi2", number(law->line.chi2), "dof", law->points - 2));
  return json_pack("{s:o}", "area_law", laws);
}

void print_json(const Results *runs, int count, const Fits *fits) {
  json_t *list = json_array();
  for (int i = 0; i < count; i++) {
    json_t *run = run_of(&runs[i]);
    const Results *reference = comparison_reference(runs, count, i);
    if (reference)
      json_object_set_new(run, "comparison", compared(&runs[i], reference));
    json_array_append_new(list, run);
  }
  json_t *document =
      json_pack("{s:i, s:o, s:o}", "schema", 1, "runs", list, "fits", fits_json(fits));
  json_dumpf(document, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(17));
  putchar('\n');
  json_decref(document);
}
