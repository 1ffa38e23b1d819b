#include "model/model.h"

#include "model/columns.h"
#include "model/field.h"
#include "model/sums.h"

#include <string.h>

static bool has_flip(const Model *model) {
  const SiteValues *values = &model->values;
  bool has = model->graph ? !model->graph->has_fields : model_is_local(model);
  for (int c = 0; c < values->count; c++)
    has &= values->of[c] == -values->of[values->count - 1 - c];
  for (int k = 0; k < model->terms.cluster_count; k++) {
    const Cluster cluster = terms_cluster(&model->terms, k);
    has &= cluster.size % 2 == 0 || model->terms.J[cluster.term] == 0;
  }
  return has;
}

Objection model_prepare(Model *model) {
  const unsigned keys = model->type->keys;
  if (!(keys & TAKES_BETA))
    model->beta = 1;
  if (!(keys & TAKES_ORDER))
    model->order = (Order){.count = 1};
  if (!(keys & TAKES_VALUES))
    model->values = (SiteValues){0};
  if (!(keys & TAKES_TERMS))
    model->terms = (Terms){0};
  const Objection objection = model->type->prepare(model);
  model->has_flip = has_flip(model);
  if (model_is_field(model) && (!objection.cause || objection.spares_stored_runs))
    model->scales = field_scales(model);
  return objection;
}

Model model_on_lattice(const Model *model, Lattice lattice) {
  Model moved = *model;
  moved.lattice = lattice;
  model_prepare(&moved);
  return moved;
}

int model_point_symmetries(const Model *model, PointSymmetry all[MAX_POINT_SYMMETRIES]) {
  const int candidates = lattice_point_symmetries(&model->lattice, all);
  Terms terms = model->terms;
  if (model_is_field(model))
    terms_add_bonds(&terms, "", 1, &model->lattice);
  int count = 1;
  for (int k = 1; k < candidates && model_is_local(model); k++)
    if (terms_have_symmetry(&terms, &all[k]))
      all[count++] = all[k];
  return count;
}

static bool same_numbers(const double *a, const double *b, int count) {
  bool same = true;
  for (int k = 0; k < count; k++)
    same &= a[k] == b[k] || (isnan(a[k]) && isnan(b[k]));
  return same;
}

static bool same_but_for_graph(const Model *a, const Model *b) {
  return a->type == b->type && a->context == b->context &&
         same_numbers(a->couplings, b->couplings, MAX_COUPLINGS) &&
         lattice_similar(&a->lattice, &b->lattice) && a->values.count == b->values.count &&
         same_numbers(a->values.of, b->values.of, a->values.count) &&
         same_numbers(a->terms.J, b->terms.J, MAX_TERMS) && order_same(&a->order, &b->order) &&
         terms_same_but_for_couplings(&a->terms, &b->terms);
}

bool model_same_family(const Model *a, const Model *b) {
  return a->graph == b->graph && same_but_for_graph(a, b);
}

bool model_same_ensemble(const Model *a, const Model *b) {
  return disorder_is_drawn(&a->disorder) && a->disorder.kind == b->disorder.kind &&
         a->disorder.negative_share == b->disorder.negative_share && same_but_for_graph(a, b);
}

bool model_same(const Model *a, const Model *b) {
  return a->beta == b->beta && lattice_same(&a->lattice, &b->lattice) && model_same_family(a, b);
}

double model_critical_beta(const Model *model) {
  return model->type->critical_beta && !model->disorder.kind ? model->type->critical_beta(model)
                                                             : NAN;
}

bool model_exact(const Model *model, ExactResults *result) {
  *result = (ExactResults){NAN, NAN, NAN, NAN, NAN, NAN, {0}};
  for (int k = 0; k < MAX_MEASURED; k++)
    result->columns[k] = NAN;
  return model->type->exact && !model->graph && model->type->exact(model, result);
}

void model_measure(const Model *model, const LanesRow *sites, Measurement *result) {
  if (model->graph) {
    SIMD(sums_measure)(model, sites, result);
    SIMD(graph_energy)(model->graph, &(SiteRows){.sites = sites}, model_sites(model),
                       result->energy);
  } else if (model->type->measure) {
    model->type->measure(model, sites, result);
  } else if (model_is_field(model)) {
    SIMD(field_measure)(model, sites, result);
  } else {
    SIMD(sums_measure)(model, sites, result);
  }
}

Measured measured_in_lane(const Model *model, const Measurement *measurement, int lane) {
  Measured one = {measurement->energy[lane], measurement->magnetization[lane], {0}};
  for (int k = 0; k < model_column_count(model); k++)
    one.columns[k] = measurement->columns[k][lane];
  return one;
}
