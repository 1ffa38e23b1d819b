/* A model in a few words. */
#include "model/model.h"

#include <inttypes.h>

/* Those that differ from their defaults. */
static void append_couplings(const Model *model, bool whole, ModelText *result) {
  for (int k = 0; k < MAX_COUPLINGS && model->type->couplings[k].name; k++) {
    const Coupling *coupling = &model->type->couplings[k];
    char *end = NULL;
    const bool is_default =
        coupling->fallback && strtod(coupling->fallback, &end) == model->couplings[k] && !*end;
    if (coupling->is_whole == whole && !is_default && !isnan(model->couplings[k]))
      append(result->text, sizeof result->text, ", %s = %.10g",
             whole ? coupling->symbol : coupling->name, model->couplings[k]);
  }
  for (int k = 0; !whole && model->type->keys & TAKES_TERMS && k < model->terms.count; k++)
    append(result->text, sizeof result->text, ", %s = %.10g", model->terms.names[k],
           model->terms.J[k]);
}

static void append_disorder(const Disorder *disorder, bool with_instance, ModelText *result) {
  if (disorder->kind == DISORDER_FILE)
    append(result->text, sizeof result->text, ", couplings from %.100s", disorder->path);
  else if (disorder->kind)
    append(result->text, sizeof result->text, ", %s", disorder_names[disorder->kind]);
  if (disorder->kind == DISORDER_BIMODAL && disorder->negative_share != 0.5)
    append(result->text, sizeof result->text, ", negative_share = %.10g", disorder->negative_share);
  if (disorder_is_drawn(disorder) && with_instance)
    append(result->text, sizeof result->text, ", disorder = %" PRId64, disorder->instance);
}

ModelText model_text(const Model *model) {
  ModelText result = {""};
  append(result.text, sizeof result.text, "%s", model->type->name);
  append_couplings(model, true, &result);
  append(result.text, sizeof result.text, ", %s", lattice_text(&model->lattice).text);
  if (model->type->keys & TAKES_BETA)
    append(result.text, sizeof result.text, ", beta = %.10g", model->beta);
  append_couplings(model, false, &result);
  append_disorder(&model->disorder, true, &result);
  return result;
}

static ModelText text_without_size(const Model *model, bool with_instance) {
  ModelText result = {""};
  append(result.text, sizeof result.text, "%s", model->type->name);
  append_couplings(model, true, &result);
  append(result.text, sizeof result.text, "%s", lattice_kind_text(&model->lattice).text);
  append_couplings(model, false, &result);
  append_disorder(&model->disorder, with_instance, &result);
  return result;
}

ModelText model_family_text(const Model *model) {
  return text_without_size(model, true);
}

ModelText model_ensemble_text(const Model *model) {
  return text_without_size(model, false);
}
