/* Overlaps, the lowest state, and averages over disorder, as JSON. */
#include "model/packed_spins.h"
#include "output/json.h"

static json_t *overlap_histogram_of(const Overlaps *overlaps) {
  json_t *q = json_array(), *density = json_array();
  for (int bin = 0; bin < overlaps->bins; bin++) {
    json_array_append_new(q, json_real(overlaps->q[bin]));
    json_array_append_new(density, json_estimate(overlaps->density[bin]));
  }
  return json_pack("{s:o, s:o}", "q", q, "density", density);
}

void json_add_glass(json_t *run, const Results *results) {
  const int sites = model_sites(&results->job.model);
  char *signs = NEW(char, sites + 1);
  for (int site = 0; site < sites; site++)
    signs[site] = packed_spin_is_up(results->lowest.spins, site) ? '+' : '-';
  json_object_update_new(run, json_pack("{s:f, s:I, s:s}", "lowest_energy", results->lowest.energy,
                                        "lowest_sample", (json_int_t)results->lowest.sample,
                                        "lowest_configuration", signs));
  free(signs);
  if (!results->shows_estimates)
    return;
  for (int k = QUANTITY_OVERLAPS; k < QUANTITY_LENGTH; k++) {
    const Quantity q = results_quantity(results, k);
    if (q.name)
      json_object_set_new(json_home_of(run, results, k), q.name, json_estimate(q.best));
  }
  json_object_set_new(run, "overlap_histogram", overlap_histogram_of(&results->overlaps));
}

static json_t *ensemble_of(const Model *model) {
  json_t *all = json_model(model);
  json_object_del(all, "disorder");
  return all;
}

static json_t *average_of(const DisorderAverage *average) {
  json_t *unreliable = json_array();
  for (int i = 0; i < average->count; i++)
    if (average->runs[i]->verdict.count > 0)
      json_array_append_new(unreliable, json_path(average->runs[i]->path));
  json_t *all =
      json_pack("{s:o, s:i, s:o, s:s?}", "model", ensemble_of(average_model(average)), "instances",
                average->count, "unreliable", unreliable, "withheld", average->withheld);
  for (int k = 0; k < QUANTITY_LENGTH; k++) {
    const char *name = results_quantity(average->runs[0], k).name;
    if (name)
      json_object_set_new(json_home_of(all, average->runs[0], k), name,
                          average->withheld ? json_null() : json_estimate(average->of[k]));
    if (name && k >= QUANTITY_OBSERVABLES && !average->withheld && isnan(average->of[k].value))
      json_object_set_new(all, "withheld",
                          json_string("the instances do not resolve the estimates that are null"));
  }
  if (!average->withheld)
    json_object_update_new(
        all, json_pack("{s:o, s:o}", "lowest_energy", json_estimate(average->lowest_energy),
                       "overlap_histogram", overlap_histogram_of(&average->overlaps)));
  return all;
}

json_t *json_disorder_averages(const DisorderAverages *averages) {
  json_t *all = json_array();
  for (int k = 0; k < averages->count; k++)
    json_array_append_new(all, average_of(&averages->of[k]));
  return all;
}

json_t *json_disorder_crossings(const DisorderAverages *averages) {
  json_t *all = json_array();
  for (int k = 0; k < averages->crossing_count; k++) {
    const DisorderCrossing *crossing = &averages->crossings[k];
    json_t *model = ensemble_of(crossing->model);
    json_object_del(model, "beta");
    json_array_append_new(
        all, json_pack(
                 "{s:o, s:i, s:s, s:o, s:o}", "model", model, "smaller_L", crossing->smaller_side,
                 "quantity",
                 crossing->which == OVERLAP_BINDER ? "overlap_binder" : "overlap_length_over_L",
                 "beta", json_estimate(crossing->beta), "height", json_estimate(crossing->height)));
  }
  return all;
}
