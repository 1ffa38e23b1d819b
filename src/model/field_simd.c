#include "model/field.h"

static Stretch start_among_neighbours(const Lattice *lattice, Offset steps[MAX_NEIGHBOURS]) {
  for (int direction = 0; direction < 2 * lattice_bond_count(lattice); direction++)
    steps[direction] = lattice_step(lattice, direction);
  return stretch_start(lattice, steps, 2 * lattice_bond_count(lattice));
}

/* A site stands in for each neighbour that it lacks, which adds no gradient. Returns the action
 * with the edge's part in its mass. */
ALWAYS_INLINE FieldAction find_neighbours(const Model *model, const Stretch *stretch,
                                          const LanesRow *sites, const LanesRow **neighbours) {
  FieldAction s = model->action;
  for (int k = 0; k < MAX_NEIGHBOURS; k++) {
    const bool is_there = k < stretch->count && stretch->starts[k] != OUTSIDE;
    neighbours[k] = sites + (is_there ? stretch->starts[k] : stretch->first);
    s.mass += k < stretch->count && !is_there ? s.edge : 0;
  }
  return s;
}

void SIMD(field_measure)(const Model *model, const LanesRow *sites, Measurement *result) {
  _Alignas(64) double action[LANES_TILE] = {0}, sum[LANES_TILE] = {0}, squares[LANES_TILE] = {0};
  Offset steps[MAX_NEIGHBOURS];
  for (Stretch stretch = start_among_neighbours(&model->lattice, steps); stretch_next(&stretch);) {
    const LanesRow *around[MAX_NEIGHBOURS], *line = sites + stretch.first;
    const FieldAction s = find_neighbours(model, &stretch, sites, around);
    for (int x = 0; x < stretch.length; x++) {
      EACH_LANE (l) {
        const double phi = line[x].lane[l], a = phi - around[0][x].lane[l],
                     b = phi - around[2][x].lane[l], c = phi - around[4][x].lane[l];
        action[l] += s.kappa * (a * a + b * b + c * c) + field_potential(s, phi);
        sum[l] += phi;
        squares[l] += phi * phi;
      }
    }
  }
  const double count = model_sites(model);
  EACH_LANE (l) {
    result->energy[l] = action[l];
    result->magnetization[l] = sum[l] / count;
    result->columns[0][l] = squares[l] / count;
  }
}

void SIMD(field_force)(const Model *model, const LanesRow *sites, LanesRow *restrict force) {
  Offset steps[MAX_NEIGHBOURS];
  for (Stretch stretch = start_among_neighbours(&model->lattice, steps); stretch_next(&stretch);) {
    const LanesRow *around[MAX_NEIGHBOURS], *line = sites + stretch.first;
    const FieldAction s = find_neighbours(model, &stretch, sites, around);
    for (int x = 0; x < stretch.length; x++) {
      EACH_LANE (l) {
        const float phi = line[x].lane[l];
        force[stretch.first + x].lane[l] =
            field_site_force(s, phi,
                             (around[0][x].lane[l] - phi) + (around[1][x].lane[l] - phi) +
                                 (around[2][x].lane[l] - phi) + (around[3][x].lane[l] - phi) +
                                 (around[4][x].lane[l] - phi) + (around[5][x].lane[l] - phi));
      }
    }
  }
}
