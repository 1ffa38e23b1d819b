#include "train/stages.h"

#include "model/waves.h"

/* In one, two and three dimensions. */
static const int SMALLEST_SIDES[MAX_DIMENSIONS] = {32, 8, 6};

/* A side keeps its remainder by the period of the order, and room for two clusters. */
static int halved_side(const Model *model, const Order *waves, int axis, int halvings, int before) {
  const int whole = model->lattice.side[axis], half = CEIL_DIV(whole, 1 << halvings);
  const int smallest =
      MAX(SMALLEST_SIDES[model->lattice.dimensions - 1], 2 * terms_reach(&model->terms, axis) + 1);
  return half < smallest ? before : half + (whole - half) % waves_period(waves, axis, whole);
}

Stages stages_of(const Model *model) {
  const Order waves = model_waves(model);
  Stages stages = {1, {model->lattice}};
  for (int k = 1; k <= MAX_HALVINGS; k++) {
    const Lattice *before = &stages.of[k - 1];
    Lattice lattice = *before;
    for (int axis = 0; axis < lattice.dimensions; axis++)
      lattice.side[axis] = halved_side(model, &waves, axis, k, before->side[axis]);
    stages.count += k == stages.count && !model->graph &&
                    lattice_longest_side(&lattice) < lattice_longest_side(before);
    stages.of[k] = k < stages.count ? lattice : *before;
  }
  return stages;
}
