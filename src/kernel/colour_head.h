/* The output head for sites with Q colours. It keeps log q in a SpinHead, and like that draws from
 * whole counts out of 2^31, each at least 1. */
#ifndef LANES_KERNEL_COLOUR_HEAD_H
#define LANES_KERNEL_COLOUR_HEAD_H

#include "kernel/spin_head.h"
#include "model/model.h"

/* Colour c has the weight bond^(its drawn neighbours) x (flat + sharp x softmax(logits)_c). */
typedef struct {
  int count;
  float bond, flat, sharp[5]; /* by the number of drawn neighbours */
} ColourLaw;

/* In the true conditional, k undrawn neighbours favour one colour over another by at most
 * exp(beta k). With `neighbours` the net cannot go far beyond that, so training never suppresses a
 * rare colour until it is not drawn again. */
ALWAYS_INLINE ColourLaw colour_law(const Model *model, bool neighbours) {
  const float beta = fminf((float)model->beta, 6); /* beyond it every rare count is 1 */
  ColourLaw law = {model->states, neighbours ? expf(beta) : 1, .flat = neighbours};
  for (int drawn = 0; drawn <= 4; drawn++)
    law.sharp[drawn] = neighbours ? 1.25F * expm1f(beta * (float)(4 - drawn)) : 1;
  return law;
}

/* Draws or scores one site. Replaces each colour's logit by d log q / d logit. */
SIMD_DECLARE(void, colour_head_step,
             (SpinHead * head, const ColourLaw *law, const LanesRow *const *drawn, int drawn_count,
              LanesRow *logits, LanesRow *site));

#endif
