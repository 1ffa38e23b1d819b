#include "output/points.h"

#include "output/json.h"
#include "output/number_text.h"

PointEstimates reweighted_estimates(const Results *results, const Reweighted *point) {
  return (PointEstimates){results->sampling.is_weighted ? &point->log_z : NULL, point->observables,
                          NULL};
}

PointEstimates coupling_estimates(const Results *results, const ReweightedCoupling *point) {
  return (PointEstimates){results->sampling.is_weighted ? &point->log_z : NULL, point->observables,
                          point->columns};
}

PointEstimates annealing_estimates(const AnnealingPoint *point) {
  return (PointEstimates){&point->log_z, point->observables, point->columns};
}

PointEstimates combined_estimates(const CurvePoint *point) {
  return (PointEstimates){&point->of[REWEIGHTED_LOG_Z], point->of, NULL};
}

static int column_count(const Model *model, PointEstimates point) {
  return point.columns ? model_column_count(model) : 0;
}

void json_add_point(json_t *object, const Model *model, PointEstimates point) {
  const ModelColumns columns = model_columns(model);
  if (point.log_z)
    json_object_set_new(object, "log_z", json_estimate(*point.log_z));
  json_t *observables = json_member(object, "observables");
  for (Observable k = 0; k < OBSERVABLE_COUNT; k++)
    json_object_set_new(observables, observable_names[k], json_estimate(point.observables[k]));
  for (int k = 0; k < column_count(model, point); k++)
    json_object_set_new(columns.of[k].term == NO_TERM ? observables : json_member(object, "terms"),
                        columns.of[k].name, json_estimate(point.columns[k]));
}

void table_add_point_headings(Table *table, const Model *model, PointEstimates point) {
  const ModelColumns columns = model_columns(model);
  if (point.log_z)
    table_add_cell(table, "ln Z");
  for (Observable k = 0; k < OBSERVABLE_COUNT; k++)
    table_add_cell(table, observable_label(model, k));
  for (int k = 0; k < column_count(model, point); k++)
    table_add_cell(table, label_text(columns.of[k].label, columns.of[k].term != NO_TERM).text);
}

void table_add_point(Table *table, const Model *model, PointEstimates point) {
  if (point.log_z)
    table_add_cell(table, estimate_text(*point.log_z).text);
  for (Observable k = 0; k < OBSERVABLE_COUNT; k++)
    table_add_cell(table, estimate_text(point.observables[k]).text);
  for (int k = 0; k < column_count(model, point); k++)
    table_add_cell(table, estimate_text(point.columns[k]).text);
}
