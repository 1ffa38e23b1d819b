/* Frontier's head for the Potts model. Each window is a vector over the colours. The net sees only
 * their inner products, and gives the coefficients that combine them into logits. So q is symmetric
 * under every permutation of the colours, and the net does not grow with Q.
 *
 * One more channel sums the sites' values, so a window of one site is simply its colour, or 0. The
 * last counts sites of the same colour as the one before, which tells the phases apart. */
#include "sampler/frontier.h"

#include "base/base.h"
#include "kernel/colour_head.h"
#include "kernel/vector.h"

/* The first few single sites are the anchors, whose products with all other windows are inputs. */
enum { ANCHORS = 3, FRONTIER_SINGLES = 9, SINGLES = 12, VECTORS = 10, WHOLE = VECTORS - 2 };
static const Window windows[SINGLES + VECTORS] = {LEFT(0, 1),
                                                  RIGHT(0, 1),
                                                  RIGHT(1, 2),
                                                  LEFT(1, 2),
                                                  LEFT(2, 3),
                                                  LEFT(3, 4),
                                                  RIGHT(2, 3),
                                                  RIGHT(3, 4),
                                                  RIGHT(4, 5),
                                                  FLOOR_LEFT(0, 1, 0, 0),
                                                  FLOOR_RIGHT(0, 1, 0, 0),
                                                  FLOOR_RIGHT(1, 2, 0, 0),
                                                  LEFT(4, 7),
                                                  LEFT(7, 16),
                                                  RIGHT(5, 8),
                                                  RIGHT(8, 17),
                                                  LEFT(0, 6),
                                                  RIGHT(0, 7),
                                                  FLOOR_LEFT(0, 3, 0, 0.75F),
                                                  FLOOR_RIGHT(0, 4, 0, 0.75F),
                                                  {.side = WINDOW_WHOLE_FRONTIER},
                                                  {.side = WINDOW_WHOLE_FLOOR}};
static const int single_pairs[][2] = {{3, 4}, {4, 5}, {6, 7}, {7, 8}, {3, 6}, {9, 10}, {10, 11}};
static const int vector_pairs[][2] = {{0, 0}, {1, 1}, {2, 2}, {3, 3}, {4, 4}, {5, 5},
                                      {6, 7}, {8, 8}, {9, 9}, {4, 5}, {4, 8}, {5, 8},
                                      {8, 9}, {4, 6}, {5, 7}, {0, 4}, {2, 5}};
enum {
  EQUALITIES = ANCHORS * SINGLES - ANCHORS * (ANCHORS + 1) / 2 + COUNT_OF(single_pairs),
  INPUTS = EQUALITIES + ANCHORS * VECTORS + COUNT_OF(vector_pairs) + FRONTIER_SINGLES - ANCHORS +
           VECTORS,
};

static const float OUTPUT_GAIN = 0.8F;

typedef struct {
  SpinHead spins;
  ColourLaw law;
  LanesRow singles[SINGLES];
  LanesRow vectors[]; /* one row for each colour of each; then of the anchors or the logits */
} State;

static void start(void *memory, const Frontier *frontier, const LanesStream *stream) {
  State *state = memory;
  spin_head_start(&state->spins, stream);
  state->law = colour_law(&frontier->sampler.model, true);
}

/* Also gives each window's share of equal bonds. */
static void read_windows(State *state, const FrontierSite *site, LanesRow *bonds) {
  const int Q = state->law.count;
  for (int k = 0; k < SINGLES; k++) {
    const Vector *high = VECTORS_OF(site->sums + site->spans[k].high + Q);
    const Vector *low = VECTORS_OF(site->sums + site->spans[k].low + Q);
    EACH_VECTOR (v)
      VECTORS_OF(state->singles + k)[v] = high[v] - low[v];
  }
  for (int k = 0; k < VECTORS; k++) {
    Span span = site->spans[SINGLES + k];
    if (k == WHOLE) /* row 0 has no whole frontier yet */
      span.scale = fmaxf(span.scale, 1 / (float)(state->spins.sites + 2));
    const Vector *high = VECTORS_OF(site->sums + span.high),
                 *low = VECTORS_OF(site->sums + span.low);
    Vector *means = VECTORS_OF(state->vectors + k * Q);
    for (int i = 0; i < Q * ROW_VECTORS; i += ROW_VECTORS) {
      EACH_VECTOR (v)
        means[i + v] = (high[i + v] - low[i + v]) * span.scale;
    }
    EACH_VECTOR (v)
      VECTORS_OF(bonds + k)
    [v] = (high[(Q + 1) * ROW_VECTORS + v] - low[(Q + 1) * ROW_VECTORS + v]) * span.scale;
  }
}

/* 1 for equal colours, and 0 if they differ or are not there. */
ALWAYS_INLINE void equality(const LanesRow *a, const LanesRow *b, LanesRow *result) {
  EACH_VECTOR (v) {
    const Vector colour = VECTORS_OF(a)[v];
    VECTORS_OF(result)[v] = where((colour == VECTORS_OF(b)[v]) & (colour > 0), everywhere(1));
  }
}

/* Of `b` with `count` (a constant) consecutive vectors at `a`. */
ALWAYS_INLINE void inner_products(int Q, int count, const LanesRow *a, const LanesRow *b,
                                  LanesRow *results) {
  Vector sums[ANCHORS][ROW_VECTORS];
  UNROLL for (int k = 0; k < count; k++) {
    EACH_VECTOR (v)
      sums[k][v] = VECTORS_OF(a + k * Q)[v] * VECTORS_OF(b)[v];
  }
  for (int c = 1; c < Q; c++) {
    EACH_VECTOR (v) {
      const Vector factor = VECTORS_OF(b + c)[v];
      UNROLL for (int k = 0; k < count; k++) {
        sums[k][v] += VECTORS_OF(a + k * Q + c)[v] * factor;
      }
    }
  }
  UNROLL for (int k = 0; k < count; k++) {
    EACH_VECTOR (v)
      VECTORS_OF(results + k)[v] = sums[k][v];
  }
}

ALWAYS_INLINE Vector if_colour(const LanesRow *sites, int v, int colour, Vector x) {
  return where(VECTORS_OF(sites)[v] == everywhere((float)(colour + 1)), x);
}

/* Of `vector`, at the colours of `count` (a constant) single sites. */
ALWAYS_INLINE void components(int Q, int count, const LanesRow *singles, const LanesRow *vector,
                              LanesRow *results) {
  for (int v = 0; v < ROW_VECTORS; v++) {
    Vector sums[SINGLES];
    UNROLL for (int k = 0; k < count; k++) {
      sums[k] = (Vector){0};
    }
    for (int c = 0; c < Q; c++) {
      UNROLL for (int k = 0; k < count; k++) {
        sums[k] += if_colour(singles + k, v, c, VECTORS_OF(vector + c)[v]);
      }
    }
    UNROLL for (int k = 0; k < count; k++) {
      VECTORS_OF(results + k)[v] = sums[k];
    }
  }
}

static void read_inputs(void *memory, const FrontierSite *site, LanesRow *inputs) {
  State *state = memory;
  const int Q = state->law.count;
  const LanesRow *singles = state->singles;
  LanesRow *vectors = state->vectors, *anchors = vectors + VECTORS * Q;
  read_windows(state, site, inputs + INPUTS - VECTORS);
  for (int a = 0; a < ANCHORS; a++) {
    for (int b = a + 1; b < SINGLES; b++)
      equality(&singles[a], &singles[b], inputs++);
    for (int c = 0; c < Q; c++) {
      EACH_VECTOR (v)
        VECTORS_OF(anchors + a * Q + c)[v] = if_colour(singles + a, v, c, everywhere(1));
    }
  }
  for (size_t k = 0; k < COUNT_OF(single_pairs); k++)
    equality(&singles[single_pairs[k][0]], &singles[single_pairs[k][1]], inputs++);
  for (int k = 0; k < VECTORS; k++, inputs += ANCHORS)
    inner_products(Q, ANCHORS, anchors, vectors + k * Q, inputs);
  for (size_t k = 0; k < COUNT_OF(vector_pairs); k++)
    inner_products(Q, 1, vectors + vector_pairs[k][0] * Q, vectors + vector_pairs[k][1] * Q,
                   inputs++);
  components(Q, FRONTIER_SINGLES - ANCHORS, singles + ANCHORS, vectors + WHOLE * Q, inputs);
}

static void decide(void *memory, const FrontierSite *site, LanesRow *outputs) {
  State *state = memory;
  const int Q = state->law.count;
  const LanesRow *singles = state->singles, *vectors = state->vectors;
  LanesRow *logits = state->vectors + VECTORS * Q;
  for (int c = 0; c < Q; c++) {
    EACH_VECTOR (v) {
      Vector near = {0}, far = {0};
      UNROLL for (int k = 0; k < SINGLES; k++) {
        near += if_colour(singles + k, v, c, VECTORS_OF(outputs + k)[v]);
      }
      UNROLL for (int k = 0; k < VECTORS; k++) {
        far += VECTORS_OF(outputs + SINGLES + k)[v] * VECTORS_OF(vectors + k * Q + c)[v];
      }
      VECTORS_OF(logits + c)[v] = OUTPUT_GAIN * (near + far);
    }
  }
  SIMD(colour_head_step)
  (&state->spins, &state->law, site->drawn, site->drawn_count, logits, site->value);
  for (int c = 0; c < Q; c++) {
    EACH_VECTOR (v)
      VECTORS_OF(logits + c)[v] *= OUTPUT_GAIN;
  }
  components(Q, SINGLES, singles, logits, outputs);
  for (int k = 0; k < VECTORS; k += 2)
    inner_products(Q, 2, vectors + k * Q, logits, &outputs[SINGLES + k]);
}

static void accumulate(const void *state, const LanesRow *value, const LanesRow *sums,
                       LanesRow *next) {
  const int Q = ((const State *)state)->law.count;
  for (int c = 0; c < Q; c++) {
    EACH_VECTOR (v)
      VECTORS_OF(next + c)[v] = VECTORS_OF(sums + c)[v] + if_colour(value, v, c, everywhere(1));
  }
  EACH_VECTOR (v) {
    const Vector values = VECTORS_OF(sums + Q)[v], previous = values - VECTORS_OF(sums - 2)[v];
    VECTORS_OF(next + Q)[v] = values + VECTORS_OF(value)[v];
    VECTORS_OF(next + Q + 1)
    [v] = VECTORS_OF(sums + Q + 1)[v] + where(previous == VECTORS_OF(value)[v], everywhere(1));
  }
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
      .channels = model->states + 2,
      .state_bytes = sizeof(State) + sizeof(LanesRow) * (VECTORS + ANCHORS) * model->states,
      .start = start,
      .read = read_inputs,
      .decide = decide,
      .accumulate = accumulate,
      .finish = finish,
  };
}
