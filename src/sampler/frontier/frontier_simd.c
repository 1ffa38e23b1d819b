/* The walk over the lattice, which draws, scores and differentiates for every model. */
#include "sampler/frontier/frontier.h"

#include "base/base.h"

#include <math.h>
#include <string.h>

/* The control variate follows the energy, so its outputs must be large. */
static const float CONTROL_GAIN = 8;

/* The sets that make up a row's weights. */
typedef struct {
  int set[3];
  float share[3];
} Blend;

typedef struct {
  const Frontier *frontier;
  const FrontierTask *task;
  FrontierWork *work;
  Span spans[FRONTIER_MAX_WINDOWS];
  LanesRow control; /* of this row */
} Walk;

static Blend blend_of(int L, int y) {
  if (y == 0)
    return (Blend){{SET_SHARED, SET_ROW_0}, {1, 1}};
  const int distance = L - y;
  int k = 1;
  while (frontier_knot(k) < distance)
    k++;
  const float below = (float)frontier_knot(k - 1);
  const float upper = logf((float)distance / below) / logf((float)frontier_knot(k) / below);
  return (Blend){{SET_SHARED, SET_KNOTS + k - 1, SET_KNOTS + k}, {1, 1 - upper, upper}};
}

/* -1 away from the seam. */
static int seam_set(int L, int x) {
  if (x < SEAM_AFTER)
    return SET_SEAM + x;
  return L - x <= SEAM_BEFORE ? SET_SEAM + SEAM_AFTER + L - x - 1 : -1;
}

/* result = a + factor * b */
ALWAYS_INLINE void add_rows(int count, const LanesRow *a, float factor, const LanesRow *b,
                            LanesRow *result) {
  for (int i = 0; i < count; i++) {
    EACH_LANE (l)
      result[i].lane[l] = a[i].lane[l] + factor * b[i].lane[l];
  }
}

/* Prefix sums are indexed from the site's own column: there the frontier starts, and ends L later.
 * The floor's start half a turn before it. A window that the lattice cuts short keeps its scale, so
 * that a site's weight carries over to another size. */
static Span span_of(const Window *window, int L, int distance, int channels) {
  if (window->side == WINDOW_WHOLE_FRONTIER || window->side == WINDOW_WHOLE_FLOOR) {
    const int start = window->side == WINDOW_WHOLE_FLOOR ? 2 * L + 1 : 0;
    return (Span){channels * (start + L), channels * start, 1 / (float)L};
  }
  const int near = window->near + (int)(window->near_spread * (float)distance);
  const int far = window->far + (int)(window->far_spread * (float)distance);
  const bool leftwards = window->side == WINDOW_LEFT || window->side == WINDOW_FLOOR_LEFT;
  const int origin = window->side == WINDOW_LEFT    ? L
                     : window->side == WINDOW_RIGHT ? 0
                                                    : 2 * L + 1 + L / 2;
  const int half = leftwards ? L / 2 : L - L / 2, a = MIN(near, half), b = MIN(far, half);
  return (Span){channels * (leftwards ? origin - a : origin + b),
                channels * (leftwards ? origin - b : origin + a), 1 / (float)MAX(far - near, 1)};
}

static void start_sums(const Walk *walk, int y) {
  const FrontierHead *head = &walk->frontier->head;
  const int L = lattice_side(&walk->frontier->sampler.model.lattice), channels = head->channels;
  LanesRow *sums = walk->work->sums, *floor = sums + channels * (2 * L + 1);
  if (y == 0)
    memset(sums, 0, sizeof *sums * channels * (4 * L + 2));
  for (int i = 0; y == 1 && i < 2 * L; i++)
    head->accumulate(walk->work->head_state, &walk->task->tile->sites[(i + L - L / 2) % L],
                     floor + channels * i, floor + channels * (i + 1));
  /* Counting from the start of the previous row keeps the sums small, and so precise. */
  for (int i = 1; y > 0 && i <= L; i++)
    add_rows(channels, sums + channels * (L + i), -1, sums + channels * L, sums + channels * i);
}

static void start_row(Walk *walk, int y, const Blend *blend) {
  const Frontier *frontier = walk->frontier;
  const int L = lattice_side(&frontier->sampler.model.lattice), rows = frontier->net.weight_rows;
  start_sums(walk, y);
  for (int k = 0; k < frontier->head.window_count; k++)
    walk->spans[k] = span_of(&frontier->head.windows[k], L, L - y, frontier->head.channels);
  LanesRow *weights = walk->work->row_weights;
  for (int k = 1; k < 3; k++)
    add_rows(rows, k == 1 ? walk->task->weights : weights, blend->share[k],
             walk->task->weights + blend->set[k] * rows, weights);
  walk->control = (LanesRow){0};
}

static void finish_row(const Walk *walk, const Blend *blend) {
  const int rows = walk->frontier->net.weight_rows;
  EACH_LANE (l)
    walk->task->tile->control[l] += CONTROL_GAIN * walk->control.lane[l];
  if (!walk->task->gradient)
    return;
  for (int k = 0; k < 3; k++) {
    LanesRow *set = walk->task->gradient + blend->set[k] * rows;
    add_rows(rows, set, blend->share[k], walk->work->row_gradient, set);
  }
  memset(walk->work->row_gradient, 0, sizeof(LanesRow) * rows);
}

static void set_position_inputs(int L, int x, int y, LanesRow *record) {
  const float after = 1 / (float)(1 + x), before = 1 / (float)(L - x);
  const float along_floor = y == 0 ? (float)x / (float)L : 0;
  EACH_LANE (l) {
    record[1].lane[l] = after;
    record[2].lane[l] = before;
    record[3].lane[l] = along_floor;
  }
}

/* The control variate is differentiated through its own outputs only. */
static void differentiate(const Walk *walk, const LanesRow *weights, int seam) {
  const SharedNet *net = &walk->frontier->net;
  const FrontierTask *task = walk->task;
  FrontierWork *work = walk->work;
  const int count = walk->frontier->head.outputs, rows = net->weight_rows;
  LanesRow *outputs = work->record + net->outputs_at;

  for (int k = 0; k < count; k++) {
    EACH_LANE (l) {
      outputs[count + k].lane[l] = outputs[k].lane[l] * CONTROL_GAIN * task->c->control.lane[l];
      outputs[k].lane[l] *= task->c->log_q.lane[l];
    }
  }
  for (int k = 0; k < walk->frontier->head.more_outputs; k++) {
    EACH_LANE (l)
      outputs[2 * count + k].lane[l] *= task->c->log_q.lane[l];
  }
  LanesRow *gradient = seam < 0 ? work->row_gradient : work->seam_gradient;
  SIMD(shared_net_backward)(net, weights, work->record, work->slopes, gradient);
  if (seam >= 0) {
    add_rows(rows, task->gradient + seam * rows, 1, gradient, task->gradient + seam * rows);
    add_rows(rows, work->row_gradient, 1, gradient, work->row_gradient);
    memset(gradient, 0, sizeof *gradient * rows);
  }
}

static void visit(Walk *walk, int x, int y, const FrontierSite *site) {
  const FrontierHead *head = &walk->frontier->head;
  const SharedNet *net = &walk->frontier->net;
  const FrontierTask *task = walk->task;
  FrontierWork *work = walk->work;
  const int L = lattice_side(&walk->frontier->sampler.model.lattice), seam = seam_set(L, x);
  LanesRow *weights = seam < 0 ? work->row_weights : work->seam_weights;
  if (seam >= 0)
    add_rows(net->weight_rows, work->row_weights, 1, task->weights + seam * net->weight_rows,
             weights);

  set_position_inputs(L, x, y, work->record);
  head->read(work->head_state, site, work->record + FRONTIER_POSITION_INPUTS);
  SIMD(shared_net_forward)(net, weights, work->record, task->gradient ? work->slopes : NULL);
  LanesRow *outputs = work->record + net->outputs_at;
  head->decide(work->head_state, site, outputs);
  /* d log q / d output has mean zero under q, also times anything that earlier sites fix. */
  for (int k = 0; k < head->outputs; k++) {
    EACH_LANE (l)
      walk->control.lane[l] += outputs[k].lane[l] * outputs[head->outputs + k].lane[l];
  }
  if (task->gradient)
    differentiate(walk, weights, seam);
}

static void find_drawn_neighbours(int L, int x, int y, FrontierSite *site) {
  if (y > 0)
    site->drawn[site->drawn_count++] = site->value - L;
  if (x > 0)
    site->drawn[site->drawn_count++] = site->value - 1;
  if (x == L - 1)
    site->drawn[site->drawn_count++] = site->value - x;
  if (y == L - 1)
    site->drawn[site->drawn_count++] = site->value - y * L;
}

void SIMD(frontier_walk)(const Frontier *frontier, const FrontierTask *task, FrontierWork *work) {
  const FrontierHead *head = &frontier->head;
  const int L = lattice_side(&frontier->sampler.model.lattice), channels = head->channels;
  Walk walk = {.frontier = frontier, .task = task, .work = work};
  head->start(work->head_state, frontier, task->stream);
  memset(task->tile->control, 0, sizeof task->tile->control);
  for (int y = 0; y < L; y++) {
    const Blend blend = blend_of(L, y);
    start_row(&walk, y, &blend);
    for (int x = 0; x < L; x++) {
      FrontierSite site = {work->sums + channels * x, walk.spans,
                           .value = &task->tile->sites[y * L + x]};
      find_drawn_neighbours(L, x, y, &site);
      if (!task->held || !task->held[y * L + x])
        visit(&walk, x, y, &site);
      LanesRow *sums = work->sums + channels * (L + x);
      head->accumulate(work->head_state, site.value, sums, sums + channels);
    }
    finish_row(&walk, &blend);
  }
  head->finish(work->head_state, task->tile->log_q);
}
