/* The lattice: its shape, its edges, and who neighbours whom. x runs fastest in site numbers. */
#ifndef LANES_LATTICE_LATTICE_H
#define LANES_LATTICE_LATTICE_H

#include "base/base.h"

#include <stdbool.h>

enum { MAX_DIMENSIONS = 3, MAX_BONDS = 3, MAX_NEIGHBOURS = 2 * MAX_BONDS };
enum { MAX_SIDE = 4096, MAX_SITES = 1 << 24, SHORTEST_PERIODIC_SIDE = 3 };
/* In place of a site beyond an open edge. */
enum { OUTSIDE = -1 };

/* A site's coordinates, or the step from one site to another. Axes that the lattice lacks have 0.
 */
typedef struct {
  int of[MAX_DIMENSIONS];
} Offset;

/* a + factor * b */
static inline Offset offset_sum(Offset a, int factor, Offset b) {
  for (int axis = 0; axis < MAX_DIMENSIONS; axis++)
    a.of[axis] += factor * b.of[axis];
  return a;
}

/* Square stands for the chain and the cubic lattice too. Triangular adds bonds along (1, 1). A
 * graph only numbers its sites, as an open chain does; jobs do not name that kind. */
typedef enum { LATTICE_SQUARE, LATTICE_TRIANGULAR, LATTICE_GRAPH } LatticeKind;
/* A cylinder is open along its last axis only. */
typedef enum { BOUNDARY_PERIODIC, BOUNDARY_OPEN, BOUNDARY_CYLINDER } Boundary;
extern const char *const lattice_kind_names[], *const boundary_names[]; /* each ends with NULL */

typedef struct {
  int dimensions;
  int side[MAX_DIMENSIONS]; /* 1 along the axes that it lacks */
  LatticeKind kind;
  Boundary boundary;
} Lattice;

static inline Lattice lattice_square_torus(int L) {
  return (Lattice){2, {L, L, 1}, LATTICE_SQUARE, BOUNDARY_PERIODIC};
}

static inline int lattice_sites(const Lattice *lattice) {
  return lattice->side[0] * lattice->side[1] * lattice->side[2];
}

/* The side along x, which users call L where all are equal. */
static inline int lattice_side(const Lattice *lattice) {
  return lattice->side[0];
}

static inline int lattice_longest_side(const Lattice *lattice) {
  return MAX(lattice->side[0], MAX(lattice->side[1], lattice->side[2]));
}

static inline bool lattice_wraps(const Lattice *lattice, int axis) {
  return axis < lattice->dimensions - (lattice->boundary == BOUNDARY_CYLINDER) &&
         lattice->boundary != BOUNDARY_OPEN;
}

/* Of each site; it has twice as many neighbours, except at an open edge. */
static inline int lattice_bond_count(const Lattice *lattice) {
  return lattice->dimensions + (lattice->kind == LATTICE_TRIANGULAR);
}

bool lattice_has_equal_sides(const Lattice *lattice);
bool lattice_is_square_torus(const Lattice *lattice);
bool lattice_same(const Lattice *a, const Lattice *b);
/* Whether they differ at most in their sides. */
bool lattice_same_kind(const Lattice *a, const Lattice *b);
/* Whether one is the other, magnified. */
bool lattice_similar(const Lattice *a, const Lattice *b);

Offset lattice_place(const Lattice *lattice, int site);
/* Any place, wrapped around the periodic axes; or OUTSIDE. */
static inline int lattice_site_at(const Lattice *lattice, Offset place) {
  int site = 0;
  for (int axis = MAX_DIMENSIONS - 1; axis >= 0; axis--) {
    const int side = lattice->side[axis];
    int at = axis < lattice->dimensions ? place.of[axis] : 0;
    if (at < 0 || at >= side) {
      if (!lattice_wraps(lattice, axis))
        return OUTSIDE;
      at = (at % side + side) % side;
    }
    site = site * side + at;
  }
  return site;
}

int lattice_shifted(const Lattice *lattice, int site, Offset step);

/* Direction 2b goes against bond b, and 2b + 1 along it: -x, +x, -y, +y, and then z or (1, 1). */
Offset lattice_step(const Lattice *lattice, int direction);
static inline int lattice_neighbour(const Lattice *lattice, int site, int direction) {
  return lattice_shifted(lattice, site, lattice_step(lattice, direction));
}

/* By the shortest way, in units of a bond. */
int lattice_distance_squared(const Lattice *lattice, int a, int b);
/* The sum over bonds of 4 sin^2(k.bond / 2), for the momentum of so many turns round the lattice.
 */
double lattice_momentum_squared(const Lattice *lattice, Offset turns);

/* "64x16"; ", 3D, open", with only what is not the default; and "L = 16, 3D, open". */
typedef struct {
  char text[80];
} LatticeText;
LatticeText lattice_shape_text(const Lattice *lattice);
LatticeText lattice_kind_text(const Lattice *lattice);
LatticeText lattice_text(const Lattice *lattice);

#endif
