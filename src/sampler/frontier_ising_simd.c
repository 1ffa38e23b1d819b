/* Frontier's head for the Ising model. The net sees every window relative to one drawn neighbour,
 * which makes q exactly symmetric under a flip of all spins. */
#include "sampler/frontier.h"

#include "base/base.h"
#include "kernel/spin_head.h"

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

/* Lets the last layer's weights be about as large as the others. */
static const float OUTPUT_GAIN = 2;

typedef struct {
  SpinHead spins;
  LanesRow sign;
  float coupling;
  bool symmetric;
} State;

static void start(void *memory, const Frontier *frontier, const LanesStream *stream) {
  State *state = memory;
  spin_head_start(&state->spins, stream);
  state->coupling = (float)(2 * frontier->sampler.model.beta);
  state->symmetric = frontier->sampler.symmetric_by_construction;
  EACH_LANE (l)
    state->sign.lane[l] = state->symmetric ? 0 : 1; /* 0 makes the first spin a fair coin */
}

static void read_inputs(void *memory, const FrontierSite *site, LanesRow *restrict inputs) {
  State *state = memory;
  if (state->symmetric && site->drawn_count > 0)
    state->sign = *site->drawn[0];
  const LanesRow sign = state->sign;
  for (size_t k = 0; k < COUNT_OF(windows); k++) {
    const Span span = site->spans[k];
    const float *high = site->sums[span.high].lane, *low = site->sums[span.low].lane;
    EACH_LANE (l)
      inputs[k].lane[l] = (high[l] - low[l]) * (span.scale * sign.lane[l]);
  }
}

static void decide(void *memory, const FrontierSite *site, LanesRow *output) {
  State *state = memory;
  EACH_LANE (l)
    output->lane[l] *= OUTPUT_GAIN * state->sign.lane[l];
  spin_head_step_among(&state->spins, state->coupling, site->drawn, site->drawn_count, output,
                       site->value);
  EACH_LANE (l)
    output->lane[l] *= OUTPUT_GAIN * state->sign.lane[l];
}

static void accumulate(const void *state, const LanesRow *value, const LanesRow *sums,
                       LanesRow *next) {
  (void)state;
  EACH_LANE (l)
    next->lane[l] = sums->lane[l] + value->lane[l];
}

static void finish(const void *state, double *log_q) {
  spin_head_finish(&((const State *)state)->spins, log_q);
}

FrontierHead SIMD(frontier_ising_head)(const LanesModel *model) {
  (void)model;
  return (FrontierHead){
      .windows = windows,
      .window_count = COUNT_OF(windows),
      .inputs = COUNT_OF(windows),
      .near_inputs = NEAR_WINDOWS,
      .outputs = 1,
      .channels = 1,
      .state_bytes = sizeof(State),
      .start = start,
      .read = read_inputs,
      .decide = decide,
      .accumulate = accumulate,
      .finish = finish,
  };
}
