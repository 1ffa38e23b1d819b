#include "sampler/frontier/border.h"

Offset stack_step(const Lattice *lattice, Offset step) {
  return lattice->dimensions == 2 ? (Offset){{step.of[0], 0, step.of[1]}} : step;
}

Stack stack_of(const Model *model) {
  const Lattice *lattice = &model->lattice;
  const int last = lattice->dimensions - 1, columns = lattice->side[0],
            rows = last == 2 ? lattice->side[1] : 1;
  return (Stack){
      .columns = columns,
      .rows = rows,
      .slabs = last > 0 ? lattice->side[last] : 1,
      .column_period = lattice_wraps(lattice, 0) ? columns : 2 * columns,
      .row_period = last < 2 || lattice_wraps(lattice, 1) ? rows : 2 * rows,
      .has_floor = last > 0 && lattice_wraps(lattice, last),
      .depth = last > 0 ? terms_reach(&model->terms, last) : 1,
  };
}

static bool same_range(Range a, Range b) {
  return a.from == b.from && a.to == b.to && a.from_spread == b.from_spread &&
         a.to_spread == b.to_spread;
}

static bool same_band(const Window *a, const Window *b) {
  return a->on_floor == b->on_floor && a->layer == b->layer && same_range(a->rows, b->rows);
}

bool window_same(const Window *a, const Window *b) {
  return same_band(a, b) && same_range(a->columns, b->columns) && a->channel == b->channel;
}

bool border_has_same_windows(const Border *a, const Border *b) {
  bool same = a->window_count == b->window_count && a->stack.depth == b->stack.depth;
  for (int k = 0; same && k < a->window_count; k++)
    same = window_same(&a->windows[k], &b->windows[k]);
  return same;
}

static bool is_fixed(Range range) {
  return range.from_spread == 0 && range.to_spread == 0;
}

bool window_is_one_site(const Window *window) {
  const Range rows = window->rows, columns = window->columns;
  return is_fixed(rows) && is_fixed(columns) && rows.to - rows.from == 1 &&
         columns.to - columns.from == 1;
}

bool window_is_near(const Window *window) {
  enum { NEAR = 4 };
  const Range rows = window->rows, columns = window->columns;
  return is_fixed(rows) && is_fixed(columns) && MIN(rows.from, columns.from) >= -NEAR &&
         MAX(rows.to, columns.to) <= NEAR;
}

static Range spread_out(Range range, int distance) {
  return (Range)RANGE(range.from + (int)(range.from_spread * (float)distance),
                      range.to + (int)(range.to_spread * (float)distance));
}

Range range_within(Range range, int period, int distance) {
  const int low = -(period / 2), high = period + low;
  range = spread_out(range, distance);
  return (Range)RANGE(MIN(MAX(range.from, low), high), MIN(MAX(range.to, low), high));
}

static int find_strip(Border *border, const Window *window) {
  int k = 0;
  while (k < border->strip_count && !same_band(&border->strips[k].band, window))
    k++;
  if (k == border->strip_count)
    border->strips[border->strip_count++] =
        (Strip){*window, .is_line = !window->on_floor && same_range(window->rows, (Range)OWN_ROW)};
  return k;
}

void border_add_strips(Border *border) {
  const Stack *stack = &border->stack;
  find_strip(border, &(Window)RIGHT(0, 1));
  for (int k = 0; k < border->window_count; k++) {
    const Window *window = &border->windows[k];
    Strip *strip = &border->strips[border->strip_of[k] = find_strip(border, window)];
    const Range widest = range_within(window->columns, stack->column_period, stack->slabs);
    if (!strip->is_line)
      strip->reach = MAX(strip->reach, MAX(-widest.from, widest.to));
  }
  for (Strip *strip = border->strips; strip < border->strips + border->strip_count; strip++) {
    const int layer = strip->band.layer;
    strip->start = border->strip_sums + strip->reach;
    border->strip_sums +=
        1 + stack->columns + (strip->is_line ? stack->column_period : 2 * strip->reach);
    if (!strip->band.on_floor)
      border->frontier_tables = MAX(border->frontier_tables, MIN(layer + 1, stack->depth) + 1);
    else if (stack->has_floor)
      border->floor_tables = MAX(border->floor_tables, layer + 1);
  }
}

/* A window that the lattice cuts short keeps its scale, so that a site's weight carries over to
 * another size. */
static int length_of(Range range, int side, int distance) {
  const Range spread = spread_out(range, distance);
  return range.to == WHOLE_AXIS ? side : MAX(spread.to - spread.from, 1);
}

/* A line runs through the slab below and then, a period later, through the site's own. */
void border_find_spans(const Border *border, int distance, Span *spans) {
  const Stack *stack = &border->stack;
  const int period = stack->column_period;
  for (int k = 0; k < border->window_count; k++) {
    const Window *window = &border->windows[k];
    const Strip *strip = &border->strips[border->strip_of[k]];
    Range range = range_within(window->columns, period, distance);
    int origin = strip->start;
    if (strip->is_line && window->columns.to == WHOLE_AXIS)
      range = (Range)RANGE(0, period);
    else if (strip->is_line && window->columns.from < 0)
      origin += period;
    const float sites = (float)length_of(window->columns, stack->columns, distance) *
                        (float)length_of(window->rows, stack->rows, distance);
    spans[k] = (Span){border->channels * (origin + range.to) + window->channel,
                      border->channels * (origin + range.from) + window->channel, 1 / sites,
                      window->channel};
  }
}
