/* Frontier's head for a field; field_grid.h has its densities.
 *
 * The nodes' weights become whole counts. A draw picks a node by its count, and adds three uniform
 * numbers to it. So q, which is built from the same counts, is the density of what is really drawn.
 */
#include "kernel/elementary.h"
#include "kernel/log_product.h"
#include "kernel/random.h"
#include "kernel/vector.h"
#include "sampler/frontier_scalar.h"

/* The counts add up to just under 2^31; random bits beyond them are drawn again. */
static const float ALL_COUNTS = 0x1p31F - 0x1p17F;
enum { TAIL_COUNTS = 2, MOST_ATTEMPTS = 16, BLOCKS_AN_ATTEMPT = 1 << 24 };

typedef struct {
  RandomBlock random;
  LogProduct q;
  LanesRow sign;
  _Alignas(64) int32_t total[LANES_TILE]; /* of the nodes' counts */
  const FieldGrid *grid;
  const LanesStream *stream;
  uint32_t sites;
  bool symmetric;
  LanesRow counts[]; /* of each node */
} State;

static void start(void *memory, const Frontier *frontier, const LanesStream *stream) {
  State *state = memory;
  *state = (State){.grid = frontier->grid,
                   .stream = stream,
                   .symmetric = frontier->sampler.symmetric_by_construction};
  log_product_start(&state->q);
  EACH_LANE (l)
    state->sign.lane[l] = state->symmetric ? 0 : 1; /* 0 makes the first site's density even */
}

static LanesRow sum_of_drawn(const FrontierSite *site) {
  LanesRow sum = {0};
  for (int k = 0; k < site->drawn_count; k++) {
    EACH_LANE (l)
      sum.lane[l] += site->drawn[k]->lane[l];
  }
  return sum;
}

static void read_inputs(void *memory, const FrontierSite *site, LanesRow *restrict inputs) {
  State *state = memory;
  if (state->symmetric && site->drawn_count > 0) {
    const LanesRow sum = sum_of_drawn(site);
    EACH_LANE (l)
      state->sign.lane[l] = (float)((sum.lane[l] > 0) - (sum.lane[l] < 0));
  }
  read_signed_windows(site, state->sign, inputs);
}

static void sign_odd_outputs(const State *state, LanesRow *outputs) {
  for (int k = 0; k < FIELD_SHAPES; k += 2) {
    EACH_LANE (l)
      outputs[k].lane[l] *= state->sign.lane[l];
  }
}

static void count_nodes(State *restrict state, const LanesRow *field, const LanesRow *outputs) {
  const FieldGrid *grid = state->grid;
  LanesRow *counts = state->counts, top, sum = {0};
  EACH_LANE (l)
    top.lane[l] = -INFINITY;
  for (int b = 0; b < grid->count; b++) {
    const FieldNode node = grid->nodes[b];
    EACH_LANE (l) {
      float logit = node.base + node.coupling * field->lane[l];
      UNROLL for (int k = 0; k < FIELD_SHAPES; k++) {
        logit += node.shapes[k] * outputs[k].lane[l];
      }
      counts[b].lane[l] = logit;
      top.lane[l] = logit > top.lane[l] ? logit : top.lane[l];
    }
  }
  for (int b = 0; b < grid->count; b++) {
    EACH_LANE (l)
      sum.lane[l] += counts[b].lane[l] = exp_of_minus(top.lane[l] - counts[b].lane[l]);
  }
  EACH_VECTOR (v) {
    const Vector scale = ALL_COUNTS / VECTORS_OF(&sum)[v];
    Integers total = {0};
    for (int b = 0; b < grid->count; b++) {
      const Vector scaled = VECTORS_OF(counts + b)[v] * scale;
      const Integers count = __builtin_convertvector(where(scaled >= 1, scaled), Integers);
      VECTORS_OF(counts + b)[v] = __builtin_convertvector(count, Vector);
      total += count;
    }
    ((Integers *)state->total)[v] = total;
    VECTORS_OF(&state->q.poison)[v] += 0 * scale;
  }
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
  EACH_VECTOR (v) {
    Integers left = ((Integers *)bits)[v];
    Vector position = {0};
    for (int b = 0; b < grid->count; b++) {
      position = either(left >= 0, everywhere(grid->nodes[b].position), position);
      left -= __builtin_convertvector(VECTORS_OF(state->counts + b)[v], Integers);
    }
    VECTORS_OF(value)[v] = position;
  }
  int in_tail = 0;
  for (int l = 0; l < LANES_TILE; l++) {
    const int32_t sum =
        (int32_t)((offsets[l] >> 21) + (offsets[l] >> 10 & 2047) + 2 * (offsets[l] & 1023));
    value->lane[l] = (value->lane[l] + (float)(sum - 3070) * 0x1p-11F) / grid->steps_in_one;
    in_tail |= bits[l] >= state->total[l];
  }
  for (int l = 0; in_tail && l < LANES_TILE; l++)
    if (bits[l] >= state->total[l])
      value->lane[l] = grid->tail_scale * (float)log(1 / random_uniform(offsets[l]) - 1);
}

ALWAYS_INLINE Vector positive_part(Vector x) {
  return where(x > 0, x);
}

/* Multiplies q by the density at `value`, and replaces each output by d log q / d output. */
static void score(State *state, const LanesRow *value, LanesRow *outputs) {
  const FieldGrid *grid = state->grid;
  LanesRow density; /* in counts a step */
  EACH_LANE (l) {
    const float fall = exp_of_minus(fabsf(value->lane[l]) / grid->tail_scale);
    density.lane[l] =
        TAIL_COUNTS / (grid->tail_scale * grid->steps_in_one) * fall / ((1 + fall) * (1 + fall));
  }
  for (int v = 0; v < ROW_VECTORS; v++) {
    const Vector at = VECTORS_OF(value)[v] * grid->steps_in_one;
    Vector near = {0}, near_shapes[FIELD_SHAPES] = {0}, all_shapes[FIELD_SHAPES] = {0};
    for (int b = 0; b < grid->count; b++) {
      const FieldNode *node = &grid->nodes[b];
      const Vector count = VECTORS_OF(state->counts + b)[v];
      const Vector distance = (Vector)((Integers)(at - node->position) & INT32_MAX);
      const Vector outer = positive_part(1.5F - distance), inner = positive_part(0.5F - distance);
      const Vector share = count * (0.5F * outer * outer - 1.5F * inner * inner);
      near += share;
      UNROLL for (int k = 0; k < FIELD_SHAPES; k++) {
        near_shapes[k] += share * node->shapes[k];
        all_shapes[k] += count * node->shapes[k];
      }
    }
    const Vector whole = VECTORS_OF(&density)[v] += near;
    const Vector mean = near / __builtin_convertvector(((Integers *)state->total)[v], Vector);
    UNROLL for (int k = 0; k < FIELD_SHAPES; k++) {
      VECTORS_OF(outputs + k)[v] = (near_shapes[k] - mean * all_shapes[k]) / whole;
    }
  }
  EACH_LANE (l)
    state->q.mantissa[l] *= grid->steps_in_one / (double)(state->total[l] + TAIL_COUNTS);
  log_product_multiply(&state->q, &density);
}

static void decide(void *memory, const FrontierSite *site, LanesRow *outputs) {
  State *state = memory;
  LanesRow field = sum_of_drawn(site);
  EACH_LANE (l)
    field.lane[l] += (float)(4 - site->drawn_count) * state->grid->centre;
  sign_odd_outputs(state, outputs);
  count_nodes(state, &field, outputs);
  if (state->stream)
    draw(state, site->value);
  score(state, site->value, outputs);
  sign_odd_outputs(state, outputs);
  state->sites++;
}

static void accumulate(const void *state, const LanesRow *value, const LanesRow *sums,
                       LanesRow *next) {
  const FieldGrid *grid = ((const State *)state)->grid;
  const float centre = grid->centre, scale = 1 / grid->unit;
  EACH_LANE (l)
    next->lane[l] = sums->lane[l] + (value->lane[l] - centre) * scale;
}

static void finish(const void *state, double *log_q) {
  for (int l = 0; l < LANES_TILE; l++)
    log_q[l] = log_product_of(&((const State *)state)->q, l);
}

FrontierHead SIMD(frontier_field_head)(const FieldGrid *grid) {
  FrontierHead head = scalar_head(FIELD_SHAPES, sizeof(State) + grid->count * sizeof(LanesRow));
  head.start = start;
  head.read = read_inputs;
  head.decide = decide;
  head.accumulate = accumulate;
  head.finish = finish;
  return head;
}
