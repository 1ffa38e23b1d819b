#include "lanes/model.h"

#include "base/base.h"
#include "model/ising.h"
#include "model/potts.h"

#include <stddef.h>

const LanesModelType *const lanes_model_types[] = {&ising_type, &potts_type, NULL};

LanesModelText lanes_model_text(const LanesModel *model) {
  LanesModelText result = {""};
  append(result.text, sizeof result.text, "%s", model->type->name);
  if (model->states)
    append(result.text, sizeof result.text, ", Q = %d", model->states);
  append(result.text, sizeof result.text, ", L = %d, beta = %.10g", model->L, model->beta);
  return result;
}
