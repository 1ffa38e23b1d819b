/* What frontier's heads share where a site is one number with a sign. The net sees every window
 * times a sign that the drawn neighbours give, and its odd outputs are multiplied by it again. That
 * makes q exactly symmetric under a flip of all signs. For *_simd.c only. */
#ifndef LANES_SAMPLER_FRONTIER_SCALAR_H
#define LANES_SAMPLER_FRONTIER_SCALAR_H

#include "base/base.h"
#include "sampler/frontier/frontier.h"

enum { NEAR_WINDOWS = 13 };
static const Window windows[] = {LEFT(0, 1),
                                 LEFT(1, 2),
                                 LEFT(2, 3),
                                 LEFT(3, 4),
                                 RIGHT(0, 1),
                                 RIGHT(1, 2),
                                 RIGHT(2, 3),
                                 RIGHT(3, 4),
                                 FLOOR_LEFT(0, 1, 0, 0),
                                 FLOOR_LEFT(1, 2, 0, 0),
                                 FLOOR_RIGHT(0, 1, 0, 0),
                                 FLOOR_RIGHT(1, 2, 0, 0),
                                 FLOOR_RIGHT(2, 3, 0, 0),
                                 LEFT(4, 5),
                                 LEFT(5, 6),
                                 LEFT(6, 8),
                                 LEFT(8, 11),
                                 LEFT(11, 16),
                                 LEFT(16, 24),
                                 LEFT(24, 40),
                                 LEFT(40, 72),
                                 LEFT(72, 136),
                                 LEFT(136, 264),
                                 RIGHT(4, 5),
                                 RIGHT(5, 6),
                                 RIGHT(6, 7),
                                 RIGHT(7, 9),
                                 RIGHT(9, 12),
                                 RIGHT(12, 17),
                                 RIGHT(17, 25),
                                 RIGHT(25, 41),
                                 RIGHT(41, 73),
                                 RIGHT(73, 137),
                                 RIGHT(137, 265),
                                 FLOOR_LEFT(2, 3, 0, 0.25F),
                                 FLOOR_LEFT(3, 4, 0.25F, 0.5F),
                                 FLOOR_LEFT(4, 5, 0.5F, 1),
                                 FLOOR_LEFT(5, 7, 1, 2),
                                 FLOOR_LEFT(7, 9, 2, 6),
                                 FLOOR_RIGHT(3, 4, 0, 0.25F),
                                 FLOOR_RIGHT(4, 5, 0.25F, 0.5F),
                                 FLOOR_RIGHT(5, 6, 0.5F, 1),
                                 FLOOR_RIGHT(6, 8, 1, 2),
                                 FLOOR_RIGHT(8, 10, 2, 6)};

ALWAYS_INLINE void read_signed_windows(const FrontierSite *site, LanesRow sign,
                                       LanesRow *restrict inputs) {
  for (size_t k = 0; k < COUNT_OF(windows); k++) {
    const Span span = site->spans[k];
    const float *high = site->sums[span.high].lane, *low = site->sums[span.low].lane;
    EACH_LANE (l)
      inputs[k].lane[l] = (high[l] - low[l]) * (span.scale * sign.lane[l]);
  }
}

/* The caller adds the rest. */
static inline FrontierHead scalar_head(int outputs, size_t state_bytes) {
  return (FrontierHead){
      .windows = windows,
      .window_count = COUNT_OF(windows),
      .inputs = COUNT_OF(windows),
      .near_inputs = NEAR_WINDOWS,
      .outputs = outputs,
      .channels = 1,
      .state_bytes = state_bytes,
  };
}

#endif
