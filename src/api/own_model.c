#include "api/own_model.h"

#include <math.h>
#include <string.h>

_Static_assert((int)LANES_MAX_COLOURS <= (int)MAX_VALUES, "every state needs a value");

/* As everywhere, the largest value comes first. */
static Objection prepare(Model *model) {
  const int states = ((const LanesModel *)model->context)->states;
  model->values = (SiteValues){2, {1, -1}};
  if (states > 0)
    model->values.count = states;
  for (int colour = 0; colour < states; colour++)
    model->values.of[colour] = states - colour;
  model->sites = model->values.count == 2 ? SITES_SIGNS : SITES_VALUES;
  return (Objection){0};
}

static void measure(const Model *model, const LanesRow *sites, Measurement *result) {
  const LanesModel *given = model->context;
  LanesMeasurement measured = {0};
  given->type->measure(given, sites, &measured);
  memcpy(result->energy, measured.energy, sizeof measured.energy);
  memcpy(result->magnetization, measured.magnetization, sizeof measured.magnetization);
}

bool own_model_adopt(const LanesModel *given, OwnModel *own, Model *model, LanesError *error) {
  if (!(given->type && given->type->name && given->type->measure &&
        given->L >= SHORTEST_PERIODIC_SIDE && given->L <= MAX_SIDE && given->beta >= 0 &&
        isfinite(given->beta) && given->states >= 0 && given->states != 1 &&
        given->states <= LANES_MAX_COLOURS))
    return LANES_FAIL(error, LANES_BAD_INPUT,
                      "a model needs a name and a measure, L from 3 to 4096, a finite beta from 0, "
                      "and 0 or 2 to %d states",
                      LANES_MAX_COLOURS);
  *own =
      (OwnModel){{given->type->name, TAKES_BETA, .prepare = prepare, .measure = measure}, *given};
  *model = (Model){&own->type, lattice_square_torus(given->L), given->beta, .context = &own->given};
  model_prepare(model);
  return true;
}
