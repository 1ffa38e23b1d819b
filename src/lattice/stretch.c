#include "lattice/stretch.h"

bool stretch_next(Stretch *stretch) {
  const Lattice *lattice = stretch->lattice;
  int *at = stretch->place.of;
  stretch->first += stretch->length;
  at[0] += stretch->length;
  for (int axis = 0; axis < MAX_DIMENSIONS - 1 && at[axis] == lattice->side[axis]; axis++) {
    at[axis] = 0;
    at[axis + 1]++;
  }
  const int side = lattice->side[0];
  stretch->length = side - at[0];
  stretch->is_inside = true;
  for (int k = 0; k < stretch->count; k++) {
    const int *step = stretch->offsets[k].of;
    const Offset there = {{at[0] + step[0], at[1] + step[1], at[2] + step[2]}};
    int to_edge = side - there.of[0];
    while (to_edge > side)
      to_edge -= side;
    while (to_edge <= 0)
      to_edge += side;
    stretch->length = MIN(stretch->length, to_edge);
    stretch->starts[k] = lattice_site_at(lattice, there);
    stretch->is_inside &= stretch->starts[k] != OUTSIDE;
  }
  return stretch->first < lattice_sites(lattice);
}
