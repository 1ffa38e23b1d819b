/* The couplings that each site is in. Sites that are equally far from the edges along every axis
 * share one neighbourhood, in which other sites are given by the difference of their numbers. */
#ifndef LANES_UPDATE_NEIGHBOURHOODS_H
#define LANES_UPDATE_NEIGHBOURHOODS_H

#include "model/model.h"

/* -J s^power times `others` more sites. */
typedef struct {
  int power, others;
  float J;
} ProductCoupling;

typedef struct {
  float field; /* -field s */
  int pair_count, product_count;
  PairCoupling *pairs; /* a field's bonds are pairs too */
  ProductCoupling *products;
  int *deltas; /* of the products' other sites, one product after another */
} Neighbourhood;

typedef struct {
  int site, neighbourhood;
} Visit;

typedef struct {
  Neighbourhood *of;
  /* The order of a sweep: in each line the even sites and then the odd ones, so that an update
   * seldom has to wait for the one before. */
  Visit *visits;
} Neighbourhoods;

size_t neighbourhoods_bytes(const Model *model);
/* They lie in `memory`, which holds so many zeros. */
Neighbourhoods neighbourhoods_of(const Model *model, void *memory);

#endif
