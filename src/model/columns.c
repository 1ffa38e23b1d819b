#include "model/columns.h"

static int reported_terms(const Model *model) {
  return model->type->keys & TAKES_TERMS ? model->terms.count : 0;
}

int model_column_count(const Model *model) {
  return model_is_field(model) + model_is_polarized(model) + reported_terms(model);
}

ModelColumns model_columns(const Model *model) {
  ModelColumns all = {0};
  if (model_is_field(model))
    all.of[all.count++] = (ModelColumn){"phi_squared", "phi^2", "phi_squared", NO_TERM};
  if (model_is_polarized(model))
    all.of[all.count++] = (ModelColumn){"magnetization", "magnetization", "mean_value", NO_TERM};
  for (int term = 0; term < reported_terms(model); term++) {
    const char *name = model->terms.names[term];
    all.of[all.count++] = (ModelColumn){name, name, name, term};
  }
  return all;
}
