#include "model/disorder.h"

#include "kernel/random.h"

#include <math.h>

const char *const disorder_names[DISORDER_FILE] = {"none", "gaussian", "bimodal"};

const Graph *disorder_graph(int sites, Bond *bonds, size_t count, GraphFactors factors) {
  Bond *all = NEW(Bond, count + (factors.field != 0 ? sites : 0)), *next = all;
  const Bond *bond = bonds;
  for (int site = 0; site < sites; site++) {
    double field = factors.field;
    for (; bond < bonds + count && bond->later == site; bond++) {
      if (bond->earlier == site)
        field += bond->J;
      else if (factors.scale * bond->J != 0)
        *next++ = (Bond){bond->earlier, site, factors.scale * bond->J};
    }
    if (field != 0)
      *next++ = (Bond){site, site, field};
  }
  free(bonds);
  return graph_create(sites, all, next - all);
}

/* Box and Muller. Rounding to float hides the last bits, in which libraries differ. */
static double coupling_of(const Disorder *disorder, uint32_t first, uint32_t second) {
  if (disorder->kind == DISORDER_BIMODAL)
    return random_uniform(first) < disorder->negative_share ? -1 : 1;
  return (float)(sqrt(-2 * log(random_uniform(first))) * cos(2 * M_PI * random_uniform(second)));
}

/* Instances of one number on other shapes are independent. */
const Graph *disorder_draw(const Disorder *disorder, const Lattice *lattice, GraphFactors factors) {
  const int sites = lattice_sites(lattice), directions = lattice_bond_count(lattice);
  uint64_t shape = 0;
  for (int axis = 0; axis < MAX_DIMENSIONS; axis++)
    shape = shape << 16 | lattice->side[axis];
  const LanesStream stream = {disorder->instance, LANES_FOR_DISORDER, shape * LANES_TILE};
  Bond *bonds = NEW(Bond, (size_t)sites * directions), *next = bonds;
  RandomBlock random;
  for (int k = 0; k < sites * directions; k++) {
    const int word = 2 * k % RANDOM_WORDS, site = k / directions;
    const int other = lattice_neighbour(lattice, site, 2 * (k % directions) + 1);
    if (word == 0)
      SIMD(random_block)(&stream, 2 * k / RANDOM_WORDS, &random);
    if (other != OUTSIDE)
      *next++ = (Bond){MIN(site, other), MAX(site, other),
                       coupling_of(disorder, random.flat[word], random.flat[word + 1])};
  }
  qsort(bonds, next - bonds, sizeof *bonds, bond_order);
  return disorder_graph(sites, bonds, next - bonds, factors);
}
