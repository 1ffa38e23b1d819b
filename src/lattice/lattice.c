#include "lattice/lattice.h"

#include <math.h>

const char *const lattice_kind_names[] = {"square", "triangular", NULL};
const char *const boundary_names[] = {"periodic", "open", "cylinder", NULL};

bool lattice_has_equal_sides(const Lattice *lattice) {
  bool equal = true;
  for (int axis = 1; axis < lattice->dimensions; axis++)
    equal &= lattice->side[axis] == lattice->side[0];
  return equal;
}

bool lattice_is_square_torus(const Lattice *lattice) {
  const Lattice torus = lattice_square_torus(lattice->side[0]);
  return lattice_same(lattice, &torus);
}

bool lattice_same_kind(const Lattice *a, const Lattice *b) {
  return a->dimensions == b->dimensions && a->kind == b->kind && a->boundary == b->boundary;
}

bool lattice_similar(const Lattice *a, const Lattice *b) {
  bool similar = lattice_same_kind(a, b);
  for (int axis = 1; axis < a->dimensions; axis++)
    similar &= a->side[axis] * b->side[0] == b->side[axis] * a->side[0];
  return similar;
}

bool lattice_same(const Lattice *a, const Lattice *b) {
  return a->side[0] == b->side[0] && lattice_similar(a, b);
}

Offset lattice_place(const Lattice *lattice, int site) {
  const int *side = lattice->side;
  return (Offset){{site % side[0], site / side[0] % side[1], site / side[0] / side[1]}};
}

int lattice_shifted(const Lattice *lattice, int site, Offset step) {
  Offset place = lattice_place(lattice, site);
  for (int axis = 0; axis < MAX_DIMENSIONS; axis++)
    place.of[axis] += step.of[axis];
  return lattice_site_at(lattice, place);
}

Offset lattice_step(const Lattice *lattice, int direction) {
  const int bond = direction / 2, sign = direction % 2 ? 1 : -1;
  Offset step = {0};
  for (int axis = 0; axis < lattice->dimensions; axis++)
    step.of[axis] = bond == axis || bond == lattice->dimensions ? sign : 0;
  return step;
}

int lattice_distance_squared(const Lattice *lattice, int a, int b) {
  const Offset from = lattice_place(lattice, a), to = lattice_place(lattice, b);
  int gaps[MAX_DIMENSIONS] = {0}, sum = 0;
  for (int axis = 0; axis < lattice->dimensions; axis++) {
    const int gap = to.of[axis] - from.of[axis], side = lattice->side[axis];
    const bool is_shorter_round = lattice_wraps(lattice, axis) && 2 * abs(gap) > side;
    gaps[axis] = !is_shorter_round ? gap : gap > 0 ? gap - side : gap + side;
    sum += gaps[axis] * gaps[axis];
  }
  return sum - (lattice->kind == LATTICE_TRIANGULAR ? gaps[0] * gaps[1] : 0);
}

double lattice_momentum_squared(const Lattice *lattice, Offset turns) {
  double sum = 2 * lattice_bond_count(lattice), diagonal = 0;
  for (int axis = 0; axis < lattice->dimensions; axis++) {
    const double k = 2 * M_PI * turns.of[axis] / lattice->side[axis];
    sum -= 2 * cos(k);
    diagonal += k;
  }
  return lattice->kind == LATTICE_TRIANGULAR ? sum - 2 * cos(diagonal) : sum;
}

LatticeText lattice_shape_text(const Lattice *lattice) {
  LatticeText result = {""};
  for (int axis = 0; axis < lattice->dimensions; axis++)
    append(result.text, sizeof result.text, "%s%d", axis ? "x" : "", lattice->side[axis]);
  return result;
}

LatticeText lattice_kind_text(const Lattice *lattice) {
  LatticeText result = {""};
  if (lattice->kind == LATTICE_GRAPH)
    return result;
  if (lattice->dimensions != 2)
    append(result.text, sizeof result.text, ", %dD", lattice->dimensions);
  if (lattice->kind != LATTICE_SQUARE)
    append(result.text, sizeof result.text, ", %s", lattice_kind_names[lattice->kind]);
  if (lattice->boundary != BOUNDARY_PERIODIC)
    append(result.text, sizeof result.text, ", %s", boundary_names[lattice->boundary]);
  return result;
}

LatticeText lattice_text(const Lattice *lattice) {
  LatticeText result = {""};
  if (lattice_has_equal_sides(lattice))
    append(result.text, sizeof result.text, "%c = %d", lattice->kind == LATTICE_GRAPH ? 'N' : 'L',
           lattice->side[0]);
  else
    result = lattice_shape_text(lattice);
  append(result.text, sizeof result.text, "%s", lattice_kind_text(lattice).text);
  return result;
}
