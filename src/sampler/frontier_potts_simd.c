/* Frontier's head for the Potts model. Each window is a vector over the colours. The net sees only
 * their inner products, and gives the coefficients that combine them into logits. So q is symmetric
 * under every permutation of the colours, and the net does not grow with Q.
 *
 * A last channel sums the sites' values, so a window of one site is simply its colour, or 0. */
#include "sampler/frontier.h"

#include "base/base.h"
#include "kernel/colour_head.h"

/* The first few single sites are the anchors, whose products with all other windows are inputs. */
enum { ANCHORS = 3, SINGLES = 12, VECTORS = 10, WHOLE = VECTORS - 2 };
static const Window windows[SINGLES + VECTORS] = {
    LEFT(0, 1), RIGHT(0, 1), RIGHT(1, 2), LEFT(1, 2), LEFT(2, 3), LEFT(3, 4), RIGHT(2, 3), RIGHT(3, 4), RIGHT(4, 5),
    FLOOR_LEFT(0, 1, 0, 0), FLOOR_RIGHT(0, 1, 0, 0), FLOOR_RIGHT(1, 2, 0, 0),
    LEFT(4, 7), LEFT(7, 16), RIGHT(5, 8), RIGHT(8, 17), LEFT(0, 6), RIGHT(0, 7),
    FLOOR_LEFT(0, 3, 0, 0.75F), FLOOR_RIGHT(0, 4, 0, 0.75F),
    {.side = WINDOW_WHOLE_FRONTIER}, {.side = WINDOW_WHOLE_FLOOR}};
static const int single_pairs[][2] = {{3, 4}, {4, 5}, {6, 7}, {7, 8}, {3, 6}, {9, 10}, {10, 11}};
static const int vector_pairs[][2] = {{0, 0}, {1, 1}, {2, 2}, {3, 3}, {4, 4}, {5, 5}, {6, 7}, {8, 8}, {9, 9}, {4, 5}, {4, 8}, {5, 8}, {8, 9}, {4, 6}, {5, 7}, {0, 4}, {2, 5}};
enum {
  EQUALITIES = ANCHORS * SINGLES - ANCHORS * (ANCHORS + 1) / 2 + COUNT_OF(single_pairs),
  INPUTS = EQUALITIES + ANCHORS * VECTORS + COUNT_OF(vector_pairs),
};

static const float OUTPUT_GAIN = 2;

typedef struct {
  SpinHead spins;
  ColourLaw law;
  LanesRow singles[SINGLES];
  LanesRow vectors[]; /* one row for each colour of each; then as many for the logits */
} State;

static void start(void *memory, const Frontier *frontier, const LanesStream *stream) {
  State *state = memory;
  spin_head_start(&state->spins, stream);
  state->law = colour_law(&frontier->sampler.model, true);
}

static void read_windows(State *restrict state, const FrontierSite *site) {
  const int Q = state->law.count;
  const LanesRow *restrict sums = site->sums;
  for (int k = 0; k < SINGLES; k++) {
    const Span span = site->spans[k];
    EACH_LANE (l)
      state->singles[k].lane[l] = sums[span.high + Q].lane[l] - sums[span.low + Q].lane[l];
  }
  for (int k = 0; k < VECTORS; k++) {
    Span span = site->spans[SINGLES + k];
    if (k == WHOLE) /* row 0 has no whole frontier yet */
      span.scale = fmaxf(span.scale, 1 / (float)(state->spins.sites + 2));
    for (int c = 0; c < Q; c++) {
      EACH_LANE (l)
        state->vectors[k * Q + c].lane[l] =
            (sums[span.high + c].lane[l] - sums[span.low + c].lane[l]) * span.scale;
    }
  }
}

/* 1 for equal colours, and 0 if they differ or are not there. */
ALWAYS_INLINE void equality(const LanesRow *a, const LanesRow *b, LanesRow *restrict result) {
  EACH_LANE (l)
    result->lane[l] = (float)((a->lane[l] == b->lane[l]) & (a->lane[l] > 0));
}

ALWAYS_INLINE void inner_product(int Q, const LanesRow *a, const LanesRow *b,
                                 LanesRow *restrict result) {
  LanesRow sum = {0};
  for (int c = 0; c < Q; c++) {
    EACH_LANE (l)
      sum.lane[l] += a[c].lane[l] * b[c].lane[l];
  }
  *result = sum;
}

ALWAYS_INLINE void spread_colour(int Q, const LanesRow *colour, LanesRow *restrict vector) {
  for (int c = 0; c < Q; c++) {
    EACH_LANE (l)
      vector[c].lane[l] = colour->lane[l] == (float)(c + 1) ? 1.0F : 0.0F;
  }
}

static void read_inputs(void *memory, const FrontierSite *site, LanesRow *restrict inputs) {
  State *state = memory;
  const int Q = state->law.count;
  const LanesRow *singles = state->singles;
  LanesRow *vectors = state->vectors, *anchor = vectors + VECTORS * Q;
  read_windows(state, site);
  for (int a = 0; a < ANCHORS; a++)
    for (int b = a + 1; b < SINGLES; b++)
      equality(&singles[a], &singles[b], inputs++);
  for (size_t k = 0; k < COUNT_OF(single_pairs); k++)
    equality(&singles[single_pairs[k][0]], &singles[single_pairs[k][1]], inputs++);
  for (int a = 0; a < ANCHORS; a++) {
    spread_colour(Q, &singles[a], anchor);
    for (int k = 0; k < VECTORS; k++)
      inner_product(Q, anchor, vectors + k * Q, inputs++);
  }
  for (size_t k = 0; k < COUNT_OF(vector_pairs); k++)
    inner_product(Q, vectors + vector_pairs[k][0] * Q, vectors + vector_pairs[k][1] * Q, inputs++);
}

static void decide(void *memory, const FrontierSite *site, LanesRow *restrict outputs) {
  State *state = memory;
  const int Q = state->law.count;
  const LanesRow *restrict singles = state->singles, *restrict vectors = state->vectors;
  LanesRow *logits = state->vectors + VECTORS * Q;
  for (int c = 0; c < Q; c++) {
    LanesRow sum = {0};
    for (int k = 0; k < SINGLES; k++) {
      EACH_LANE (l) {
        const float output = outputs[k].lane[l];
        sum.lane[l] += singles[k].lane[l] == (float)(c + 1) ? output : 0;
      }
    }
    for (int k = 0; k < VECTORS; k++) {
      EACH_LANE (l)
        sum.lane[l] += outputs[SINGLES + k].lane[l] * vectors[k * Q + c].lane[l];
    }
    EACH_LANE (l)
      logits[c].lane[l] = OUTPUT_GAIN * sum.lane[l];
  }
  SIMD(colour_head_step)(&state->spins, &state->law, site->drawn, site->drawn_count, logits, site->value);
  for (int c = 0; c < Q; c++) {
    EACH_LANE (l)
      logits[c].lane[l] *= OUTPUT_GAIN;
  }
  for (int k = 0; k < SINGLES; k++) {
    LanesRow sum = {0};
    for (int c = 0; c < Q; c++) {
      EACH_LANE (l) {
        const float slope = logits[c].lane[l];
        sum.lane[l] += singles[k].lane[l] == (float)(c + 1) ? slope : 0;
      }
    }
    outputs[k] = sum;
  }
  for (int k = 0; k < VECTORS; k++)
    inner_product(Q, logits, vectors + k * Q, &outputs[SINGLES + k]);
}

static void accumulate(const void *state, const LanesRow *restrict value,
                       const LanesRow *restrict sums, LanesRow *restrict next) {
  const int Q = ((const State *)state)->law.count;
  for (int c = 0; c < Q; c++) {
    EACH_LANE (l)
      next[c].lane[l] = sums[c].lane[l] + (value->lane[l] == (float)(c + 1) ? 1.0F : 0.0F);
  }
  EACH_LANE (l)
    next[Q].lane[l] = sums[Q].lane[l] + value->lane[l];
}

static void finish(const void *state, double *log_q) {
  spin_head_finish(&((const State *)state)->spins, log_q);
}

FrontierHead SIMD(frontier_potts_head)(const LanesModel *model) {
  return (FrontierHead){
      .windows = windows,
      .window_count = COUNT_OF(windows),
      .inputs = INPUTS,
      .near_inputs = EQUALITIES,
      .outputs = COUNT_OF(windows),
      .channels = model->states + 1,
      .state_bytes = sizeof(State) + sizeof(LanesRow) * (VECTORS + 1) * model->states,
      .start = start,
      .read = read_inputs,
      .decide = decide,
      .accumulate = accumulate,
      .finish = finish,
  };
}
