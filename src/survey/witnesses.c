#include "survey/witnesses.h"

#include "survey/configuration.h"
#include "survey/trail.h"

#include <string.h>

static double log_weight(const Witness *witness, double beta) {
  return -beta * witness->measured.energy - witness->log_q;
}

/* Of the net's first samples. A run has many more, and so a larger one. */
static double largest_log_weight(Scorer *scorer, uint64_t seed) {
  const Sampler *sampler = scorer->sampler;
  double largest = -INFINITY;
  for (uint64_t first = 0; first < TRAIL_STATES; first += LANES_TILE) {
    Measurement measured;
    sampler->ops->draw(sampler, scorer->weights, &(LanesStream){seed, LANES_FOR_SAMPLING, first},
                       &scorer->tile, scorer->work);
    model_measure(&sampler->model, scorer->tile.sites, &measured);
    for (int l = 0; l < LANES_TILE; l++)
      largest = fmax(largest, -sampler->model.beta * measured.energy[l] - scorer->tile.log_q[l]);
  }
  return largest;
}

static void examine(Scorer *scorer, const Trail *trail, const int *states, Witness *witnesses) {
  const Model *model = &scorer->sampler->model;
  Measurement measured;
  for (int l = 0; l < LANES_TILE; l++)
    colours_to_lane(model, trail->colours + (size_t)states[l] * model_sites(model), (Offset){0}, l,
                    scorer->tile.sites);
  scorer->sampler->ops->score(scorer->sampler, scorer->weights, &scorer->tile, scorer->work);
  model_measure(model, scorer->tile.sites, &measured);
  for (int l = 0; l < LANES_TILE; l++)
    witnesses[l] = (Witness){1, scorer->tile.log_q[l], 0, measured_unsigned(model, &measured, l)};
}

/* The states that the net starves keep their masses, and a comb picks among them. */
void witnesses_find(Scorer *scorer, uint64_t seed, int threads, Witness witnesses[LANES_TILE]) {
  const Model *model = &scorer->sampler->model;
  const double reach = largest_log_weight(scorer, seed);
  Trail *trail = trail_create(model, seed, LANES_FOR_PROBES, threads);
  int states[LANES_TILE], starved = 0;
  for (int first = 0; first < TRAIL_STATES && !stop_signal; first += LANES_TILE) {
    for (int l = 0; l < LANES_TILE; l++)
      states[l] = first + l;
    examine(scorer, trail, states, witnesses);
    for (int l = 0; l < LANES_TILE; l++) {
      if (probes_is_beyond(log_weight(&witnesses[l], model->beta), reach))
        starved++;
      else
        trail->log_mass[first + l] = -INFINITY;
    }
  }
  memset(witnesses, 0, LANES_TILE * sizeof *witnesses);
  if (starved > 0) {
    const double log_mass = comb_pick(trail->log_mass, TRAIL_STATES, LANES_TILE, states);
    examine(scorer, trail, states, witnesses);
    for (int l = 0; l < LANES_TILE; l++)
      witnesses[l].log_mass = log_mass;
  }
  trail_destroy(trail);
}

LostValleys probes_lost_valleys(const Probes *probes, double beta, double log_z,
                                double largest_log_w) {
  bool is_lost[LANES_TILE];
  double top = log_z, lost = 0;
  for (int k = 0; k < LANES_TILE; k++) {
    const Witness *witness = &probes->witnesses[k];
    is_lost[k] = witness->is_there && probes_is_beyond(log_weight(witness, beta), largest_log_w);
    top = is_lost[k] ? fmax(top, witness->log_mass) : top;
  }
  Measured sum = {0};
  for (int k = 0; k < LANES_TILE; k++) {
    const double mass = is_lost[k] ? exp(probes->witnesses[k].log_mass - top) : 0;
    measured_add(&sum, mass, &probes->witnesses[k].measured);
    lost += mass;
  }
  LostValleys valleys = {0};
  if (lost > 1e-100) {
    valleys.share = lost / (lost + exp(log_z - top));
    measured_add(&valleys.mean, 1 / lost, &sum);
  }
  return valleys;
}
