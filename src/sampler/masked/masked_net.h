/* A masked dense net: given `context` spins, it draws `sites` more, one after another.
 *
 * Each layer has leading units, which see only the context, then a few units for each site. A unit
 * sees a prefix of the layer below, its reach, and is final once that prefix is known. So a draw
 * computes every unit once. Weights are stored in panels of 32 destination units, one row for each
 * source that any of them sees; slots beyond a unit's reach hold zero. */
#ifndef LANES_SAMPLER_MASKED_MASKED_NET_H
#define LANES_SAMPLER_MASKED_MASKED_NET_H

#include "kernel/colour_law.h"
#include "sampler/sampler.h"
#include "sampler/site_terms.h"

enum { MASKED_MAX_DEPTH = 16 };

_Static_assert((int)MAX_VALUES <= HEAD_MAX_COLOURS && (int)MAX_NEIGHBOURS <= HEAD_MAX_NEIGHBOURS,
               "the heads have room for every model");

/* What enters a site's logits besides the net's outputs. */
typedef enum {
  HEAD_PLAIN, /* nothing */
  HEAD_BONDS, /* the neighbours in a neighbour ferromagnet */
  HEAD_TERMS, /* the clusters of any other model of signs or values */
} MaskedHead;

/* The one that `neighbours` turns on. */
MaskedHead masked_head_of(const Model *model);

typedef struct {
  int drawn_count, count;
  int drawn[MAX_NEIGHBOURS]; /* as places in `lattice_sites` */
} SiteNeighbours;

typedef struct {
  int leading, per_site, units;
  size_t values; /* where its units start in a record of one pass */
  size_t sums;   /* the same for their inputs; only PReLU keeps those apart */
  size_t slopes; /* PReLU: where the units' slopes start in the weights */
} MaskedLayer;

typedef struct {
  size_t weights;
  int units;
  int shared; /* the first unit's reach, which all have */
  int reach;  /* the last unit's */
} MaskedPanel;

/* The weights from one layer to a later one. */
typedef struct {
  int from, to;
  MaskedPanel *panels;
  int panel_count;
} MaskedLink;

typedef struct {
  int context, sites;
  int depth; /* layer 0 is the spins and layer `depth` the logits */
  Activation activation;
  float constant; /* 1, or 0 to turn the biases off */
  bool biased;    /* unit 0 of every layer but the last is the constant */
  MaskedLayer layers[MASKED_MAX_DEPTH + 1];
  MaskedLink links[MASKED_MAX_DEPTH + 1]; /* ordered by destination */
  int link_count;
  MaskedHead head;
  SiteNeighbours *neighbours;         /* of each site; it has none unless the head is HEAD_BONDS */
  float coupling;                     /* beta x the cost of a bond */
  ColourLaw laws[MAX_NEIGHBOURS + 1]; /* by the number of neighbours */
  SiteTerms terms;                    /* for HEAD_TERMS */
  size_t first_weight, weight_rows, record_rows;
  double forward_fmas, backward_fmas;
} MaskedNet;

/* `lattice_sites` gives the context and then the sites for one use of the net. Depth 0 makes a net
 * with no weights: the heat bath. */
void masked_net_create(MaskedNet *net, const Model *model, const SamplerOptions *options,
                       int context, int sites, const int *lattice_sites, size_t first_weight);
void masked_net_destroy(MaskedNet *net);

/* Lists the net's matrices, unless `matrices` is NULL, and returns their number. */
size_t masked_net_matrices(const MaskedNet *net, Matrix *matrices);

void masked_net_initialize(const MaskedNet *net, const Lattice *lattice, const int *lattice_sites,
                           uint64_t seed, LanesRow *weights, LanesRow *scales);

/* How many units of the link's source the units of `site` see; site -1 is the leading units. */
static inline int masked_reach(const MaskedNet *net, const MaskedLink *link, int site) {
  const MaskedLayer *from = &net->layers[link->from];
  const int known = link->from == 0 && site >= 0 ? site : site + 1;
  return from->leading + known * from->per_site;
}

#endif
