/* Frontier's head for a ferromagnet of signs. */
#include "sampler/frontier/scalar.h"

#include "kernel/spin_head.h"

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
  state->coupling = frontier->coupling;
  state->symmetric = frontier->sampler.symmetric_by_construction;
  EACH_LANE (l)
    state->sign.lane[l] = state->symmetric ? 0 : 1; /* 0 makes the first spin a fair coin */
}

static void read_inputs(void *memory, const FrontierSite *site, LanesRow *restrict inputs) {
  State *state = memory;
  if (state->symmetric && site->drawn_count > 0)
    state->sign = *site->drawn[0];
  read_signed_windows(site, state->sign, inputs);
}

static void decide(void *memory, const FrontierSite *site, LanesRow *output) {
  State *state = memory;
  EACH_LANE (l)
    output->lane[l] *= OUTPUT_GAIN * state->sign.lane[l];
  spin_head_step_among(&state->spins, state->coupling, site->drawn, site->drawn_count,
                       FRONTIER_NEIGHBOURS - site->drawn_count, output, site->value);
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

FrontierHead SIMD(frontier_signs_head)(void) {
  FrontierHead head = scalar_head(1, sizeof(State));
  head.start = start;
  head.read = read_inputs;
  head.decide = decide;
  head.accumulate = accumulate;
  head.finish = finish;
  return head;
}
