/* One run as JSON. */
#include "output/json.h"
#include "analysis/comparison.h"
#include "measure/correlator.h"
#include "output/output.h"
#include "output/points.h"

#include <jansson.h>
#include <stdio.h>

json_t *json_number(double value) {
  return isfinite(value) ? json_real(value) : json_null();
}

json_t *json_path(const char *path) {
  json_t *valid = json_string(path);
  Path plain = path_of("%s", path);
  for (char *c = plain.text; !valid && *c; c++)
    *c = (char)((unsigned char)*c < 128 ? *c : '?');
  return valid ? valid : json_string(plain.text);
}

json_t *json_estimate(Estimate e) {
  return isfinite(e.value)
             ? json_pack("{s:o, s:o}", "value", json_number(e.value), "error", json_number(e.error))
             : json_null();
}

json_t *json_member(json_t *object, const char *name) {
  if (!json_object_get(object, name))
    json_object_set_new(object, name, json_object());
  return json_object_get(object, name);
}

json_t *json_home_of(json_t *owner, const Results *results, int quantity) {
  if (quantity < QUANTITY_OBSERVABLES)
    return owner;
  return json_member(owner, results_quantity(results, quantity).is_term ? "terms" : "observables");
}

static json_t *chain_estimate(const ChainEstimate *e) {
  json_t *one = json_estimate(e->estimate);
  json_object_set_new(one, "tau_int", json_number(e->tau_int));
  return one;
}

/* The terms go under `owner`, and the rest into `observables`. */
static void add_chain_estimates(json_t *owner, json_t *observables, const Results *results,
                                const ChainEstimate *means) {
  const ModelColumns columns = model_columns(&results->job.model);
  for (Observable k = 0; k < OBSERVABLE_COUNT; k++)
    json_object_set_new(observables, observable_names[k], chain_estimate(&results->chain[k]));
  for (int k = 0; k < columns.count; k++)
    json_object_set_new(columns.of[k].term == NO_TERM ? observables : json_member(owner, "terms"),
                        columns.of[k].name, chain_estimate(&means[k]));
}

static json_t *estimates_of(const Estimate *estimates, int count) {
  json_t *all = json_array();
  for (int k = 0; k < count; k++)
    json_array_append_new(all, json_estimate(estimates[k]));
  return all;
}

static json_t *correlator_of(const Correlations *c, int mass_distance) {
  json_t *distances = json_array();
  for (int t = 0; t < c->count; t++)
    json_array_append_new(distances, json_integer(t));
  return json_pack("{s:o, s:o, s:o, s:b, s:o, s:o, s:o, s:o, s:i}", "t", distances,     //
                   "function", estimates_of(c->function, c->count),                     //
                   "connected_function", estimates_of(c->connected_function, c->count), //
                   "ordered", c->is_ordered,                                            //
                   "effective_mass", estimates_of(c->effective_mass, c->count),         //
                   "correlation_length", json_estimate(c->length),                      //
                   "connected_length", json_estimate(c->connected_length),              //
                   "mass", json_estimate(c->effective_mass[mass_distance]),             //
                   "mass_distance", mass_distance);
}

static void add_correlator(json_t *run, const Results *results) {
  const int distance = results->correlations.mass_distance;
  json_t *correlator = correlator_of(&results->correlations, distance);
  const CorrelatorAxes axes = correlator_axes(&results->job.model);
  json_t *rising = json_array();
  for (int k = axes.count - 1; k >= 0; k--)
    json_array_append_new(rising, json_integer(axes.of[k]));
  json_object_set_new(correlator, "axes", rising);
  if (results->sampling.is_proposed)
    json_object_set_new(correlator, "nmcmc", correlator_of(&results->nmcmc_correlations, distance));
  json_object_set_new(run, "correlator", correlator);
}

static json_t *information_of(const Results *results) {
  const Partitions *partitions = &results->job.measure.partitions;
  json_t *all = json_object();
  for (int k = 0; k < partitions->count; k++) {
    const Information *i = &results->information[k];
    json_t *one = json_estimate(i->best);
    json_object_update_new(
        one, json_pack("{s:o, s:o, s:o, s:i, s:i}", "nmcmc", json_estimate(i->nmcmc), "uncorrected",
                       json_estimate(i->uncorrected), "lower_bound", json_estimate(i->lower_bound),
                       "inner_samples", (int)i->inner_samples, "bonds_cut",
                       partition_bonds_cut(&partitions->of[k], &results->job.model.lattice)));
    json_object_set_new(all, partitions->of[k].name, one);
  }
  return all;
}

static json_t *named_estimates(const char *const *names, const Estimate *estimates, int count) {
  json_t *all = json_object();
  for (int k = 0; k < count; k++)
    json_object_set_new(all, names[k], json_estimate(estimates[k]));
  return all;
}

static void add_weighted_estimates(json_t *run, const Results *results) {
  for (int k = 0; k < QUANTITY_OVERLAPS; k++) {
    const Quantity q = results_quantity(results, k);
    if (q.name)
      json_object_set_new(json_home_of(run, results, k), q.name, json_estimate(q.best));
  }
}

static void add_estimates(json_t *run, const Results *results) {
  if (results->sampling.is_weighted)
    add_weighted_estimates(run, results);
  else
    add_chain_estimates(run, json_member(run, "observables"), results, results->columns);
  if (results->sampling.is_proposed) {
    json_t *nmcmc = json_member(run, "nmcmc");
    add_chain_estimates(nmcmc, nmcmc, results, results->nmcmc_columns);
  }
}

static json_t *resampling_of(const Results *results) {
  const ResamplingChoice *resampled = &results->job.resampled;
  const WeightSums *populations = &results->populations;
  return json_pack(
      "{s:i, s:I, s:i, s:o, s:o, s:o, s:o, s:i, s:i}", "population", (int)resampled->population,  //
      "populations", (json_int_t)populations->count, "stops", (int)resampled->stops,              //
      "effective_populations", json_number(weights_effective_count(populations)),                 //
      "effective_families", json_number(weights_effective_count(&results->families)),             //
      "variance", json_number((double)results->samples.count * pow(results->nis.log_z.error, 2)), //
      "expected_variance", json_number(resampled->expected_variance),                             //
      "pilot_samples", (int)resampled->pilot.count, "floors", (int)resampled->floors);
}

static void add_diagnostics(json_t *run, const Results *results) {
  const WeightSums *weights = &results->plain_weights;
  json_object_set_new(run, "ess", json_number(weights_ess(weights)));

  json_object_set_new(run, "log_weight_variance", json_number(weights_variance(weights)));

  json_object_set_new(run, "tail_index", json_number(results->tail_index));
  const int *out = results->out_of_reach.of;
  json_object_set_new(run, "out_of_reach",
                      json_pack("{s:i, s:i, s:i}", "cold", out[START_COLD], "hot", out[START_HOT],
                                "mixed", out[START_MIXED]));

  json_object_set_new(run, "variational_free_energy",
                      json_estimate(results->variational_free_energy));
  if (job_is_resampled(&results->job)) {
    json_object_set_new(run, "resampling", resampling_of(results));
    return;
  }
  json_object_set_new(run, "acceptance", json_number(results->acceptance));
  json_object_set_new(run, "effective_samples", json_number(weights_effective_count(weights)));
  json_object_set_new(run, "tau_weights", json_number(weights_slowest_mode(weights)));
}

static json_t *histogram_of_run(const Results *results) {
  static const char *const names[COUNTING_COUNT] = {"raw", "nis", "nmcmc"};
  const Histogram *histogram = &results->histogram;
  const double sites = model_sites(&results->job.model);
  json_t *centres = json_array();
  for (int bin = 0; bin < histogram->bins.count; bin++)
    json_array_append_new(centres, json_real(bins_centre(&histogram->bins, bin) / sites));
  json_t *all = json_pack("{s:o, s:f}", "energy", centres, "width", histogram->bins.width / sites);
  for (Counting k = 0; k < countings_shown(results); k++)
    json_object_set_new(all, names[k], estimates_of(histogram->share[k], histogram->bins.count));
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
    json_t *one = json_pack("{s:f, s:o, s:b}", "beta", point->beta, "ess", json_number(point->ess),
                            "supported", point->supported);
    if (point->supported)
      json_add_point(one, &results->job.model, reweighted_estimates(results, point));
    json_array_append_new(all, one);
  }
  return all;
}

static json_t *reweighted_coupling_of(const Results *results) {
  const Model *model = &results->job.model;
  json_t *all = json_array();
  for (int i = 0; i < results->reweighted_coupling_count; i++) {
    const ReweightedCoupling *point = &results->reweighted_coupling[i];
    json_t *one =
        json_pack("{s:s, s:f, s:o, s:b}", "term", model->terms.names[point->term], "J", point->J,
                  "ess", json_number(point->ess), "supported", point->supported);
    if (point->supported)
      json_add_point(one, model, coupling_estimates(results, point));
    json_array_append_new(all, one);
  }
  return all;
}

static json_t *annealing_of(const Results *results) {
  const int64_t population = results->sampling.group;
  json_t *all = json_pack("{s:I, s:I, s:I}", "population", (json_int_t)population, "populations",
                          (json_int_t)CEIL_DIV(results->samples.count, population), "sweeps",
                          (json_int_t)results->job.sample.sweeps);
  if (!results->shows_estimates)
    return all;
  json_t *curve = json_array();
  for (int i = 0; i < results->annealing.count; i++) {
    const AnnealingPoint *point = &results->annealing.points[i];
    json_t *one = json_pack("{s:f}", "beta", point->t);
    json_add_point(one, &results->job.model, annealing_estimates(point));
    json_array_append_new(curve, one);
  }
  json_object_set_new(all, "curve", curve);
  return all;
}

static json_t *exact_of(const Results *results) {
  const ExactResults *exact = &results->exact;
  json_t *all = json_pack("{s:o, s:o, s:o, s:o, s:o}", "log_z", json_number(exact->log_z),
                          "free_energy", json_number(results_exact_free_energy(results)), "entropy",
                          json_number(exact->entropy), "energy", json_number(exact->energy),
                          "specific_heat", json_number(exact->specific_heat));
  for (int k = QUANTITY_COLUMNS; k < QUANTITY_KINDS; k++) {
    const Quantity q = results_quantity(results, k);
    if (q.name && isfinite(q.exact))
      json_object_set_new(q.is_term ? json_member(all, "terms") : all, q.name, json_real(q.exact));
  }
  if (isfinite(exact->mass))
    json_object_set_new(all, "mass", json_real(exact->mass));
  return all;
}

static json_t *stages(double train, double sample) {
  return json_pack("{s:o, s:o}", "train", json_number(train), "sample", json_number(sample));
}

static json_t *withheld_of(const Results *results) {
  Withheld list[MAX_WITHHELD];
  json_t *all = json_object();
  for (int k = 0, count = results_withheld(results, list); k < count; k++)
    json_object_set_new(all, list[k].name, json_string(list[k].reason));
  return all;
}

static json_t *run_of(const Results *results) {
  json_t *reasons = json_array();
  for (int i = 0; i < results->verdict.count; i++)
    json_array_append_new(reasons, json_string(results->verdict.reasons[i]));
  json_t *run =
      json_pack("{s:o?, s:o, s:s, s:s, s:o, s:I, s:I, s:o, s:o}", "path",
                json_path(results->path),                                                    //
                "model", json_model(&results->job.model),                                    //
                "sampler", job_sampler_name(&results->job),                                  //
                "verdict", results->verdict.count ? "unreliable" : "ok", "reasons", reasons, //
                "samples", (json_int_t)results->samples.count,                               //
                "train_steps", (json_int_t)results->train_steps,                             //
                "seconds", stages(results->train_seconds, results->samples.seconds),         //
                "core_seconds", stages(results->train_core_seconds, results->samples.core_seconds));
  if (job_has_net(&results->job))
    add_diagnostics(run, results);
  if (!results->sampling.is_weighted)
    json_object_update_new(run, json_pack("{s:i, s:I}", "chains", results->sampling.chains, "every",
                                          (json_int_t)results->job.sample.every));
  if (results->shows_estimates)
    add_estimates(run, results);
  if (results->job.model.graph)
    json_add_glass(run, results);
  if (is_annealed(results))
    json_object_set_new(run, "annealing", annealing_of(results));
  if (results->correlations.count > 0)
    add_correlator(run, results);
  if (results->shows_estimates && results->job.measure.partitions.count > 0)
    json_object_set_new(run, "mutual_information", information_of(results));
  json_object_set_new(run, "withheld", withheld_of(results));
  json_object_set_new(run, "histogram", histogram_of_run(results));
  if (results->reweighted_count > 0)
    json_object_set_new(run, "reweighted", reweighted_of(results));
  if (results->reweighted_coupling_count > 0)
    json_object_set_new(run, "reweighted_coupling", reweighted_coupling_of(results));
  if (results->has_exact)
    json_object_set_new(run, "exact", exact_of(results));
  return run;
}

static json_t *compared(const Results *results, const Results *reference) {
  json_t *all = json_pack("{s:o?}", "reference", json_path(reference->path));
  for (int k = 0; k < COMPARED_COUNT; k++) {
    const Comparison c = comparison_of(results, reference, compared_observables[k]);
    json_object_set_new(all, observable_names[compared_observables[k]],
                        json_pack("{s:o, s:o, s:o, s:o}", "cost", json_number(c.cost), "ratio",
                                  json_number(c.ratio), "ratio_with_training",
                                  json_number(c.ratio_with_training), "samples_to_repay",
                                  json_number(c.samples_to_repay)));
  }
  return all;
}

static json_t *history_of(const Results *results) {
  const Model trained = job_trained_model(&results->job);
  const Stages stages = stages_of(&trained);
  json_t *all = json_object();
  for (int k = 0; k < HISTORY_CURVES; k++) {
    json_t *values = json_array();
    for (int i = 0; i < results->history_rows; i++)
      json_array_append_new(values, json_number(history_curve(&results->history[i],
                                                              &results->job.model, &stages, k)));
    json_object_set_new(all, history_curve_names[k], values);
  }
  return all;
}

/* With the weights over their mean. */
static json_t *weight_histogram_of(const Results *results) {
  const WeightHistogram *histogram = &results->weight_histogram;
  json_t *centres = json_array(), *counts = json_array();
  for (int bin = 0; bin < WEIGHT_BINS; bin++) {
    json_array_append_new(centres, json_number(histogram->lowest + (bin + 0.5) * histogram->width -
                                               results->nis.log_z.value));
    json_array_append_new(counts, json_integer(histogram->counts[bin]));
  }
  return json_pack("{s:o, s:o}", "log_w", centres, "count", counts);
}

static json_t *autocorrelation_of(const Autocorrelation *rho) {
  json_t *lags = json_array(), *energy = json_array(), *magnetization = json_array();
  for (int t = 0; t < rho->count; t++) {
    json_array_append_new(lags, json_integer((json_int_t)t * rho->step));
    json_array_append_new(energy, json_number(rho->energy[t]));
    json_array_append_new(magnetization, json_number(rho->abs_magnetization[t]));
  }
  return json_pack("{s:o, s:o, s:o}", "lag", lags, "energy", energy, "abs_magnetization",
                   magnetization);
}

json_t *json_run(const Results *results) {
  json_t *run = run_of(results);
  json_object_set_new(run, "seed", json_integer(results->job.seed));
  if (has_chain(results))
    json_object_set_new(run, "autocorrelation", autocorrelation_of(&results->autocorrelation));
  if (results->sampling.is_proposed)
    json_object_set_new(run, "weight_histogram", weight_histogram_of(results));
  if (job_has_net(&results->job))
    json_object_set_new(run, "history", history_of(results));
  if (results->reference)
    json_object_set_new(run, "comparison", compared(results, results->reference));
  return run;
}
