#include "lanes/model.h"

#include "base/base.h"
#include "model/ising/ising.h"
#include "model/phi4/phi4.h"
#include "model/potts/potts.h"

#include <math.h>
#include <stddef.h>

const LanesModelType *const lanes_model_types[] = {&ising_type, &potts_type, &phi4_type, NULL};

bool lanes_same_model(const LanesModel *a, const LanesModel *b) {
  const bool same_m2 = a->m2 == b->m2 || (isnan(a->m2) && isnan(b->m2));
  return a->type == b->type && a->L == b->L && a->beta == b->beta && a->states == b->states &&
         same_m2 && a->kappa == b->kappa && a->lambda == b->lambda;
}

bool lanes_is_past_critical_beta(const LanesModel *model) {
  return model->beta > model->type->critical_beta(model) * (1 + 0.25 / model->L);
}

LanesModelText lanes_model_text(const LanesModel *model) {
  LanesModelText result = {""};
  append(result.text, sizeof result.text, "%s", model->type->name);
  if (model->states)
    append(result.text, sizeof result.text, ", Q = %d", model->states);
  append(result.text, sizeof result.text, ", L = %d", model->L);
  if (!lanes_is_field(model))
    append(result.text, sizeof result.text, ", beta = %.10g", model->beta);
  else if (isnan(model->m2))
    append(result.text, sizeof result.text, ", kappa = %.10g, lambda = %.10g", model->kappa,
           model->lambda);
  else
    append(result.text, sizeof result.text, ", m2 = %.10g, lambda = %.10g", model->m2,
           model->lambda);
  return result;
}
