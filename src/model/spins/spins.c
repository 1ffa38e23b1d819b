/* A Hamiltonian whose values, terms and order are all written in the job. */
#include "model/model.h"

static Objection prepare(Model *model) {
  model->sites = model->values.count == 2 ? SITES_SIGNS : SITES_VALUES;
  if (!model_has_terms(model))
    return (Objection){"model.name",
                       .cause = "spins needs model.terms, as in terms: {nearest: {J: 1, clusters: "
                                "[[[0, 0], [1, 0]], [[0, 0], [0, 1]]]}}"};
  return (Objection){0};
}

const ModelType spins_type = {
    .name = "spins",
    .keys = TAKES_BETA | TAKES_ORDER | TAKES_VALUES | TAKES_TERMS,
    .prepare = prepare,
};
