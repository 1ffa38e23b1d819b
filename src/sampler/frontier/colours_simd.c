/* Frontier's head for colours. Each window is a vector over the colours. The net sees only
 * their inner products, and gives the coefficients that combine them into logits. So q is symmetric
 * under every permutation of the colours, and the net does not grow with Q.
 *
 * One more channel sums the sites' values, so a window of one site is simply its colour, or 0. The
 * last counts sites of the same colour as the one before, which tells the phases apart. */
#include "sampler/frontier/frontier.h"

#include "base/base.h"
#include "kernel/colour_head.h"
#include "kernel/vector.h"

#include <string.h>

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

/* From this many on, looking a colour up lane by lane beats a pass over all colours. */
enum { MANY_COLOURS = 20 };
enum { CACHED_COLOURS = 16 }; /* whose vectors fit the first-level cache */

typedef struct {
  SpinHead spins;
  ColourLaw law;
  LanesRow singles[SINGLES];
  int32_t places[SINGLES][LANES_TILE]; /* with many colours: each single's colour, or the first */
  LanesRow by_colour[MAX_VALUES];      /* the anchors, then the logits */
  LanesRow vectors[];                  /* as [colour][window] */
} State;

_Static_assert(MANY_COLOURS *ANCHORS <= MAX_VALUES, "the anchors fit by_colour");

static void start(void *memory, const Frontier *frontier, const LanesStream *stream) {
  State *state = memory;
  spin_head_start(&state->spins, stream);
  state->law = colour_law_among(frontier->sampler.model.values.count, frontier->coupling,
                                FRONTIER_NEIGHBOURS);
}

static void read_singles(State *state, const FrontierSite *site) {
  const int Q = state->law.count;
  for (int k = 0; k < SINGLES; k++) {
    const Vector *high = VECTORS_OF(site->sums + site->spans[k].high + Q);
    const Vector *low = VECTORS_OF(site->sums + site->spans[k].low + Q);
    EACH_VECTOR (v)
      VECTORS_OF(state->singles + k)[v] = high[v] - low[v];
  }
  for (int k = 0; Q >= MANY_COLOURS && k < SINGLES; k++) {
    EACH_LANE (l)
      state->places[k][l] = MAX((int32_t)state->singles[k].lane[l] - 1, 0);
  }
}

/* The means of window k over the channels from `first` up to `end`, which go `step` rows apart. */
ALWAYS_INLINE void read_window(const State *state, const FrontierSite *site, int k, int first,
                               int end, int step, LanesRow *means) {
  Span span = site->spans[SINGLES + k];
  if (k == WHOLE) /* row 0 has no whole frontier yet */
    span.scale = fmaxf(span.scale, 1 / (float)(state->spins.sites + 2));
  const LanesRow *high = site->sums + span.high, *low = site->sums + span.low;
  for (int c = first; c < end; c++, means += step) {
    EACH_VECTOR (v)
      VECTORS_OF(means)[v] = (VECTORS_OF(high + c)[v] - VECTORS_OF(low + c)[v]) * span.scale;
  }
}

/* 1 for equal colours, and 0 if they differ or are not there. */
ALWAYS_INLINE void equality(const LanesRow *a, const LanesRow *b, LanesRow *result) {
  EACH_VECTOR (v) {
    const Vector colour = VECTORS_OF(a)[v];
    VECTORS_OF(result)[v] = where((colour == VECTORS_OF(b)[v]) & (colour > 0), everywhere(1));
  }
}

/* A vector over the colours, whose rows lie `step` apart. */
typedef struct {
  const LanesRow *at;
  int step;
} Colours;

/* Of `b` with `count` (a constant) vectors that lie side by side at `a`. With `add`, it goes on
 * from the results. */
ALWAYS_INLINE void inner_products(int colours, int count, Colours a, Colours b, bool add,
                                  LanesRow *results) {
  Vector sums[ANCHORS][ROW_VECTORS];
  UNROLL for (int k = 0; k < count; k++) {
    EACH_VECTOR (v)
      sums[k][v] = add ? VECTORS_OF(results + k)[v] : (Vector){0};
  }
  for (int c = 0; c < colours; c++, a.at += a.step, b.at += b.step) {
    EACH_VECTOR (v) {
      const Vector factor = VECTORS_OF(b.at)[v];
      UNROLL for (int k = 0; k < count; k++) {
        sums[k][v] += VECTORS_OF(a.at + k)[v] * factor;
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

/* Of `vector`, at the colours of `count` (a constant) single sites from `first` on. */
ALWAYS_INLINE void components(const State *state, int first, int count, Colours vector,
                              LanesRow *restrict results) {
  const LanesRow *singles = state->singles + first;
  if (state->law.count >= MANY_COLOURS) {
    for (int k = 0; k < count; k++) {
      for (int l = 0; l < LANES_TILE; l++)
        results[k].lane[l] =
            ((const float *)vector.at)[state->places[first + k][l] * vector.step * LANES_TILE + l];
      EACH_VECTOR (v)
        VECTORS_OF(results + k)[v] =
            where(VECTORS_OF(singles + k)[v] > 0, VECTORS_OF(results + k)[v]);
    }
    return;
  }
  for (int v = 0; v < ROW_VECTORS; v++) {
    Vector sums[SINGLES];
    UNROLL for (int k = 0; k < count; k++) {
      sums[k] = (Vector){0};
    }
    for (int c = 0; c < state->law.count; c++) {
      UNROLL for (int k = 0; k < count; k++) {
        sums[k] += if_colour(singles + k, v, c, VECTORS_OF(vector.at + c * vector.step)[v]);
      }
    }
    UNROLL for (int k = 0; k < count; k++) {
      VECTORS_OF(results + k)[v] = sums[k];
    }
  }
}

/* Reads the windows, and gives the products of their pairs. */
static void read_vectors(State *state, const FrontierSite *site, LanesRow *products) {
  const int Q = state->law.count;
  for (int first = 0; first < Q; first += CACHED_COLOURS) {
    const int end = MIN(first + CACHED_COLOURS, Q);
    LanesRow *vectors = state->vectors + first * VECTORS;
    for (int k = 0; k < VECTORS; k++)
      read_window(state, site, k, first, end, VECTORS, vectors + k);
    for (size_t k = 0; k < COUNT_OF(vector_pairs); k++)
      inner_products(end - first, 1, (Colours){vectors + vector_pairs[k][0], VECTORS},
                     (Colours){vectors + vector_pairs[k][1], VECTORS}, first > 0, products + k);
  }
}

static void multiply_anchors(State *state, LanesRow *products) {
  const int Q = state->law.count;
  for (int c = 0; Q < MANY_COLOURS && c < Q; c++) {
    UNROLL for (int a = 0; a < ANCHORS; a++) {
      EACH_VECTOR (v)
        VECTORS_OF(state->by_colour + c * ANCHORS + a)[v] =
            if_colour(state->singles + a, v, c, everywhere(1));
    }
  }
  for (int k = 0; k < VECTORS; k++, products += ANCHORS) {
    const Colours vector = {state->vectors + k, VECTORS};
    if (Q < MANY_COLOURS)
      inner_products(Q, ANCHORS, (Colours){state->by_colour, ANCHORS}, vector, false, products);
    else
      components(state, 0, ANCHORS, vector, products);
  }
}

static void read_inputs(void *memory, const FrontierSite *site, LanesRow *inputs) {
  State *state = memory;
  const int bonds = state->law.count + 1;
  const LanesRow *singles = state->singles;
  read_singles(state, site);
  for (int a = 0; a < ANCHORS; a++)
    for (int b = a + 1; b < SINGLES; b++)
      equality(&singles[a], &singles[b], inputs++);
  for (size_t k = 0; k < COUNT_OF(single_pairs); k++)
    equality(&singles[single_pairs[k][0]], &singles[single_pairs[k][1]], inputs++);
  read_vectors(state, site, inputs + ANCHORS * VECTORS);
  multiply_anchors(state, inputs);
  inputs += ANCHORS * VECTORS + (int)COUNT_OF(vector_pairs);
  components(state, ANCHORS, FRONTIER_SINGLES - ANCHORS, (Colours){state->vectors + WHOLE, VECTORS},
             inputs);
  inputs += FRONTIER_SINGLES - ANCHORS;
  for (int k = 0; k < VECTORS; k++)
    read_window(state, site, k, bonds, bonds + 1, 1, inputs + k);
}

/* Each single site gives its output to the logit of its colour. */
static void start_logits(const State *state, const LanesRow *outputs, LanesRow *restrict logits) {
  const int Q = state->law.count;
  if (Q >= MANY_COLOURS) {
    memset(logits, 0, Q * sizeof *logits);
    for (int k = 0; k < SINGLES; k++) {
      LanesRow given;
      EACH_VECTOR (v)
        VECTORS_OF(&given)[v] =
            where(VECTORS_OF(state->singles + k)[v] > 0, VECTORS_OF(outputs + k)[v]);
      for (int l = 0; l < LANES_TILE; l++)
        logits[state->places[k][l]].lane[l] += given.lane[l];
    }
    return;
  }
  for (int c = 0; c < Q; c++) {
    EACH_VECTOR (v) {
      Vector sum = {0};
      UNROLL for (int k = 0; k < SINGLES; k++) {
        sum += if_colour(state->singles + k, v, c, VECTORS_OF(outputs + k)[v]);
      }
      VECTORS_OF(logits + c)[v] = sum;
    }
  }
}

static void decide(void *memory, const FrontierSite *site, LanesRow *outputs) {
  State *state = memory;
  const int Q = state->law.count;
  LanesRow *logits = state->by_colour;
  start_logits(state, outputs, logits);
  for (int c = 0; c < Q; c++) {
    EACH_VECTOR (v) {
      Vector far = {0};
      UNROLL for (int k = 0; k < VECTORS; k++) {
        far +=
            VECTORS_OF(outputs + SINGLES + k)[v] * VECTORS_OF(state->vectors + c * VECTORS + k)[v];
      }
      VECTORS_OF(logits + c)[v] = OUTPUT_GAIN * (VECTORS_OF(logits + c)[v] + far);
    }
  }
  SIMD(colour_head_step)(&state->spins, &state->law, site->drawn, site->drawn_count, logits,
                         site->value);
  for (int c = 0; c < Q; c++) {
    EACH_VECTOR (v)
      VECTORS_OF(logits + c)[v] *= OUTPUT_GAIN;
  }
  components(state, 0, SINGLES, (Colours){logits, 1}, outputs);
  for (int k = 0; k < VECTORS; k += 2)
    inner_products(Q, 2, (Colours){state->vectors + k, VECTORS}, (Colours){logits, 1}, false,
                   &outputs[SINGLES + k]);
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
    VECTORS_OF(next + Q + 1)[v] =
        VECTORS_OF(sums + Q + 1)[v] + where(previous == VECTORS_OF(value)[v], everywhere(1));
  }
}

static void finish(const void *state, double *log_q) {
  spin_head_finish(&((const State *)state)->spins, log_q);
}

FrontierHead SIMD(frontier_colours_head)(int colours) {
  return (FrontierHead){
      .windows = windows,
      .window_count = COUNT_OF(windows),
      .inputs = INPUTS,
      .near_inputs = EQUALITIES,
      .outputs = COUNT_OF(windows),
      .channels = colours + 2,
      .state_bytes = sizeof(State) + sizeof(LanesRow) * VECTORS * colours,
      .start = start,
      .read = read_inputs,
      .decide = decide,
      .accumulate = accumulate,
      .finish = finish,
  };
}
