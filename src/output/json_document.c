/* The whole document of `analyze --json`, with what follows from several runs. */
#include "output/json.h"
#include "output/output.h"
#include "output/points.h"

enum { WITHOUT_BETA = 1, WITHOUT_SIZE = 2 };

static json_t *model_without(const Model *model, unsigned left_out) {
  json_t *rest = json_model(model);
  if (left_out & WITHOUT_BETA)
    json_object_del(rest, "beta");
  if (left_out & WITHOUT_SIZE) {
    json_object_del(rest, "L");
    json_object_del(rest, "shape");
  }
  return rest;
}

static json_t *paths_of(const Results *const *runs, int count) {
  json_t *paths = json_array();
  for (int i = 0; i < count; i++)
    json_array_append_new(paths, json_path(runs[i]->path));
  return paths;
}

static void add_average(json_t *object, const char *name, const Average *average) {
  if (!isfinite(average->mean.value))
    return;
  json_t *one = json_estimate(average->mean);
  json_object_set_new(one, "chi2", json_number(average->chi2));
  json_object_set_new(object, name, one);
}

static json_t *replicas_of(const Replicas *replicas, bool force) {
  const Job *job = &replicas->runs[0]->job;
  json_t *all = json_pack("{s:o, s:o, s:o, s:b, s:o}", "model", json_model(&job->model), "runs",
                          paths_of(replicas->runs, replicas->count), "not_counted",
                          paths_of(replicas->runs + replicas->count, replicas->repeats), "agree",
                          replicas->agree, "p_value", json_number(replicas->p_value));
  if (!replicas->agree && !force)
    return all;
  for (int k = 0; k < QUANTITY_KINDS; k++) {
    const char *name = results_quantity(replicas->runs[0], k).name;
    if (name)
      add_average(json_home_of(all, replicas->runs[0], k), name, &replicas->quantities[k]);
  }
  json_t *information = json_member(all, "mutual_information");
  for (int k = 0; k < job->measure.partitions.count; k++)
    add_average(information, job->measure.partitions.of[k].name, &replicas->information[k]);
  return all;
}

static json_t *curve_of(const Sweep *sweep) {
  json_t *points = json_array();
  for (const CurvePoint *point = sweep->points; point < sweep->points + sweep->point_count;
       point++) {
    if (!isfinite(point->of[OBSERVABLE_ENERGY].value))
      continue;
    json_t *one = json_pack("{s:f}", "beta", point->beta);
    json_add_point(one, &sweep->first->job.model, combined_estimates(point));
    json_array_append_new(points, one);
  }
  return json_pack("{s:o, s:i, s:o}", "model",
                   model_without(&sweep->first->job.model, WITHOUT_BETA), "runs",
                   sweep->curve.count, "points", points);
}

static json_t *combined_json(const Combined *combined, bool force) {
  json_t *replicas = json_array(), *curves = json_array();
  for (int k = 0; k < combined->replica_count; k++)
    json_array_append_new(replicas, replicas_of(&combined->replicas[k], force));
  for (int k = 0; k < combined->sweep_count; k++)
    if (combined->sweeps[k].point_count > 0)
      json_array_append_new(curves, curve_of(&combined->sweeps[k]));
  return json_pack("{s:o, s:o}", "replicas", replicas, "curves", curves);
}

static json_t *fits_json(const Fits *fits) {
  json_t *laws = json_array(), *peaks = json_array(), *crossings = json_array(),
         *critical = json_array();
  for (const AreaLaw *law = fits->area_laws; law < fits->area_laws + fits->area_law_count; law++)
    json_array_append_new(laws, json_pack("{s:o, s:s, s:i, s:i, s:o, s:o, s:o, s:i}", "model",
                                          model_without(&law->first->job.model, WITHOUT_SIZE),
                                          "partition", law->partition, "smallest_L", law->smallest,
                                          "largest_L", law->largest, "alpha",
                                          json_estimate(law->line.slope), "r",
                                          json_estimate(law->line.intercept), "chi2",
                                          json_number(law->line.chi2), "dof", law->points - 2));
  for (const Scaling *s = fits->scalings; s < fits->scalings + fits->scaling_count; s++) {
    if (isfinite(s->peak.beta.value))
      json_array_append_new(peaks, json_pack("{s:o, s:o, s:o}", "model",
                                             model_without(s->model, WITHOUT_BETA), "beta",
                                             json_estimate(s->peak.beta), "susceptibility",
                                             json_estimate(s->peak.height)));
    if (isfinite(s->crossing.beta.value))
      json_array_append_new(crossings,
                            json_pack("{s:o, s:i, s:o, s:o}", "model",
                                      model_without(s->model, WITHOUT_BETA), "smaller_L",
                                      s->smaller, "beta", json_estimate(s->crossing.beta), "binder",
                                      json_estimate(s->crossing.height)));
    if (isfinite(s->critical_beta.value))
      json_array_append_new(
          critical, json_pack("{s:o, s:o, s:o}", "model",
                              model_without(s->model, WITHOUT_BETA | WITHOUT_SIZE), "beta",
                              json_estimate(s->critical_beta), "drift", json_number(s->drift)));
  }
  return json_pack("{s:o, s:o, s:o, s:o}", "area_law", laws, "susceptibility_peaks", peaks,
                   "binder_crossings", crossings, "critical_beta", critical);
}

json_t *json_document(const Analysis *analysis) {
  json_t *runs = json_array();
  for (int i = 0; i < analysis->count; i++)
    json_array_append_new(runs, json_run(&analysis->runs[i]));
  json_t *combined = combined_json(&analysis->combined, analysis->options->force),
         *fits = fits_json(&analysis->fits);
  json_object_set_new(combined, "disorder", json_disorder_averages(&analysis->disorder));
  json_object_set_new(fits, "disorder_crossings", json_disorder_crossings(&analysis->disorder));
  return json_pack("{s:i, s:o, s:o, s:o}", "schema", 1, "runs", runs, "combined", combined, "fits",
                   fits);
}
