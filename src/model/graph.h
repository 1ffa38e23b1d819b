/* Spins of +-1 whose couplings differ from bond to bond: E = -sum J s s' - sum h s. */
#ifndef LANES_MODEL_GRAPH_H
#define LANES_MODEL_GRAPH_H

#include "kernel/simd.h"

#include <stddef.h>

enum { MAX_GRAPH_BONDS = 1 << 26 };
#define LARGEST_GRAPH_COUPLING 1e6

/* If the two sites are one, J is its field. */
typedef struct {
  int32_t earlier, later;
  double J;
} Bond;

/* -J s s', where the other site's number is larger by `delta`. */
typedef struct {
  int delta;
  float J;
} PairCoupling;

/* A graph never changes, and lasts as long as the process, so models may be copied freely. */
typedef struct {
  int sites;
  size_t count;
  Bond *bonds;         /* by their later site, and then by the earlier */
  size_t *starts;      /* of each later site's bonds, and then their end */
  PairCoupling *links; /* each site's to all its neighbours, in their order */
  size_t *link_starts;
  float *fields;
  bool has_fields;
  double site_range; /* the most by which one site moves the energy */
  uint64_t fingerprint;
} Graph;

/* Takes over the bonds, which are sorted, with none twice. Equal graphs are made only once. */
const Graph *graph_create(int sites, Bond *bonds, size_t count);
/* NULL if this process has made none with that fingerprint. */
const Graph *graph_find(uint64_t fingerprint);
/* Releases them all. No model with a graph may be in use. */
void graphs_forget(void);
/* Of all that it has made. */
double graph_bytes_in_use(void);

/* For qsort. */
int bond_order(const void *first, const void *second);

/* Where a tile's sites lie if it is drawn a few slabs at a time. */
typedef struct {
  const LanesRow *sites; /* the row of site number `first` */
  int first;
  const LanesRow *floor; /* those before `floor_end` */
  int floor_end;
} SiteRows;

static inline const LanesRow *site_row(const SiteRows *rows, int site) {
  return site < rows->floor_end ? rows->floor + site : rows->sites + (site - rows->first);
}

/* Of the fields and bonds that the sites from rows->first up to `end` complete. */
SIMD_DECLARE(void, graph_energy,
             (const Graph *graph, const SiteRows *rows, int end, double energy[LANES_TILE]));

#endif
