/* How the colour head weighs a site's neighbours against the net's logits. */
#ifndef LANES_KERNEL_COLOUR_LAW_H
#define LANES_KERNEL_COLOUR_LAW_H

#include <math.h>

enum { HEAD_MAX_COLOURS = 64, HEAD_MAX_NEIGHBOURS = 6 };

/* Colour c has the weight bond^(its drawn neighbours) x (flat + sharp x softmax(logits)_c). */
typedef struct {
  int count;
  float bond, flat, sharp[HEAD_MAX_NEIGHBOURS + 1]; /* by the number of drawn neighbours */
} ColourLaw;

/* The logits alone decide. */
static inline ColourLaw colour_law_softmax(int count) {
  return (ColourLaw){count, .bond = 1, .sharp = {1}};
}

/* For a site with so many neighbours, and coupling = beta x the cost of a bond. In the true
 * conditional, k undrawn neighbours favour one colour over another by at most exp(coupling k). The
 * net cannot go far beyond that, so training never suppresses a rare colour until it is not drawn
 * again. */
static inline ColourLaw colour_law_among(int count, float coupling, int neighbours) {
  const float frozen = 24; /* a colour that all bonds oppose by so much has a count of 1 */
  coupling = fminf(coupling, frozen / fmaxf((float)neighbours, 1));
  ColourLaw law = {count, expf(coupling), .flat = 1};
  for (int drawn = 0; drawn <= neighbours; drawn++)
    law.sharp[drawn] = 1.25F * expm1f(coupling * (float)(neighbours - drawn));
  return law;
}

#endif
