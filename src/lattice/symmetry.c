#include "lattice/symmetry.h"

static bool fits(const Lattice *lattice, const PointSymmetry *symmetry) {
  bool fit = true;
  for (int axis = 0; axis < MAX_DIMENSIONS; axis++)
    fit &= lattice->side[axis] == lattice->side[symmetry->to[axis]] &&
           lattice_wraps(lattice, axis) == lattice_wraps(lattice, symmetry->to[axis]);
  return fit;
}

int lattice_point_symmetries(const Lattice *lattice, PointSymmetry all[MAX_POINT_SYMMETRIES]) {
  static const PointSymmetry exchanges[] = {{{0, 1, 2}, 0}, {{1, 0, 2}, 0}, {{0, 2, 1}, 0},
                                            {{2, 1, 0}, 0}, {{1, 2, 0}, 0}, {{2, 0, 1}, 0}};
  static const int exchange_counts[] = {1, 1, 2, 6};
  int count = 0;
  for (int k = 0; k < exchange_counts[lattice->dimensions]; k++) {
    for (unsigned mirrors = 0; mirrors < 1U << lattice->dimensions; mirrors++) {
      all[count] = exchanges[k];
      all[count].mirrors = mirrors;
      count += fits(lattice, &all[count]);
    }
  }
  return count;
}

bool symmetry_keeps_axes(const PointSymmetry *symmetry) {
  return symmetry->to[0] == 0 && symmetry->to[1] == 1;
}

bool symmetry_is_rotation(const PointSymmetry *symmetry) {
  const int *to = symmetry->to, swaps = (to[0] > to[1]) + (to[0] > to[2]) + (to[1] > to[2]);
  return (swaps + __builtin_popcount(symmetry->mirrors)) % 2 == 0;
}

Offset symmetry_turn(const PointSymmetry *symmetry, Offset step) {
  Offset turned = {0};
  for (int axis = 0; axis < MAX_DIMENSIONS; axis++)
    turned.of[symmetry->to[axis]] = symmetry->mirrors >> axis & 1 ? -step.of[axis] : step.of[axis];
  return turned;
}

int symmetry_image(const Lattice *lattice, const PointSymmetry *symmetry, Offset shift,
                   Offset place) {
  Offset image = {0};
  for (int axis = 0; axis < lattice->dimensions; axis++) {
    const int side = lattice->side[axis], mirror = lattice_wraps(lattice, axis) ? side : side - 1;
    const int at =
        (symmetry->mirrors >> axis & 1 ? mirror - place.of[axis] : place.of[axis]) + shift.of[axis];
    image.of[symmetry->to[axis]] = at < side ? at : at - side;
  }
  return lattice_site_at(lattice, image);
}
