/* The reflections and rotations that exchange or reverse a lattice's axes. */
#ifndef LANES_LATTICE_SYMMETRY_H
#define LANES_LATTICE_SYMMETRY_H

#include "lattice/lattice.h"

/* Axis a is reversed if bit a of `mirrors` is set, and then becomes axis to[a]. */
typedef struct {
  int to[MAX_DIMENSIONS];
  unsigned mirrors;
} PointSymmetry;

enum { MAX_POINT_SYMMETRIES = 48 };

/* Those that map the lattice's sites and edges onto themselves, the identity first. Returns their
 * number. Whether they keep a model's bonds is for the model to say. */
int lattice_point_symmetries(const Lattice *lattice, PointSymmetry all[MAX_POINT_SYMMETRIES]);

bool symmetry_keeps_axes(const PointSymmetry *symmetry);
bool symmetry_is_rotation(const PointSymmetry *symmetry);
Offset symmetry_turn(const PointSymmetry *symmetry, Offset step);
/* Where a site goes if it is mirrored, moved by `shift` along periodic axes, and then turned. */
int symmetry_image(const Lattice *lattice, const PointSymmetry *symmetry, Offset shift,
                   Offset place);

#endif
