#include "model/terms.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static int start_of(const Terms *terms, int cluster) {
  return cluster > 0 ? terms->ends[cluster - 1] : 0;
}

Cluster terms_cluster(const Terms *terms, int k) {
  Cluster cluster = {terms->term_of[k], .size = terms->ends[k] - start_of(terms, k)};
  for (int i = 0; i < cluster.size; i++)
    for (int axis = 0; axis < MAX_DIMENSIONS; axis++)
      cluster.offsets[i].of[axis] = terms->offsets[start_of(terms, k) + i][axis];
  return cluster;
}

bool terms_add_cluster(Terms *terms, const Cluster *cluster) {
  const int k = terms->cluster_count, start = start_of(terms, k);
  if (k == MAX_CLUSTERS || start + cluster->size > MAX_OFFSETS)
    return false;
  for (int i = 0; i < cluster->size; i++)
    for (int axis = 0; axis < MAX_DIMENSIONS; axis++)
      terms->offsets[start + i][axis] = (int16_t)cluster->offsets[i].of[axis];
  terms->term_of[k] = (int16_t)cluster->term;
  terms->ends[terms->cluster_count++] = (int16_t)(start + cluster->size);
  return true;
}

int terms_add(Terms *terms, const char *name, double J) {
  snprintf(terms->names[terms->count], TERM_NAME_BYTES, "%s", name);
  terms->J[terms->count] = J;
  return terms->count++;
}

void terms_add_bonds(Terms *terms, const char *name, double J, const Lattice *lattice) {
  const int term = terms_add(terms, name, J);
  for (int bond = 0; bond < lattice_bond_count(lattice); bond++)
    terms_add_cluster(terms, &(Cluster){term, 2, {{{0}}, lattice_step(lattice, 2 * bond + 1)}});
}

int terms_find(const Terms *terms, const char *name) {
  int term = terms->count - 1;
  while (term >= 0 && strcasecmp(terms->names[term], name) != 0)
    term--;
  return term;
}

bool terms_same_but_for_couplings(const Terms *a, const Terms *b) {
  return memcmp(a->names, b->names, sizeof a->names) == 0 &&
         memcmp(a->term_of, b->term_of, sizeof a->term_of) == 0 &&
         memcmp(a->ends, b->ends, sizeof a->ends) == 0 &&
         memcmp(a->offsets, b->offsets, sizeof a->offsets) == 0;
}

Cluster cluster_from_origin(Cluster cluster) {
  for (int i = cluster.size - 1; i >= 0; i--)
    for (int axis = 0; axis < MAX_DIMENSIONS; axis++)
      cluster.offsets[i].of[axis] -= cluster.offsets[0].of[axis];
  return cluster;
}

int cluster_extent(const Cluster *cluster, int axis) {
  int low = cluster->offsets[0].of[axis], high = low;
  for (int i = 1; i < cluster->size; i++) {
    low = MIN(low, cluster->offsets[i].of[axis]);
    high = MAX(high, cluster->offsets[i].of[axis]);
  }
  return high - low;
}

int terms_reach(const Terms *terms, int axis) {
  int reach = 1;
  for (int k = 0; k < terms->cluster_count; k++) {
    const Cluster cluster = terms_cluster(terms, k);
    reach = MAX(reach, cluster_extent(&cluster, axis));
  }
  return reach;
}

int cluster_placements(const Cluster *cluster, const Lattice *lattice) {
  int count = 1;
  for (int axis = 0; axis < lattice->dimensions; axis++)
    count *= MAX(lattice->side[axis] -
                     (lattice_wraps(lattice, axis) ? 0 : cluster_extent(cluster, axis)),
                 0);
  return count;
}

bool cluster_wraps_onto_itself(const Cluster *cluster, const Lattice *lattice) {
  for (const Offset *a = cluster->offsets; a < cluster->offsets + cluster->size; a++) {
    for (const Offset *b = cluster->offsets; b < a; b++) {
      bool differ = false, meet = true;
      for (int axis = 0; axis < lattice->dimensions; axis++) {
        const int gap = a->of[axis] - b->of[axis];
        differ |= gap != 0;
        meet &= (lattice_wraps(lattice, axis) ? gap % lattice->side[axis] : gap) == 0;
      }
      if (differ && meet)
        return true;
    }
  }
  return false;
}

static int by_place(const void *first, const void *second) {
  const int *a = ((const Offset *)first)->of, *b = ((const Offset *)second)->of;
  return a[2] != b[2] ? a[2] - b[2] : a[1] != b[1] ? a[1] - b[1] : a[0] - b[0];
}

/* The same for all clusters of one shape. */
static Cluster sorted_from_origin(Cluster cluster) {
  qsort(cluster.offsets, cluster.size, sizeof(Offset), by_place);
  return cluster_from_origin(cluster);
}

static double coupling_of_shape(const Terms *terms, const Cluster *shapes, const Cluster *shape) {
  double sum = 0;
  for (const Cluster *other = shapes; other < shapes + terms->cluster_count; other++)
    if (other->size == shape->size &&
        memcmp(other->offsets, shape->offsets, shape->size * sizeof(Offset)) == 0)
      sum += terms->J[other->term];
  return sum;
}

bool terms_have_symmetry(const Terms *terms, const PointSymmetry *symmetry) {
  Cluster shapes[MAX_CLUSTERS];
  for (int k = 0; k < terms->cluster_count; k++)
    shapes[k] = sorted_from_origin(terms_cluster(terms, k));
  for (int k = 0; k < terms->cluster_count; k++) {
    Cluster image = shapes[k];
    for (int i = 0; i < image.size; i++)
      image.offsets[i] = symmetry_turn(symmetry, image.offsets[i]);
    image = sorted_from_origin(image);
    if (coupling_of_shape(terms, shapes, &image) != coupling_of_shape(terms, shapes, &shapes[k]))
      return false;
  }
  return true;
}
