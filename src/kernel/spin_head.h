/* The output head for two-state sites: turns logits into spins of +-1 and keeps their log q.
 * For *_simd.c only.
 *
 * The less likely spin is drawn when 31 random bits fall below an integer threshold of at least 1,
 * and q is built from that threshold in double. So q is the density of what is really drawn, and
 * no configuration is impossible. */
#ifndef LANES_KERNEL_SPIN_HEAD_H
#define LANES_KERNEL_SPIN_HEAD_H

#include "kernel/elementary.h"
#include "kernel/log_product.h"
#include "kernel/random.h"

typedef struct {
  RandomBlock random;
  LogProduct q;
  const LanesStream *stream; /* NULL scores the spins given */
  uint32_t sites;
} SpinHead;

ALWAYS_INLINE void spin_head_start(SpinHead *head, const LanesStream *stream) {
  *head = (SpinHead){.stream = stream};
  log_product_start(&head->q);
}

/* This site's random words. */
ALWAYS_INLINE const uint32_t *spin_head_words(SpinHead *head) {
  if (head->sites % 4 == 0)
    SIMD(random_block)(head->stream, head->sites / 4, &head->random);
  return head->random.word[head->sites % 4];
}

ALWAYS_INLINE void spin_head_next_site(SpinHead *head) {
  if (++head->sites % 32 == 0) /* 32 factors of 2^-31 still fit a double */
    log_product_normalize(&head->q);
}

/* One site, with P(+1) = 1 / (1 + exp(-logit)). Replaces the logit by d log q / d logit. */
ALWAYS_INLINE void spin_head_step(SpinHead *restrict head, LanesRow *restrict logit,
                                  LanesRow *restrict spin) {
  _Alignas(64) int32_t threshold[LANES_TILE];
  EACH_LANE (l) {
    const float odds = exp_of_minus(fabsf(logit->lane[l]));
    const float scaled = 0x1p31F * odds / (1 + odds);
    threshold[l] = (int32_t)(scaled > 1 ? scaled : 1);
  }
  if (head->stream) {
    const uint32_t *bits = spin_head_words(head);
    EACH_LANE (l) {
      const float likely = copysignf(1, logit->lane[l]);
      spin->lane[l] = (int32_t)(bits[l] >> 1) < threshold[l] ? -likely : likely;
    }
  }
  EACH_LANE (l) {
    /* The spin not taken, as a count out of 2^31 */
    const bool likely = spin->lane[l] == copysignf(1, logit->lane[l]);
    const int32_t other = likely ? threshold[l] : INT32_MAX - threshold[l] + 1;
    head->q.mantissa[l] *= 1 - other * 0x1p-31;
    head->q.poison.lane[l] += 0 * logit->lane[l];
    logit->lane[l] = spin->lane[l] * (float)other * 0x1p-31F;
  }
  spin_head_next_site(head);
}

/* One site with `drawn` neighbours, and coupling = beta x the cost of a bond. The net's `output`
 * stands for the undrawn ones. In the true logit they cannot count for more than coupling each, and
 * staying within 1/4 of that stops training from suppressing a rare flip until it is never drawn
 * again. Replaces the output by d log q / d output. */
ALWAYS_INLINE void spin_head_step_among(SpinHead *restrict head, float coupling,
                                        const LanesRow *const *drawn, int drawn_count,
                                        int undrawn_count, LanesRow *restrict output,
                                        LanesRow *restrict spin) {
  const float range = coupling * (float)undrawn_count;
  const float gain = range * (coupling < 2 ? coupling : 2) / 4; /* they act at order beta^2 */
  LanesRow field = {0}, logit, slope;
  for (int k = 0; k < drawn_count; k++) {
    EACH_LANE (l)
      field.lane[l] += drawn[k]->lane[l];
  }
  EACH_LANE (l) {
    const Squashed rest = squash(gain * output->lane[l], range);
    logit.lane[l] = coupling * field.lane[l] + rest.value;
    slope.lane[l] = gain * rest.slope;
  }
  spin_head_step(head, &logit, spin);
  EACH_LANE (l)
    output->lane[l] = logit.lane[l] * slope.lane[l];
}

ALWAYS_INLINE void spin_head_finish(const SpinHead *head, double *log_q) {
  for (int l = 0; l < LANES_TILE; l++)
    log_q[l] = log_product_of(&head->q, l);
}

#endif
