#include "api/own_model.h"

#include "model/sums.h"
#include "sampler/labels.h"
#include "update/metropolis.h"

#include <math.h>
#include <string.h>

_Static_assert((int)LANES_MAX_COLOURS <= (int)MAX_VALUES, "every state needs a value");

/* As everywhere, the largest value comes first. */
static SiteValues states_of(const Model *model) {
  const int states = ((const LanesModel *)model->context)->states;
  SiteValues values = {states > 0 ? states : 2, {1, -1}};
  for (int colour = 0; colour < states; colour++)
    values.of[colour] = states - colour;
  return values;
}

static Objection prepare(Model *model) {
  if (model->values.count == 0)
    model->values = states_of(model);
  model->sites = model->values.count == 2 ? SITES_SIGNS : SITES_VALUES;
  if (model->values.count != states_of(model).count)
    return (Objection){"model.values", .cause = "model.values needs one value for each state"};
  return (Objection){0};
}

void own_model_states(const Model *model, const LanesRow *sites, LanesRow *states) {
  const SiteValues own = states_of(model);
  Labels labels = labels_of(model);
  for (int colour = 0; colour < own.count; colour++)
    labels.labels[colour] = (float)own.of[colour];
  for (int site = 0; site < model_sites(model); site++)
    labels_convert(&labels, true, &sites[site], &states[site]);
}

static LanesMeasurement measure_as_given(const Model *model, const LanesRow *sites) {
  const LanesModel *given = model->context;
  const SiteValues own = states_of(model);
  bool differ = false;
  for (int colour = 0; colour < own.count; colour++)
    differ |= own.of[colour] != model->values.of[colour];
  LanesRow *states = differ ? NEW(LanesRow, model_sites(model)) : NULL;
  if (states)
    own_model_states(model, sites, states);

  LanesMeasurement measured = {0};
  given->type->measure(given, states ? states : sites, &measured);
  free(states);
  return measured;
}

/* The caller's function knows only its own lattice, and terms serve the smaller ones. */
static void measure(const Model *model, const LanesRow *sites, Measurement *result) {
  const LanesModel *given = model->context;
  if (model_has_terms(model))
    SIMD(sums_measure)(model, sites, result);
  if (model_sites(model) != lanes_site_count(given))
    return;
  const LanesMeasurement measured = measure_as_given(model, sites);
  if (!model_has_terms(model))
    memcpy(result->energy, measured.energy, sizeof measured.energy);
  memcpy(result->magnetization, measured.magnetization, sizeof measured.magnetization);
}

bool own_model_check_terms(const Model *model, LanesError *error) {
  if (!model_has_terms(model))
    return true;
  LanesRow *sites = NEW(LanesRow, model_sites(model));
  void *work = update_work(&metropolis_type, model);
  double unused[LANES_TILE];
  metropolis_start(model, &(LanesStream){1, LANES_FOR_HOT_STARTS, 0}, sites, unused, work);
  for (int site = 0; site < model_sites(model); site++)
    sites[site].lane[0] = (float)model->values.of[0];
  Measurement by_terms;
  SIMD(sums_measure)(model, sites, &by_terms);
  const LanesMeasurement given = measure_as_given(model, sites);
  free(work);
  free(sites);
  double size = 0;
  for (int l = 0; l < LANES_TILE; l++)
    size = fmax(size, fabs(by_terms.energy[l]));
  for (int l = 0; l < LANES_TILE; l++)
    if (!(fabs(given.energy[l] - by_terms.energy[l]) <= 1e-4 * size)) /* floats may be summed */
      return LANES_FAIL(error, LANES_BAD_INPUT,
                        "model.terms give a configuration the energy %.8g, and the model's measure "
                        "gives it %.8g",
                        by_terms.energy[l], given.energy[l]);
  return true;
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
  *own = (OwnModel){{given->type->name, TAKES_BETA | TAKES_ORDER | TAKES_VALUES | TAKES_TERMS,
                     .prepare = prepare, .measure = measure},
                    *given};
  *model = (Model){&own->type, lattice_square_torus(given->L), given->beta, .order = {.count = 1},
                   .context = &own->given};
  model_prepare(model);
  return true;
}
