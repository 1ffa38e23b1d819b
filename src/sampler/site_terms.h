/* What a model's terms tell of each site that a net draws.
 *
 * A cluster whose other sites are all drawn enters the logits exactly. The rest can move a logit
 * only within a range about a centre, and the net speaks for them within that range:
 *
 *   logit = the exact part + centre + squash(guess + gain x output, range)
 *
 * Signs have one logit, of the first value against the second. Other sites have one for each value.
 */
#ifndef LANES_SAMPLER_SITE_TERMS_H
#define LANES_SAMPLER_SITE_TERMS_H

#include "model/model.h"

enum { MAX_EXACT_OTHERS = MAX_OFFSETS * (MAX_CLUSTER_SIZE - 1) };

/* A cluster as one of its sites sees it. */
typedef struct {
  int other_count;
  Offset others[MAX_CLUSTER_SIZE]; /* from that site; they repeat as in the cluster */
  float factors[MAX_VALUES];       /* of the others' product, in each logit */
  double centres[MAX_VALUES], ranges[MAX_VALUES], guesses[MAX_VALUES]; /* if some are undrawn */
} ClusterView;

/* The share of the undrawn sites in one logit. */
typedef struct {
  float centre, range, guess, gain;
} UndrawnPart;

typedef struct {
  int channels; /* logits of a site */
  ClusterView *views;
  int view_count;
  double coupling; /* the most that one cluster moves a logit */
  /* Lists that run site by site: the views of the exact clusters, and the places of their others.
   */
  int *exact, *places;
  size_t *starts, *place_starts, capacity;
  int *undrawn_counts;  /* of each site's other clusters */
  UndrawnPart *undrawn; /* [site][channel] */
} SiteTerms;

SiteTerms site_terms_create(const Model *model, int sites);
void site_terms_destroy(SiteTerms *terms);

/* Call it for each of the net's sites in turn. `places` gives each drawn site of the lattice its
 * place in the net's list, counted from 1, and every other 0. */
void site_terms_add(SiteTerms *terms, const Lattice *lattice, int site, int lattice_site,
                    const int *places);

/* Lists the other sites of its exact clusters, where `lattice_sites` leads from places to rows. */
static inline void site_terms_gather(const SiteTerms *terms, int site, const int *lattice_sites,
                                     const LanesRow *lattice, const LanesRow **others) {
  for (size_t at = terms->place_starts[site]; at < terms->place_starts[site + 1]; at++)
    *others++ = &lattice[lattice_sites[terms->places[at]]];
}

/* Replaces the net's outputs by the logits, and gives d logit / d output. */
SIMD_DECLARE(void, site_terms_logits,
             (const SiteTerms *terms, int site, const LanesRow *const *others, LanesRow *outputs,
              LanesRow *slopes));

#endif
