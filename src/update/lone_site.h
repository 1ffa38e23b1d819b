/* A site of a field without the hopping term. Its density is tabulated, so that it can be drawn
 * with a known q. */
#ifndef LANES_UPDATE_LONE_SITE_H
#define LANES_UPDATE_LONE_SITE_H

#include "model/field.h"

/* The steps of the table then leave a variance of about 2e-7 in a site's ln w. */
enum { LONE_SITE_BINS = 4096 };

typedef struct {
  FieldAction action;              /* with all of the site's phi^2 in its mass */
  double inner, bin_width;         /* of |phi| */
  uint32_t starts[LONE_SITE_BINS]; /* the lowest random word that chooses each bin */
  double log_q[LONE_SITE_BINS];
} LoneSite;

/* The factor of phi^2 that a site with so many neighbours has besides its bonds. */
static inline double mass_at_edge(const Model *model, int neighbours) {
  return model->action.mass +
         (2 * lattice_bond_count(&model->lattice) - neighbours) * model->action.edge;
}

void lone_site_tabulate(const Model *model, int neighbours, LoneSite *site);

/* Takes two random words for each lane, and adds -action - ln q to `log_w`. */
void lone_site_draw(const LoneSite *site, const uint32_t *bin_words, const uint32_t *place_words,
                    LanesRow *phi, double log_w[LANES_TILE]);

#endif
