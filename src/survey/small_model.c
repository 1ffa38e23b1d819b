#include "survey/small_model.h"

#include "survey/short_chain.h"

/* The usual orders have a period that divides this. */
enum { USUAL_PERIODS = 12 };

static int sites_within(const Lattice *lattice, int longest) {
  return MIN(lattice->side[0], longest) * MIN(lattice->side[1], longest) *
         MIN(lattice->side[2], longest);
}

static bool holds_waves(const Order *order, int axis, int side) {
  bool holds = true;
  for (int wave = 0; wave < order->count; wave++)
    holds &= fabs(remainder(order->k[wave][axis] * side, 1)) < 1e-6;
  return holds;
}

/* Whether the shorter side has room for each cluster, and for the periods that the model's has. An
 * order that cluster moves reach has the period 2 at most. */
static bool suits(const Model *model, int axis, int side) {
  bool fits =
      side >= SHORTEST_PERIODIC_SIDE && side % 2 == 0 && holds_waves(&model->order, axis, side);
  for (int period = 3; period <= USUAL_PERIODS && short_chains_may_stick(model); period++)
    fits &= USUAL_PERIODS % period || model->lattice.side[axis] % period || side % period == 0;
  for (int k = 0; fits && k < model->terms.cluster_count; k++) {
    const Cluster cluster = terms_cluster(&model->terms, k);
    fits = cluster_extent(&cluster, axis) < side;
  }
  return fits;
}

/* The nearest below `longest` that suits, or else above it, up to twice as long. */
static int shorter_side(const Model *model, int axis, int longest) {
  for (int side = longest; side > longest / 2; side--)
    if (suits(model, axis, side))
      return side;
  int side = longest;
  while (side < MIN(model->lattice.side[axis], 2 * longest) && !suits(model, axis, side))
    side++;
  return side;
}

Model small_model(const Model *model, int most_sites) {
  if (model_sites(model) <= most_sites || !model_is_local(model))
    return *model;
  Lattice lattice = model->lattice;
  int longest = 1;
  while (sites_within(&lattice, longest + 1) <= most_sites)
    longest++;
  for (int axis = 0; axis < lattice.dimensions; axis++)
    if (lattice.side[axis] > longest)
      lattice.side[axis] = shorter_side(model, axis, longest);
  return model_on_lattice(model, lattice);
}
