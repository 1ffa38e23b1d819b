/* The sites in their order, wound into one closed helix. On it a step is the same difference of
 * site numbers everywhere, so one loop over the whole lattice vectorises. The seams, where the
 * lattice has another neighbour or none, are then put right from a list. */
#ifndef LANES_LATTICE_HELIX_H
#define LANES_LATTICE_HELIX_H

#include "lattice/lattice.h"

/* The neighbour by the helix, and by the lattice, where it may be OUTSIDE. */
typedef struct {
  int site, assumed, actual;
} Seam;

/* The sites from `first` up to `end` have their neighbour `shift` further on. */
typedef struct {
  int first, end, shift;
} HelixPart;

/* Of one step. */
typedef struct {
  int delta;          /* the neighbour is site + delta, modulo the number of sites */
  HelixPart parts[2]; /* the same without a modulus: the bulk, and the sites that close the helix */
  int seam_count;
  const Seam *seams;
} Helix;

/* Its size is less than the number of sites. */
int helix_delta(const Lattice *lattice, Offset step);

size_t helices_seam_bytes(const Lattice *lattice, const Offset *steps, int count);
/* One for each step. They borrow `room`, of that many bytes. */
void helices_wind(const Lattice *lattice, const Offset *steps, int count, Helix *helices,
                  Seam *room);

/* The same for the steps to all neighbours, in the order of lattice_step. */
size_t neighbour_helices_seam_bytes(const Lattice *lattice);
void neighbour_helices_wind(const Lattice *lattice, Helix *helices, Seam *room);

#endif
