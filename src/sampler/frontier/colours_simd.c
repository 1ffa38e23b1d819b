/* Frontier's head for colours. Each window is a vector over the colours. The net sees only
 * their inner products, and gives the coefficients that combine them into logits. So q is symmetric
 * under every permutation of the colours, and the net does not grow with Q.
 *
 * One more channel sums the sites' values, so a window of one site is simply its colour, or 0. The
 * last counts sites of the same colour as those before them, which tells the phases apart. */
#include "sampler/frontier/frontier.h"

#include "base/base.h"
#include "kernel/colour_head.h"
#include "kernel/vector.h"

#include <string.h>

enum { ANCHORS = 3, MOST_SINGLES = 16, MOST_VECTORS = 12 };

/* The windows are single sites, of the frontier and then of the floor, and then vectors. The first
 * few are the anchors, whose products with all others are inputs. The last two are the whole
 * frontier and floor. Each list of pairs names more products. */
typedef struct {
  int frontier_singles, singles, vectors, single_pair_count, vector_pair_count;
  Window windows[MOST_SINGLES + MOST_VECTORS];
  int single_pairs[16][2], vector_pairs[20][2];
} Scheme;

static const Scheme IN_ROWS = {9,
                               12,
                               10,
                               7,
                               17,
                               {LEFT(0, 1),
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
                                FRONTIER_BOX(OWN_ROW, WHOLE_RANGE),
                                FLOOR_BOX(OWN_ROW, WHOLE_RANGE)},
                               {{3, 4}, {4, 5}, {6, 7}, {7, 8}, {3, 6}, {9, 10}, {10, 11}},
                               {{0, 0},
                                {1, 1},
                                {2, 2},
                                {3, 3},
                                {4, 4},
                                {5, 5},
                                {6, 7},
                                {8, 8},
                                {9, 9},
                                {4, 5},
                                {4, 8},
                                {5, 8},
                                {8, 9},
                                {4, 6},
                                {5, 7},
                                {0, 4},
                                {2, 5}}};

#define SITE(dy, dx) RANGE(dy, (dy) + 1), RANGE(dx, (dx) + 1)
static const Scheme IN_PLANES = {13,
                                 16,
                                 12,
                                 12,
                                 16,
                                 {FRONTIER_BOX(SITE(0, 1)),
                                  FRONTIER_BOX(SITE(1, 0)),
                                  FRONTIER_BOX(SITE(-1, 1)),
                                  FRONTIER_BOX(SITE(0, -1)),
                                  FRONTIER_BOX(SITE(-1, 0)),
                                  FRONTIER_BOX(SITE(1, 1)),
                                  FRONTIER_BOX(SITE(1, -1)),
                                  FRONTIER_BOX(SITE(-1, -1)),
                                  FRONTIER_BOX(SITE(0, 2)),
                                  FRONTIER_BOX(SITE(-1, 2)),
                                  FRONTIER_BOX(SITE(2, 0)),
                                  FRONTIER_BOX(SITE(0, -2)),
                                  FRONTIER_BOX(SITE(2, 1)),
                                  FLOOR_BOX(SITE(0, 0)),
                                  FLOOR_BOX(SITE(0, 1)),
                                  FLOOR_BOX(SITE(1, 0)),
                                  FRONTIER_BOX(RANGE(1, 3), AROUND(2, 0)),
                                  FRONTIER_BOX(RANGE(-2, 0), AROUND(2, 0)),
                                  FRONTIER_BOX(AROUND(2, 0), RANGE(2, 5)),
                                  FRONTIER_BOX(AROUND(2, 0), RANGE(-4, -1)),
                                  FRONTIER_BOX(RANGE(1, 5), AROUND(4, 0)),
                                  FRONTIER_BOX(RANGE(-4, 0), AROUND(4, 0)),
                                  RIGHT(2, 5),
                                  FRONTIER_BOX(AROUND(7, 0), AROUND(7, 0)),
                                  FLOOR_BOX(AROUND(1, 0.25F), AROUND(1, 0.25F)),
                                  FLOOR_BOX(AROUND(2, 0.75F), AROUND(2, 0.75F)),
                                  FRONTIER_BOX(WHOLE_RANGE, WHOLE_RANGE),
                                  FLOOR_BOX(WHOLE_RANGE, WHOLE_RANGE)},
                                 {{3, 4},
                                  {3, 6},
                                  {3, 7},
                                  {4, 7},
                                  {5, 8},
                                  {5, 10},
                                  {5, 12},
                                  {6, 10},
                                  {8, 9},
                                  {3, 11},
                                  {13, 14},
                                  {13, 15}},
                                 {{0, 0},
                                  {1, 1},
                                  {0, 1},
                                  {2, 2},
                                  {4, 4},
                                  {5, 5},
                                  {4, 5},
                                  {7, 7},
                                  {8, 8},
                                  {9, 9},
                                  {10, 10},
                                  {11, 11},
                                  {10, 11},
                                  {7, 9},
                                  {0, 7},
                                  {0, 8}}};

ALWAYS_INLINE int whole_frontier(const Scheme *scheme) {
  return scheme->vectors - 2;
}

static const float OUTPUT_GAIN = 0.8F, FURTHER_GAIN = 0.25F;

/* From this many on, looking a colour up lane by lane beats a pass over all colours. */
enum { MANY_COLOURS = 20 };
enum { CACHED_COLOURS = 16 }; /* whose vectors fit the first-level cache */

typedef struct {
  SpinHead spins;
  const Frontier *frontier;
  ColourLaw laws[MAX_NEIGHBOURS + 1]; /* for a site with so many neighbours */
  int colours;
  LanesRow singles[MOST_SINGLES];
  int32_t places[MOST_SINGLES]
                [LANES_TILE];     /* with many colours: each single's colour, or the first */
  LanesRow by_colour[MAX_VALUES]; /* the anchors, then the logits */
  LanesRow vectors[];             /* as [colour][window] */
} State;

_Static_assert(MANY_COLOURS *ANCHORS <= MAX_VALUES, "the anchors fit by_colour");

static void start(void *memory, const Frontier *frontier, const LanesStream *stream) {
  State *state = memory;
  spin_head_start(&state->spins, stream);
  state->frontier = frontier;
  state->colours = frontier->sampler.model.values.count;
  for (int count = 0; count <= MAX_NEIGHBOURS; count++)
    state->laws[count] = colour_law_among(state->colours, frontier->coupling, count);
}

ALWAYS_INLINE void read_singles(const Scheme *scheme, State *state, const FrontierSite *site) {
  const int Q = state->colours;
  for (int k = 0; k < scheme->singles; k++) {
    const Vector *high = VECTORS_OF(site->sums + site->spans[k].high + Q);
    const Vector *low = VECTORS_OF(site->sums + site->spans[k].low + Q);
    EACH_VECTOR (v)
      VECTORS_OF(state->singles + k)[v] = high[v] - low[v];
  }
  for (int k = 0; Q >= MANY_COLOURS && k < scheme->singles; k++) {
    EACH_LANE (l)
      state->places[k][l] = MIN(MAX((int32_t)state->singles[k].lane[l] - 1, 0), Q - 1);
  }
}

/* The means of window k over the channels from `first` up to `end`, which go `step` rows apart. */
ALWAYS_INLINE void read_window(const Scheme *scheme, const FrontierSite *site, int k, int first,
                               int end, int step, LanesRow *means) {
  Span span = site->spans[scheme->singles + k];
  if (k == whole_frontier(scheme)) /* the first slab has no whole frontier yet */
    span.scale = fmaxf(span.scale, 1 / (float)(site->number + 2));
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
  if (state->colours >= MANY_COLOURS) {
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
    Vector sums[MOST_SINGLES];
    UNROLL for (int k = 0; k < count; k++) {
      sums[k] = (Vector){0};
    }
    for (int c = 0; c < state->colours; c++) {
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
ALWAYS_INLINE void read_vectors(const Scheme *scheme, State *state, const FrontierSite *site,
                                LanesRow *products) {
  const int Q = state->colours;
  for (int first = 0; first < Q; first += CACHED_COLOURS) {
    const int end = MIN(first + CACHED_COLOURS, Q);
    LanesRow *vectors = state->vectors + first * scheme->vectors;
    for (int k = 0; k < scheme->vectors; k++)
      read_window(scheme, site, k, first, end, scheme->vectors, vectors + k);
    for (int k = 0; k < scheme->vector_pair_count; k++)
      inner_products(end - first, 1,
                     (Colours){vectors + scheme->vector_pairs[k][0], scheme->vectors},
                     (Colours){vectors + scheme->vector_pairs[k][1], scheme->vectors}, first > 0,
                     products + k);
  }
}

ALWAYS_INLINE void multiply_anchors(const Scheme *scheme, State *state, LanesRow *products) {
  const int Q = state->colours;
  for (int c = 0; Q < MANY_COLOURS && c < Q; c++) {
    UNROLL for (int a = 0; a < ANCHORS; a++) {
      EACH_VECTOR (v)
        VECTORS_OF(state->by_colour + c * ANCHORS + a)[v] =
            if_colour(state->singles + a, v, c, everywhere(1));
    }
  }
  for (int k = 0; k < scheme->vectors; k++, products += ANCHORS) {
    const Colours vector = {state->vectors + k, scheme->vectors};
    if (Q < MANY_COLOURS)
      inner_products(Q, ANCHORS, (Colours){state->by_colour, ANCHORS}, vector, false, products);
    else
      components(state, 0, ANCHORS, vector, products);
  }
}

ALWAYS_INLINE void read_inputs(const Scheme *scheme, State *state, const FrontierSite *site,
                               LanesRow *inputs) {
  const int bonds = state->colours + 1;
  const LanesRow *singles = state->singles;
  read_singles(scheme, state, site);
  for (int a = 0; a < ANCHORS; a++)
    for (int b = a + 1; b < scheme->singles; b++)
      equality(&singles[a], &singles[b], inputs++);
  for (int k = 0; k < scheme->single_pair_count; k++)
    equality(&singles[scheme->single_pairs[k][0]], &singles[scheme->single_pairs[k][1]], inputs++);
  read_vectors(scheme, state, site, inputs + ANCHORS * scheme->vectors);
  multiply_anchors(scheme, state, inputs);
  inputs += ANCHORS * scheme->vectors + scheme->vector_pair_count;
  components(state, ANCHORS, scheme->frontier_singles - ANCHORS,
             (Colours){state->vectors + whole_frontier(scheme), scheme->vectors}, inputs);
  inputs += scheme->frontier_singles - ANCHORS;
  for (int k = 0; k < scheme->vectors; k++)
    read_window(scheme, site, k, bonds, bonds + 1, 1, inputs + k);
}

/* Each single site gives its output to the logit of its colour. */
ALWAYS_INLINE void start_logits(const Scheme *scheme, const State *state, const LanesRow *outputs,
                                LanesRow *restrict logits) {
  const int Q = state->colours;
  if (Q >= MANY_COLOURS) {
    memset(logits, 0, Q * sizeof *logits);
    for (int k = 0; k < scheme->singles; k++) {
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
      UNROLL for (int k = 0; k < scheme->singles; k++) {
        sum += if_colour(state->singles + k, v, c, VECTORS_OF(outputs + k)[v]);
      }
      VECTORS_OF(logits + c)[v] = sum;
    }
  }
}

/* The further windows are no inputs. Each only adds to the logits, times its output. */
static void add_further_windows(const State *state, const FrontierSite *site,
                                const LanesRow *outputs, LanesRow *logits) {
  const FrontierHead *head = &state->frontier->head;
  const Span *spans = site->spans + head->outputs;
  for (int c = 0; c < state->colours; c++) {
    Vector sum[ROW_VECTORS] = {0};
    for (int k = 0; k < head->more_outputs; k++) {
      const Vector *high = VECTORS_OF(site->sums + spans[k].high + c),
                   *low = VECTORS_OF(site->sums + spans[k].low + c);
      EACH_VECTOR (v)
        sum[v] += (high[v] - low[v]) * spans[k].scale * VECTORS_OF(outputs + k)[v];
    }
    EACH_VECTOR (v)
      VECTORS_OF(logits + c)[v] += FURTHER_GAIN * sum[v];
  }
}

static void differentiate_further_windows(const State *state, const FrontierSite *site,
                                          const LanesRow *logits, LanesRow *outputs) {
  const FrontierHead *head = &state->frontier->head;
  for (int k = 0; k < head->more_outputs; k++) {
    const Span span = site->spans[head->outputs + k];
    Vector sum[ROW_VECTORS] = {0};
    for (int c = 0; c < state->colours; c++) {
      EACH_VECTOR (v)
        sum[v] +=
            (VECTORS_OF(site->sums + span.high + c)[v] - VECTORS_OF(site->sums + span.low + c)[v]) *
            VECTORS_OF(logits + c)[v];
    }
    EACH_VECTOR (v)
      VECTORS_OF(outputs + k)[v] = FURTHER_GAIN * span.scale * sum[v];
  }
}

ALWAYS_INLINE void decide(const Scheme *scheme, State *state, const FrontierSite *site,
                          LanesRow *outputs) {
  const int Q = state->colours;
  LanesRow *logits = state->by_colour;
  LanesRow *further = outputs + 2 * (scheme->singles + scheme->vectors);
  const bool has_further = state->frontier->head.more_outputs > 0;
  start_logits(scheme, state, outputs, logits);
  if (has_further)
    add_further_windows(state, site, further, logits);
  for (int c = 0; c < Q; c++) {
    EACH_VECTOR (v) {
      Vector far = {0};
      UNROLL for (int k = 0; k < scheme->vectors; k++) {
        far += VECTORS_OF(outputs + scheme->singles + k)[v] *
               VECTORS_OF(state->vectors + c * scheme->vectors + k)[v];
      }
      VECTORS_OF(logits + c)[v] = OUTPUT_GAIN * (VECTORS_OF(logits + c)[v] + far);
    }
  }
  SIMD(colour_head_step)(&state->spins, &state->laws[frontier_neighbours(state->frontier, site)],
                         site->drawn, site->drawn_count, logits, site->value);
  for (int c = 0; c < Q; c++) {
    EACH_VECTOR (v)
      VECTORS_OF(logits + c)[v] *= OUTPUT_GAIN;
  }
  if (has_further)
    differentiate_further_windows(state, site, logits, further);
  components(state, 0, scheme->singles, (Colours){logits, 1}, outputs);
  for (int k = 0; k < scheme->vectors; k += 2)
    inner_products(Q, 2, (Colours){state->vectors + k, scheme->vectors}, (Colours){logits, 1},
                   false, &outputs[scheme->singles + k]);
}

/* Each scheme gets its own unrolled loops. */
static void read_in_rows(void *state, const FrontierSite *site, LanesRow *inputs) {
  read_inputs(&IN_ROWS, state, site, inputs);
}

static void read_in_planes(void *state, const FrontierSite *site, LanesRow *inputs) {
  read_inputs(&IN_PLANES, state, site, inputs);
}

static void decide_in_rows(void *state, const FrontierSite *site, LanesRow *outputs) {
  decide(&IN_ROWS, state, site, outputs);
}

static void decide_in_planes(void *state, const FrontierSite *site, LanesRow *outputs) {
  decide(&IN_PLANES, state, site, outputs);
}

ALWAYS_INLINE Vector if_same(const LanesRow *site, const LanesRow *other, int v) {
  if (!other)
    return (Vector){0};
  return where(VECTORS_OF(site)[v] == VECTORS_OF(other)[v], everywhere(1));
}

static void accumulate(const Frontier *frontier, const FrontierSite *site, const LanesRow *sums,
                       LanesRow *next) {
  const int Q = frontier->sampler.model.values.count;
  const LanesRow *value = site->value;
  for (int c = 0; c < Q; c++) {
    EACH_VECTOR (v)
      VECTORS_OF(next + c)[v] = VECTORS_OF(sums + c)[v] + if_colour(value, v, c, everywhere(1));
  }
  EACH_VECTOR (v) {
    VECTORS_OF(next + Q)[v] = VECTORS_OF(sums + Q)[v] + VECTORS_OF(value)[v];
    VECTORS_OF(next + Q + 1)[v] = VECTORS_OF(sums + Q + 1)[v] + if_same(value, site->before, v) +
                                  if_same(value, site->behind, v);
  }
}

static void finish(const void *state, double *log_q) {
  spin_head_finish(&((const State *)state)->spins, log_q);
}

FrontierHead SIMD(frontier_colours_head)(const Model *model, Border *border) {
  const bool has_planes = model->lattice.dimensions == 3;
  const Scheme *scheme = has_planes ? &IN_PLANES : &IN_ROWS;
  const int equalities =
      ANCHORS * scheme->singles - ANCHORS * (ANCHORS + 1) / 2 + scheme->single_pair_count;
  border->channels = model->values.count + 2;
  border->window_count = scheme->singles + scheme->vectors;
  memcpy(border->windows, scheme->windows, sizeof scheme->windows);
  FrontierHead head = {
      .inputs = equalities + (ANCHORS + 1) * scheme->vectors + scheme->vector_pair_count +
                scheme->frontier_singles - ANCHORS,
      .outputs = border->window_count,
      .state_bytes = sizeof(State) + sizeof(LanesRow) * scheme->vectors * model->values.count,
      .start = start,
      .read = has_planes ? read_in_planes : read_in_rows,
      .decide = has_planes ? decide_in_planes : decide_in_rows,
      .accumulate = accumulate,
      .finish = finish,
  };
  if (frontier_has_further_windows(model))
    scalar_windows_add_plane(border);
  head.more_outputs = border->window_count - head.outputs;
  for (int k = equalities; k < head.inputs; k++)
    head.is_far[k] = true;
  return head;
}
