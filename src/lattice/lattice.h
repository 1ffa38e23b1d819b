/* Geometry of the periodic L x L lattice. */
#ifndef LANES_LATTICE_LATTICE_H
#define LANES_LATTICE_LATTICE_H

#include "base/base.h"

/* Coordinates may be negative, down to -L. */
static inline int lattice_site(int L, int x, int y) {
  return (y + L) % L * L + (x + L) % L;
}

/* Directions 0 to 3: left, right, up, down. */
static inline int lattice_neighbour(int L, int site, int direction) {
  const int step = direction % 2 ? 1 : -1;
  return lattice_site(L, site % L + (direction < 2 ? step : 0),
                      site / L + (direction < 2 ? 0 : step));
}

static inline int lattice_distance_squared(int L, int a, int b) {
  const int dx = abs(a % L - b % L), dy = abs(a / L - b / L);
  const int x = MIN(dx, L - dx), y = MIN(dy, L - dy);
  return x * x + y * y;
}

#endif
