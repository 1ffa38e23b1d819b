#include "update/cluster.h"

#include "lattice/helix.h"

const char cluster_needs[] = "colours or two opposite values, coupled in pairs only, with no field "
                             "and no frustration";

bool cluster_takes(const Model *model) {
  Bonds bonds;
  return model_bonds(model, &bonds);
}

Bonds cluster_bonds(const Model *model) {
  const Lattice *lattice = &model->lattice;
  Bonds bonds = {0};
  if (model_is_field(model))
    for (; bonds.count < lattice_bond_count(lattice); bonds.count++)
      bonds.steps[bonds.count] = lattice_step(lattice, 2 * bonds.count);
  else
    model_bonds(model, &bonds);
  for (int k = 0; k < bonds.count; k++)
    if (helix_delta(lattice, bonds.steps[k]) > 0)
      bonds.steps[k] = step_reversed(bonds.steps[k]);
  return bonds;
}

BondLaw bond_law(double beta, const double *costs, int bonds) {
  double open[GROUP_BONDS], total = 0;
  for (int k = 0; k < bonds; k++)
    open[k] = exp(-beta * costs[k]);
  BondLaw law = {.count = 1 << bonds};
  for (int pattern = 0; pattern < law.count; pattern++) {
    double chance = 1;
    for (int k = 0; k < bonds; k++)
      chance *= pattern >> k & 1 ? 1 - open[k] : open[k];
    total += chance;
    law.ends[pattern] = (int32_t)(fmin(fmax(round(total * 0x1p32) - 1, 0), UINT32_MAX) - 0x1p31);
  }
  return law;
}
