/* Walks the lattice in stretches along x, in each of which the sites at some offsets are
 * consecutive too. Loops over a stretch need no index arithmetic, and so they vectorise:
 *
 *   for (Stretch s = stretch_start(lattice, offsets, count); stretch_next(&s);) */
#ifndef LANES_LATTICE_STRETCH_H
#define LANES_LATTICE_STRETCH_H

#include "lattice/lattice.h"

enum { MAX_STRETCH_OFFSETS = 32 };

typedef struct {
  const Lattice *lattice;
  const Offset *offsets; /* borrowed */
  int count;
  Offset place; /* of the first site */
  int first, length;
  int starts[MAX_STRETCH_OFFSETS]; /* the site at each offset from the first, or OUTSIDE */
  bool is_inside;                  /* none is OUTSIDE */
} Stretch;

static inline Stretch stretch_start(const Lattice *lattice, const Offset *offsets, int count) {
  return (Stretch){lattice, offsets, .count = count};
}

bool stretch_next(Stretch *stretch);

#endif
