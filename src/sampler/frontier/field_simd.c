/* Frontier's head for a field; field_grid.h has its densities.
 *
 * The nodes' weights become whole counts. A draw picks a node by its count, and adds three uniform
 * numbers to it. So q, which is built from the same counts, is the density of what is really drawn.
 */
#include "kernel/elementary.h"
#include "kernel/log_product.h"
#include "kernel/random.h"
#include "kernel/vector.h"
#include "sampler/frontier/scalar.h"
#include <string.h>

/* The counts add up to just under 2^31; random bits beyond them are drawn again. */
static const float ALL_COUNTS = 0x1p31F - 0x1p17F;
enum { TAIL_COUNTS = 2, MOST_ATTEMPTS = 16, BLOCKS_AN_ATTEMPT = 1 << 24 };

/* A node's logits become weights, and then counts. */
typedef union {
  LanesRow real;
  int32_t whole[LANES_TILE];
} Counts;

typedef struct {
  RandomBlock random;
  LogProduct q;
  LanesRow sign;
  _Alignas(64) int32_t total[LANES_TILE]; /* of the nodes' counts */
  const Frontier *frontier;
  const FieldGrid *grid;
  const FieldNode *nodes; /* for this site */
  const LanesStream *stream;
  uint32_t sites;
  bool symmetric;
  LanesRow means[FIELD_MAX_SHAPES]; /* of the shapes, over the nodes */
  Counts counts[];                  /* of each node */
} State;

static void start(void *memory, const Frontier *frontier, const LanesStream *stream) {
  State *state = memory;
  *state = (State){.frontier = frontier,
                   .grid = frontier->grid,
                   .stream = stream,
                   .symmetric = frontier->sampler.symmetric_by_construction};
  log_product_start(&state->q);
  EACH_LANE (l)
    state->sign.lane[l] = state->symmetric ? 0 : 1; /* 0 makes the first site's density even */
}

static LanesRow sum_of_drawn(const FrontierSite *site, float origin) {
  LanesRow sum = {0};
  for (int k = 0; k < site->drawn_count; k++) {
    EACH_LANE (l)
      sum.lane[l] += site->drawn[k]->lane[l] - origin;
  }
  return sum;
}

static void read_inputs(void *memory, const FrontierSite *site, LanesRow *restrict inputs) {
  State *state = memory;
  if (state->symmetric) {
    const LanesRow sum = sum_of_drawn(site, 0);
    EACH_LANE (l)
      state->sign.lane[l] = (float)((sum.lane[l] > 0) - (sum.lane[l] < 0));
  }
  SIMD(scalar_read)(state->frontier, site, &state->sign, inputs);
}

/* A soft well's outputs follow those of the control variate. */
ALWAYS_INLINE int output_of(int shape) {
  return shape < FIELD_SHAPES ? shape : shape + FIELD_SHAPES;
}

static void sign_odd_outputs(const State *state, LanesRow *outputs) {
  for (int k = 0; k < FIELD_SHAPES; k += 2) {
    EACH_LANE (l)
      outputs[k].lane[l] *= state->sign.lane[l];
  }
}

/* 2^x for x <= 0, to 1e-4. Any positive weights make a valid density, so that is enough. */
ALWAYS_INLINE Vector rough_power_of_two(Vector x) {
  const float shifter = 0x1.8p23F;
  x = larger(x, everywhere(-60));
  const Vector whole = x + shifter, f = x - (whole - shifter);
  const Vector fraction = 1 + f * (0.6932829F + f * (0.2422110F + f * 0.0550089F));
  return (Vector)((Words)fraction + ((Words)whole << 23));
}

/* These passes take two vectors at a time, from vector `first` on, which share the nodes' loads. */
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares its argument
#define BOTH(j) UNROLL for (int j = 0; j < 2; j++)

/* Also gives the largest. */
ALWAYS_INLINE void set_logits(State *restrict state, int shapes, int first, const LanesRow *field,
                              const LanesRow *outputs, LanesRow *tops) {
  const FieldNode *nodes = state->nodes;
  Vector top[2], factors[2][1 + FIELD_MAX_SHAPES];
  BOTH (j) {
    top[j] = everywhere(-INFINITY);
    factors[j][0] = VECTORS_OF(field)[first + j] * (float)M_LOG2E;
    UNROLL for (int k = 0; k < shapes; k++) {
      factors[j][1 + k] = VECTORS_OF(outputs + output_of(k))[first + j] * (float)M_LOG2E;
      VECTORS_OF(&state->q.poison)[first + j] += 0 * factors[j][1 + k];
    }
  }
  for (int b = 0, count = state->grid->count; b < count; b++) {
    const FieldNode node = nodes[b];
    BOTH (j) {
      Vector logit = node.base + node.coupling * factors[j][0];
      UNROLL for (int k = 0; k < shapes; k++) {
        logit += node.shapes[k] * factors[j][1 + k];
      }
      top[j] = larger(top[j], VECTORS_OF(state->counts + b)[first + j] = logit);
    }
  }
  BOTH (j) {
    VECTORS_OF(tops)[first + j] = top[j];
  }
}

/* Also gives the factors that make counts of them. */
static void set_weights(State *restrict state, const LanesRow *tops, LanesRow *restrict scales) {
  Vector sums[ROW_VECTORS] = {0};
  for (int b = 0, count = state->grid->count; b < count; b++) {
    Vector *weights = VECTORS_OF(state->counts + b);
    EACH_VECTOR (v)
      sums[v] += weights[v] = rough_power_of_two(weights[v] - VECTORS_OF(tops)[v]);
  }
  EACH_VECTOR (v)
    VECTORS_OF(scales)[v] = ALL_COUNTS / sums[v];
}

ALWAYS_INLINE void set_counts(State *restrict state, int shapes, int first,
                              const LanesRow *scales) {
  const FieldNode *nodes = state->nodes;
  Vector sums[2][FIELD_MAX_SHAPES] = {0};
  Integers total[2] = {0};
  for (int b = 0, count = state->grid->count; b < count; b++) {
    const FieldNode node = nodes[b];
    BOTH (j) {
      const Integers whole =
          truncated(VECTORS_OF(state->counts + b)[first + j] * VECTORS_OF(scales)[first + j]);
      ((Integers *)state->counts[b].whole)[first + j] = whole;
      total[j] += whole;
      UNROLL for (int k = 0; k < shapes; k++) {
        sums[j][k] += floats_of(whole) * node.shapes[k];
      }
    }
  }
  BOTH (j) {
    ((Integers *)state->total)[first + j] = total[j];
    UNROLL for (int k = 0; k < shapes; k++) {
      VECTORS_OF(state->means + k)[first + j] = sums[j][k] / floats_of(total[j]);
    }
  }
}

ALWAYS_INLINE void count_nodes(State *state, int shapes, const LanesRow *field,
                               const LanesRow *outputs) {
  LanesRow tops, scales;
  for (int v = 0; v < ROW_VECTORS; v += 2)
    set_logits(state, shapes, v, field, outputs, &tops);
  set_weights(state, &tops, &scales);
  for (int v = 0; v < ROW_VECTORS; v += 2)
    set_counts(state, shapes, v, &scales);
}

/* Makes each lane's bits uniform below its counts, the tail's included. */
static void redraw_excess(const State *state, int32_t *bits) {
  for (uint32_t attempt = 1; attempt < MOST_ATTEMPTS; attempt++) {
    int excess = 0;
    for (int l = 0; l < LANES_TILE; l++)
      excess |= bits[l] >= state->total[l] + TAIL_COUNTS;
    if (!excess)
      return;
    RandomBlock again;
    SIMD(random_block)(state->stream, attempt * BLOCKS_AN_ATTEMPT + state->sites, &again);
    EACH_LANE (l)
      bits[l] =
          bits[l] >= state->total[l] + TAIL_COUNTS ? (int32_t)(again.word[0][l] >> 1) : bits[l];
  }
}

static void draw(State *state, LanesRow *restrict value) {
  const FieldGrid *grid = state->grid;
  if (state->sites % 2 == 0)
    SIMD(random_block)(state->stream, state->sites / 2, &state->random);
  const uint32_t *choices = state->random.word[state->sites % 2],
                 *offsets = state->random.word[2 + state->sites % 2];
  _Alignas(64) int32_t bits[LANES_TILE];
  EACH_LANE (l)
    bits[l] = (int32_t)(choices[l] >> 1);
  redraw_excess(state, bits);
  Integers left[ROW_VECTORS], passed[ROW_VECTORS] = {0};
  memcpy(left, bits, sizeof left);
  for (int b = 0; b < grid->count - 1; b++) {
    EACH_VECTOR (v) {
      left[v] -= ((Integers *)state->counts[b].whole)[v];
      passed[v] -= left[v] >= 0;
    }
  }
  const int half = grid->count / 2;
  LanesRow origin; /* steps count from the innermost node on the same side, to keep their digits */
  EACH_VECTOR (v) {
    const Vector beyond = floats_of(passed[v] - half);
    VECTORS_OF(value)[v] = either(beyond >= 0, beyond, beyond + 1);
    VECTORS_OF(&origin)[v] =
        either(beyond >= 0, everywhere(grid->innermost), everywhere(-grid->innermost));
  }
  int in_tail = 0;
  for (int l = 0; l < LANES_TILE; l++) {
    const int32_t sum =
        (int32_t)((offsets[l] >> 21) + (offsets[l] >> 10 & 2047) + 2 * (offsets[l] & 1023));
    value->lane[l] =
        origin.lane[l] + (value->lane[l] + (float)(sum - 3070) * 0x1p-11F) / grid->steps_in_one;
    in_tail |= bits[l] >= state->total[l];
  }
  for (int l = 0; in_tail && l < LANES_TILE; l++)
    if (bits[l] >= state->total[l])
      value->lane[l] = grid->tail_scale * (float)log(1 / random_uniform(offsets[l]) - 1);
}

ALWAYS_INLINE float spline_at(float distance) {
  const float size = fabsf(distance), outer = size < 1.5F ? 1.5F - size : 0,
              inner = size < 0.5F ? 0.5F - size : 0;
  return 0.5F * outer * outer - 1.5F * inner * inner;
}

/* The three nodes whose splines can reach a value. */
typedef struct {
  _Alignas(64) int32_t middle[LANES_TILE];
  LanesRow splines[3];
} Reach;

static void find_reach(const FieldGrid *grid, const LanesRow *value, Reach *restrict reach) {
  const int half = grid->count / 2;
  const float innermost = grid->innermost, gap = grid->gap, last = (float)(half - 2),
              steps_in_one = grid->steps_in_one;
  EACH_LANE (l) {
    const float at = (fabsf(value->lane[l]) - innermost) * steps_in_one, out = at + 0.5F;
    const int steps = (int)(out > 0 ? out < last ? out : last : 0);
    const float position = (float)steps;
    const float inwards = spline_at(at - (steps ? position - 1 : -gap)),
                outwards = spline_at(at - (position + 1));
    const bool negative = value->lane[l] < 0;
    reach->middle[l] = negative ? half - 1 - steps : half + steps;
    reach->splines[0].lane[l] = negative ? outwards : inwards;
    reach->splines[1].lane[l] = spline_at(at - position);
    reach->splines[2].lane[l] = negative ? inwards : outwards;
  }
}

/* Multiplies q by the density at `value`, and replaces each output by d log q / d output. */
ALWAYS_INLINE void score(State *state, int shapes, const LanesRow *value,
                         LanesRow *restrict outputs) {
  typedef float Shapes __attribute__((vector_size(4 * FIELD_SHAPES), aligned(4), may_alias));
  const FieldGrid *grid = state->grid;
  Reach reach;
  find_reach(grid, value, &reach);
  LanesRow near, density; /* in counts a step */
  for (int l = 0; l < LANES_TILE; l++) {
    Shapes sums[FIELD_MAX_SHAPES / FIELD_SHAPES] = {0};
    float total = 0;
    UNROLL for (int i = 0; i < 3; i++) {
      const int b = reach.middle[l] + i - 1;
      const float share = reach.splines[i].lane[l] * (float)state->counts[b].whole[l];
      total += share;
      UNROLL for (int set = 0; set < shapes / FIELD_SHAPES; set++) {
        sums[set] += share * ((const Shapes *)state->nodes[b].shapes)[set];
      }
    }
    near.lane[l] = total;
    UNROLL for (int k = 0; k < shapes; k++) {
      outputs[output_of(k)].lane[l] = sums[k / FIELD_SHAPES][k % FIELD_SHAPES];
    }
  }
  const float tail_rate = 1 / grid->tail_scale,
              tail_height = TAIL_COUNTS * tail_rate / grid->steps_in_one;
  EACH_LANE (l) {
    const float fall = exp_of_minus(fabsf(value->lane[l]) * tail_rate);
    density.lane[l] = near.lane[l] + tail_height * fall / ((1 + fall) * (1 + fall));
    const float inverse = 1 / density.lane[l];
    UNROLL for (int k = 0; k < shapes; k++) {
      float *output = &outputs[output_of(k)].lane[l];
      *output = (*output - near.lane[l] * state->means[k].lane[l]) * inverse;
    }
  }
  EACH_LANE (l)
    state->q.mantissa[l] *= grid->steps_in_one / (double)(state->total[l] + TAIL_COUNTS);
  log_product_multiply(&state->q, &density);
}

ALWAYS_INLINE void decide_with(State *state, int shapes, const FrontierSite *site,
                               LanesRow *outputs) {
  const LanesRow field = sum_of_drawn(site, state->grid->centre);
  state->nodes = state->grid->nodes[frontier_neighbours(state->frontier, site)];
  sign_odd_outputs(state, outputs);
  count_nodes(state, shapes, &field, outputs);
  if (state->stream)
    draw(state, site->value);
  score(state, shapes, site->value, outputs);
  sign_odd_outputs(state, outputs);
  state->sites++;
}

/* Each number of shapes gets its own unrolled loops. */
static void decide(void *memory, const FrontierSite *site, LanesRow *outputs) {
  State *state = memory;
  if (state->grid->shape_count == FIELD_SHAPES)
    decide_with(state, FIELD_SHAPES, site, outputs);
  else
    decide_with(state, FIELD_MAX_SHAPES, site, outputs);
}

static void finish(const void *state, double *log_q) {
  for (int l = 0; l < LANES_TILE; l++)
    log_q[l] = log_product_of(&((const State *)state)->q, l);
}

FrontierHead SIMD(frontier_field_head)(const FieldGrid *grid, const Border *border) {
  FrontierHead head =
      SIMD(scalar_head)(border, FIELD_SHAPES, sizeof(State) + grid->count * sizeof(LanesRow));
  head.more_outputs = grid->shape_count - FIELD_SHAPES;
  head.start = start;
  head.read = read_inputs;
  head.decide = decide;

  head.finish = finish;
  return head;
}
