/* An energy as local terms: E = -sum over terms, their clusters and all sites x of J times the
 * product of s(x + offset). Between colours, a pair counts 1 if they are equal and else 0. A
 * cluster counts wherever it fits within the open edges, even if x itself then lies beyond them. */
#ifndef LANES_MODEL_TERMS_H
#define LANES_MODEL_TERMS_H

#include "lattice/stretch.h"
#include "lattice/symmetry.h"

#include <stdint.h>

enum { MAX_TERMS = 16, MAX_CLUSTERS = 64, MAX_OFFSETS = 256, TERM_NAME_BYTES = 32 };
enum { MAX_CLUSTER_SIZE = MAX_STRETCH_OFFSETS, MAX_RANGE = 16 /* along an axis */ };

/* An offset may repeat, which raises that site to a power. */
typedef struct {
  int term, size;
  Offset offsets[MAX_CLUSTER_SIZE];
} Cluster;

/* Packed, as jobs are copied by the thousand. What is not in use is zero. */
typedef struct {
  int count, cluster_count;
  double J[MAX_TERMS];
  char names[MAX_TERMS][TERM_NAME_BYTES];
  int16_t term_of[MAX_CLUSTERS], ends[MAX_CLUSTERS];
  int16_t offsets[MAX_OFFSETS][MAX_DIMENSIONS];
} Terms;

Cluster terms_cluster(const Terms *terms, int k);
/* False if there is no room. Its term must have been added. */
bool terms_add_cluster(Terms *terms, const Cluster *cluster);
/* Returns the new term's number. */
int terms_add(Terms *terms, const char *name, double J);
/* A term with a pair for each bond of the lattice. */
void terms_add_bonds(Terms *terms, const char *name, double J, const Lattice *lattice);
/* -1 if there is none. */
int terms_find(const Terms *terms, const char *name);
/* The largest extent of a cluster along an axis, and at least 1. */
int terms_reach(const Terms *terms, int axis);
bool terms_same_but_for_couplings(const Terms *a, const Terms *b);

/* Moved so that its first offset is zero. Laid on every site, it then takes all its placements. */
Cluster cluster_from_origin(Cluster cluster);
/* The distance between its outermost sites along an axis. */
int cluster_extent(const Cluster *cluster, int axis);
/* At how many sites it lies within the lattice. */
int cluster_placements(const Cluster *cluster, const Lattice *lattice);
/* Whether two different offsets are one site. */
bool cluster_wraps_onto_itself(const Cluster *cluster, const Lattice *lattice);
/* Whether the energy stays the same. */
bool terms_have_symmetry(const Terms *terms, const PointSymmetry *symmetry);

#endif
