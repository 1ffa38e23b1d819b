/* The walk over the lattice, which draws, scores and differentiates for every model. */
#include "sampler/frontier/frontier.h"

#include <math.h>
#include <string.h>

/* The control variate follows the energy, so its outputs must be large. */
static const float CONTROL_GAIN = 8;

/* The sets that are added to the shared one for a row. */
typedef struct {
  int count, set[4];
  float share[4];
} Blend;

typedef struct {
  const Frontier *frontier;
  const FrontierTask *task;
  FrontierWork *work;
  Stack stack;
  BorderSums sums;
  int y, z;
  Blend blend;
  LanesRow control; /* of this row */
  Span spans[MAX_WINDOWS];
  const LanesRow *drawn[MAX_EXACT_OTHERS];
} Walk;

/* -1 away from the seam. */
static int seam_set(int first_set, int side, int at) {
  if (at < SEAM_AFTER)
    return first_set + at;
  return side - at <= SEAM_BEFORE ? first_set + SEAM_AFTER + side - at - 1 : -1;
}

static void add_set(Blend *blend, int set, float share) {
  blend->set[blend->count] = set;
  blend->share[blend->count++] = share;
}

/* The two about that distance, by its logarithm. */
static void add_knots(Blend *blend, int first_set, int distance) {
  int k = 1;
  while (frontier_knot(k) < distance)
    k++;
  const float below = (float)frontier_knot(k - 1);
  const float upper = logf((float)distance / below) / logf((float)frontier_knot(k) / below);
  add_set(blend, first_set + k - 1, 1 - upper);
  add_set(blend, first_set + k, upper);
}

static Blend blend_of(const Walk *walk) {
  const Frontier *frontier = walk->frontier;
  const int rows = walk->stack.rows, seam = seam_set(frontier->set_row_seam, rows, walk->y);
  Blend blend = {0};
  if (walk->z < walk->stack.depth)
    add_set(&blend, SET_FIRST_SLABS + walk->z, 1);
  else
    add_knots(&blend, frontier->set_knots, walk->stack.slabs - walk->z);
  if (rows > 1 && walk->z == 0) {
    add_knots(&blend, frontier->set_floor_rows,
              MIN(1 + walk->y, frontier_knot(FLOOR_ROW_KNOTS - 1)));
    if (rows - walk->y <= SEAM_BEFORE)
      add_set(&blend, frontier->set_floor_rows + FLOOR_ROW_KNOTS + rows - walk->y - 1, 1);
  } else if (rows > 1 && seam >= 0) {
    add_set(&blend, seam, 1);
  }
  return blend;
}

/* result = a + factor * b */
ALWAYS_INLINE void add_rows(int count, const LanesRow *a, float factor, const LanesRow *b,
                            LanesRow *result) {
  for (int i = 0; i < count; i++) {
    EACH_LANE (l)
      result[i].lane[l] = a[i].lane[l] + factor * b[i].lane[l];
  }
}

static void start_row(Walk *walk) {
  const int rows = walk->frontier->net.weight_rows;
  const Blend *blend = &walk->blend;
  SIMD(strips_build)(&walk->sums, walk->y, walk->z, walk->z == walk->task->range.first);
  walk->blend = blend_of(walk);
  LanesRow *weights = walk->work->row_weights;
  for (int k = 0; k < blend->count; k++)
    add_rows(rows, k == 0 ? walk->task->weights : weights, blend->share[k],
             walk->task->weights + blend->set[k] * rows, weights);
  walk->control = (LanesRow){0};
}

static void finish_row(const Walk *walk) {
  const int rows = walk->frontier->net.weight_rows;
  const Blend *blend = &walk->blend;
  LanesRow *gradient = walk->task->gradient;
  SIMD(strips_close_row)(&walk->sums, walk->y, walk->z, false);
  EACH_LANE (l)
    walk->task->tile->control[l] += CONTROL_GAIN * walk->control.lane[l];
  if (!gradient)
    return;
  add_rows(rows, gradient, 1, walk->work->row_gradient, gradient);
  for (int k = 0; k < blend->count; k++) {
    LanesRow *set = gradient + blend->set[k] * rows;
    add_rows(rows, set, blend->share[k], walk->work->row_gradient, set);
  }
  memset(walk->work->row_gradient, 0, sizeof(LanesRow) * rows);
}

static void set_place_inputs(int side, int at, bool in_first_slab, LanesRow *inputs) {
  const float after = 1 / (float)(1 + at), before = 1 / (float)(side - at);
  const float along_floor = in_first_slab ? (float)at / (float)side : 0;
  EACH_LANE (l) {
    inputs[0].lane[l] = after;
    inputs[1].lane[l] = before;
    inputs[2].lane[l] = along_floor;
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

static void add_features(const FrontierTask *task, const LanesRow *record) {
  const FeatureRows *rows = task->feature_rows;
  for (int k = 0; k < rows->count; k++) {
    const float *values = record[rows->of[k].row].lane,
                *weights = record[rows->of[k].is_weighted ? rows->weight : 0].lane;
    EACH_LANE (l)
      task->features[k][l] += values[l] * weights[l];
  }
}

static void visit(Walk *walk, int x, const FrontierSite *site) {
  const Frontier *frontier = walk->frontier;
  const FrontierHead *head = &frontier->head;
  const SharedNet *net = &frontier->net;
  const FrontierTask *task = walk->task;
  FrontierWork *work = walk->work;
  const int seam = seam_set(SET_COLUMN_SEAM, walk->stack.columns, x);
  LanesRow *weights = seam < 0 ? work->row_weights : work->seam_weights;
  if (seam >= 0)
    add_rows(net->weight_rows, work->row_weights, 1, task->weights + seam * net->weight_rows,
             weights);

  set_place_inputs(walk->stack.columns, x, walk->z == 0, work->record + 1);
  if (walk->stack.rows > 1)
    set_place_inputs(walk->stack.rows, walk->y, walk->z == 0, work->record + 1 + PLACE_INPUTS);
  head->read(work->head_state, site, work->record + frontier->position_inputs);
  SIMD(shared_net_forward)(net, weights, work->record, task->gradient ? work->slopes : NULL);
  if (task->features)
    add_features(task, work->record);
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

static int row_number(const Walk *walk) {
  return (walk->z * walk->stack.rows + walk->y) * walk->stack.columns;
}

/* The floor lies apart, unless the walk starts there. */
static LanesRow *site_at(const Walk *walk, int number, bool of_floor) {
  const SlabRange *range = &walk->task->range;
  const int area = walk->stack.columns * walk->stack.rows;
  if (range->first > 0 && (of_floor || number < (range->first - walk->stack.depth) * area))
    return (LanesRow *)range->floor + number;
  return walk->task->tile->sites + (number - range->first * area);
}

static int kind_along(const Frontier *frontier, int axis, int at) {
  const int side = frontier->sampler.model.lattice.side[axis], kinds = frontier->kinds.side[axis];
  return MAX(MIN(at, kinds / 2), kinds - (side - at));
}

/* Sites of one kind have their neighbours at the same steps. */
static void find_drawn(Walk *walk, Offset place, int kind, FrontierSite *site) {
  const Lattice *lattice = &walk->frontier->sampler.model.lattice;
  const SiteTerms *terms = &walk->frontier->terms;
  if (kind == site->kind) {
    for (int k = 0; k < site->drawn_count; k++)
      walk->drawn[k]++;
    return;
  }
  site->kind = kind;
  site->drawn_count = 0;
  for (size_t at = terms->starts[kind]; at < terms->starts[kind + 1]; at++) {
    const ClusterView *view = &terms->views[terms->exact[at]];
    for (int i = 0; i < view->other_count; i++)
      walk->drawn[site->drawn_count++] =
          site_at(walk, lattice_site_at(lattice, offset_sum(place, 1, view->others[i])), false);
  }
}

/* With `draws` it visits the sites; either way it sums them into the open row. */
static void pass_row(Walk *walk, bool draws, bool of_floor) {
  const Frontier *frontier = walk->frontier;
  const Lattice *lattice = &frontier->sampler.model.lattice;
  const Order *waves = &frontier->channels.waves;
  const int columns = walk->stack.columns, channels = frontier->border.channels,
            first = row_number(walk);
  const bool is_helix = walk->stack.rows == 1 && walk->stack.column_period == columns;
  LanesRow *row = site_at(walk, first, of_floor), *sums = border_open_row(&walk->sums);
  Offset place = lattice_place(lattice, first);
  const int row_kind = lattice_site_at(
      &frontier->kinds,
      (Offset){{0, kind_along(frontier, 1, place.of[1]), kind_along(frontier, 2, place.of[2])}});
  Phase row_phases[MAX_WAVE_CHANNELS] = {0};
  for (int wave = 0; wave < waves->count; wave++)
    row_phases[wave] = phase_at(
        waves, wave,
        lattice_place(lattice, first + walk->task->phase_slabs * columns * walk->stack.rows));
  FrontierSite site = {.spans = walk->spans, .kind = -1, .drawn = walk->drawn};
  if (is_helix && (of_floor || first > 0))
    site.before = of_floor ? row + columns - 1 : row - 1;
  for (int x = 0; x < columns; x++, sums += channels, site.before = site.value) {
    site.value = row + x;
    site.behind = walk->y > 0 ? site.value - columns : NULL;
    for (int wave = 0; wave < waves->count; wave++)
      site.phases[wave] =
          phase_product(row_phases[wave], frontier->column_phases[x * waves->count + wave]);
    if (draws) {
      place.of[0] = x;
      site.number = first + x;
      site.sums = walk->sums.strips + channels * x;
      site.nearest = walk->z > 0   ? site.value - columns * walk->stack.rows
                     : site.behind ? site.behind
                                   : site.before;
      find_drawn(walk, place, row_kind + kind_along(frontier, 0, x), &site);
      if (!walk->task->held || !walk->task->held[site.number])
        visit(walk, x, &site);
    }
    frontier->head.accumulate(frontier, &site, sums, sums + channels);
  }
}

/* Makes the table of a slab that is drawn already. */
static void sum_slab(Walk *walk, bool of_floor) {
  const size_t bytes = walk->frontier->border.channels * sizeof(LanesRow);
  for (walk->y = 0; walk->y < walk->stack.rows; walk->y++) {
    memset(border_open_row(&walk->sums), 0, bytes);
    pass_row(walk, false, of_floor);
    SIMD(strips_close_row)(&walk->sums, walk->y, walk->z, of_floor);
  }
}

static void pass_slab(Walk *walk) {
  const Border *border = &walk->frontier->border;
  border_find_spans(border, walk->stack.slabs - walk->z, walk->spans);
  for (walk->y = 0; walk->y < walk->stack.rows; walk->y++) {
    start_row(walk);
    pass_row(walk, true, false);
    finish_row(walk);
  }
  if (walk->z < border->floor_tables)
    sum_slab(walk, true);
}

void SIMD(frontier_walk)(const Frontier *frontier, const FrontierTask *task, FrontierWork *work) {
  Walk walk; /* too large to clear for each walk */
  walk.frontier = frontier;
  walk.task = task;
  walk.work = work;
  walk.stack = frontier->border.stack;
  walk.sums = (BorderSums){&frontier->border, work->strips, work->tables};
  frontier->head.start(work->head_state, frontier, task->stream);
  memset(task->tile->control, 0, sizeof task->tile->control);
  const int first = task->range.first;
  for (walk.z = 0; walk.z < MIN(first, frontier->border.floor_tables); walk.z++)
    sum_slab(&walk, true);
  for (walk.z = MAX(first - walk.stack.depth, 0); walk.z < first; walk.z++)
    sum_slab(&walk, false);
  for (; walk.z < task->range.end; walk.z++)
    pass_slab(&walk);
  frontier->head.finish(work->head_state, task->tile->log_q);
}
