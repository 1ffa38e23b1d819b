/* The output head for sites with Q colours. It keeps log q in a SpinHead, and like that draws from
 * whole counts out of 2^31, each at least 1. */
#ifndef LANES_KERNEL_COLOUR_HEAD_H
#define LANES_KERNEL_COLOUR_HEAD_H

#include "kernel/colour_law.h"
#include "kernel/spin_head.h"

/* Draws or scores one site, which holds 1 to Q. Replaces each colour's logit by d log q / d logit.
 */
SIMD_DECLARE(void, colour_head_step,
             (SpinHead * head, const ColourLaw *law, const LanesRow *const *drawn, int drawn_count,
              LanesRow *logits, LanesRow *site));

#endif
