#include "sampler/frontier/strips.h"

#include "kernel/vector.h"

#include <string.h>

static const LanesRow ZERO;

static int width_of(const Border *border) {
  return (border->stack.columns + 1) * border->channels;
}

/* The sums over a slab's first `rows` rows; NULL if there are none. */
static LanesRow *table_row(const BorderSums *sums, int z, bool of_floor, int rows) {
  const Border *border = sums->border;
  if (rows == 0)
    return NULL;
  const int table = of_floor ? border->frontier_tables + z : z % border->frontier_tables;
  return sums->tables + table * border_table_rows(border) + (size_t)(rows - 1) * width_of(border);
}

/* result = base + high - low, for `count` rows. NULL stands for zeros. */
static void add_difference(int count, const LanesRow *base, const LanesRow *high,
                           const LanesRow *low, LanesRow *result) {
  const int base_step = base != NULL, low_step = low != NULL;
  base = base ? base : &ZERO;
  low = low ? low : &ZERO;
  for (int i = 0; i < count; i++, base += base_step, low += low_step) {
    EACH_VECTOR (v)
      VECTORS_OF(result + i)[v] =
          VECTORS_OF(base)[v] + (VECTORS_OF(high + i)[v] - VECTORS_OF(low)[v]);
  }
}

/* result = from + factor * level, for `count` sums. */
static void shift_sums(int channels, int count, const LanesRow *from, float factor,
                       const LanesRow *level, LanesRow *result) {
  for (int i = 0; i < count; i++) {
    for (int c = 0; c < channels; c++, from++, result++) {
      EACH_VECTOR (v)
        VECTORS_OF(result)[v] = VECTORS_OF(from)[v] + factor * VECTORS_OF(level + c)[v];
    }
  }
}

static void repeat_sum(int channels, int count, const LanesRow *sum, LanesRow *result) {
  for (int i = 0; i < count * channels; i++)
    result[i] = i < channels ? sum[i] : result[i - channels];
}

/* Prefix sums along x, while rows are added to them. */
typedef struct {
  LanesRow *at;
  bool is_set;
} Band;

static void add_rows(const BorderSums *sums, int z, bool of_floor, int from, int to, Band *band) {
  if (from >= to || z < 0)
    return;
  add_difference(width_of(sums->border), band->is_set ? band->at : NULL,
                 table_row(sums, z, of_floor, to), table_row(sums, z, of_floor, from), band->at);
  band->is_set = true;
}

static void finish_band(const Border *border, const Band *band) {
  if (!band->is_set)
    memset(band->at, 0, width_of(border) * sizeof(LanesRow));
}

static void build_line(const BorderSums *sums, const Strip *strip, int y, int z) {
  const Border *border = sums->border;
  const int channels = border->channels, columns = border->stack.columns,
            period = border->stack.column_period, slab = z - strip->band.layer;
  LanesRow *line = sums->strips + channels * strip->start, *end = line + channels * columns;
  Band before = {line + channels * period, false}, ahead = {line, false};
  if (slab < z) {
    add_rows(sums, slab, false, y, y + 1, &before);
    finish_band(border, &before);
  }
  if (strip->band.layer < border->stack.depth)
    add_rows(sums, slab - 1, false, y, y + 1, &ahead);
  finish_band(border, &ahead);
  repeat_sum(channels, period - columns, end, end + channels);
  if (slab < z)
    shift_sums(channels, columns, before.at + channels, 1, end, before.at + channels);
}

static void build_band(const BorderSums *sums, const Strip *strip, int y, int z) {
  const Border *border = sums->border;
  const Stack *stack = &border->stack;
  const int channels = border->channels, layer = strip->band.layer, reach = strip->reach;
  const Range rows = range_within(strip->band.rows, stack->row_period, stack->slabs - z);
  Band band = {sums->strips + channels * strip->start, false};
  for (int own = y - stack->row_period; own <= y + stack->row_period; own += stack->row_period) {
    const int from = MAX(own + rows.from, 0), to = MIN(own + rows.to, stack->rows);
    if (!strip->band.on_floor) {
      add_rows(sums, z - layer, false, from, MIN(to, y), &band);
      if (layer < stack->depth)
        add_rows(sums, z - layer - 1, false, MAX(from, y + 1), to, &band);
    } else if (stack->has_floor && z > layer) {
      add_rows(sums, layer, true, from, to, &band);
    }
  }
  finish_band(border, &band);
  LanesRow *end = band.at + channels * stack->columns, *first = band.at - channels * reach;
  if (stack->column_period == stack->columns) {
    shift_sums(channels, reach, end - channels * reach, -1, end, first);
    shift_sums(channels, reach, band.at + channels, 1, end, end + channels);
  } else {
    repeat_sum(channels, reach, band.at, first);
    repeat_sum(channels, reach, end, end + channels);
  }
}

void SIMD(strips_build)(const BorderSums *sums, int y, int z, bool anew) {
  const Border *border = sums->border;
  for (const Strip *strip = border->strips; strip < border->strips + border->strip_count; strip++) {
    if (strip->is_line)
      build_line(sums, strip, y, z);
    else if (anew || border->stack.rows > 1 || z == strip->band.layer + 1)
      build_band(sums, strip, y, z);
  }
}

/* Counting from the start of the row keeps the sums small, and so precise. */
void SIMD(strips_close_row)(const BorderSums *sums, int y, int z, bool of_floor) {
  const Border *border = sums->border;
  const LanesRow *row = border_open_row(sums);
  LanesRow *table = table_row(sums, z, of_floor, y + 1);
  shift_sums(border->channels, border->stack.columns + 1, row, -1, row, table);
  if (y > 0)
    add_difference(width_of(border), table_row(sums, z, of_floor, y), table, NULL, table);
}
