#include "model/bonds.h"

#include <string.h>

/* `bonds` has costs with signs. */
static bool is_satisfied(const Lattice *lattice, const Bonds *bonds, Offset stagger) {
  bool satisfied = true;
  for (int axis = 0; axis < lattice->dimensions; axis++)
    satisfied &= !stagger.of[axis] || !lattice_wraps(lattice, axis) || lattice->side[axis] % 2 == 0;
  for (int k = 0; k < bonds->count; k++) {
    const int *step = bonds->steps[k].of, *odd = stagger.of;
    const bool exchanges = (step[0] * odd[0] + step[1] * odd[1] + step[2] * odd[2]) % 2 != 0;
    satisfied &= (exchanges ? -bonds->costs[k] : bonds->costs[k]) >= 0;
  }
  return satisfied;
}

static bool find_stagger(const Model *model, Bonds *bonds) {
  const int patterns = model->sites == SITES_SIGNS ? 1 << model->lattice.dimensions : 1;
  for (int pattern = 0; pattern < patterns; pattern++) {
    bonds->stagger = (Offset){{pattern & 1, pattern >> 1 & 1, pattern >> 2}};
    if (is_satisfied(&model->lattice, bonds, bonds->stagger))
      return true;
  }
  return false;
}

bool model_bonds(const Model *model, Bonds *bonds) {
  const bool has_signs = model->sites == SITES_SIGNS && model->has_flip;
  if (!model_has_terms(model) || !(has_signs || model->sites == SITES_COLOURS))
    return false;
  const double unit = has_signs ? model->values.of[0] * model->values.of[0] : 1;
  bonds->count = 0;
  bonds->lowest_energy = 0;
  for (int k = 0; k < model->terms.cluster_count; k++) {
    const Cluster cluster = terms_cluster(&model->terms, k);
    const double J = model->terms.J[cluster.term] * unit;
    const bool is_pair =
        cluster.size == 2 && memcmp(cluster.offsets, cluster.offsets + 1, sizeof(Offset)) != 0;
    if (!is_pair && J != 0)
      return false;
    if (!is_pair)
      continue;
    for (int axis = 0; axis < MAX_DIMENSIONS; axis++)
      bonds->steps[bonds->count].of[axis] =
          cluster.offsets[1].of[axis] - cluster.offsets[0].of[axis];
    bonds->costs[bonds->count++] = has_signs ? 2 * J : J;
    bonds->lowest_energy -= fabs(J) * cluster_placements(&cluster, &model->lattice);
  }
  const bool found = bonds->count > 0 && find_stagger(model, bonds);
  for (int k = 0; k < bonds->count; k++)
    bonds->costs[k] = fabs(bonds->costs[k]);
  return found;
}

double model_neighbour_cost(const Model *model) {
  Bonds bonds;
  if (!model_bonds(model, &bonds) || bonds.count != lattice_bond_count(&model->lattice) ||
      model->values.of[0] != 1 || memcmp(&bonds.stagger, &(Offset){0}, sizeof(Offset)) != 0)
    return NAN;
  for (int bond = 0; bond < bonds.count; bond++) {
    const Offset along = lattice_step(&model->lattice, 2 * bond + 1),
                 against = lattice_step(&model->lattice, 2 * bond);
    int found = 0;
    for (int k = 0; k < bonds.count; k++)
      found += memcmp(&bonds.steps[k], &along, sizeof along) == 0 ||
               memcmp(&bonds.steps[k], &against, sizeof against) == 0;
    if (found != 1 || bonds.costs[bond] != bonds.costs[0])
      return NAN;
  }
  return bonds.costs[0];
}
