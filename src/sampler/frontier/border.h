/* What frontier's net sees of the sites drawn so far.
 *
 * The lattice is a stack of slabs along its last axis: rows in two dimensions, planes in three, and
 * one row in one. The next site depends only on the border of the undrawn region. That is the
 * frontier, which is the last site drawn in each column through the stack, and the floor, which is
 * the first slab and lies beyond the last. Terms that reach r slabs make both r layers deep.
 * Slanted terms also reach one layer further, but only in the columns that this slab has passed.
 *
 * The net sees the border through windows, which are means over boxes in one layer. */
#ifndef LANES_SAMPLER_FRONTIER_BORDER_H
#define LANES_SAMPLER_FRONTIER_BORDER_H

#include "model/model.h"

enum { MAX_WINDOWS = 256, WHOLE_AXIS = 1 << 20 };

/* Steps from the site's own column, from `from` up to `to`. With the floor D slabs away, each end
 * moves by another D times its spread. Sites over half way round belong to the other side. */
typedef struct {
  int from, to;
  float from_spread, to_spread;
} Range;

/* On the frontier, the site's own row has a step: it is a slab higher before the site than from
 * there on. So a window lies on one side of the step, or on the whole row, or leaves that row out.
 */
typedef struct {
  bool on_floor;
  int layer; /* 0 faces the undrawn region */
  Range rows, columns;
  int channel; /* what is summed; the head gives it its meaning */
} Window;

#define RANGE(from, to)                                                                            \
  { from, to, 0, 0 }
#define WHOLE_RANGE RANGE(-WHOLE_AXIS, WHOLE_AXIS)
#define OWN_ROW RANGE(0, 1)
#define FRONTIER_BOX(...)                                                                          \
  { false, 0, __VA_ARGS__, 0 }
#define FLOOR_BOX(...)                                                                             \
  { true, 0, __VA_ARGS__, 0 }
/* Along the own row. To the left, 0 is the site last drawn; to the right, the own column. */
#define LEFT(near, far) FRONTIER_BOX(OWN_ROW, RANGE(-(far), -(near)))
#define RIGHT(near, far) FRONTIER_BOX(OWN_ROW, RANGE(near, far))
#define FLOOR_LEFT(near, far, near_spread, far_spread)                                             \
  FLOOR_BOX(OWN_ROW, {-(far), -(near), -(far_spread), -(near_spread)})
#define FLOOR_RIGHT(near, far, near_spread, far_spread)                                            \
  FLOOR_BOX(OWN_ROW, {near, far, near_spread, far_spread})
#define AROUND(radius, spread)                                                                     \
  { -(radius), (radius) + 1, -(spread), spread }

/* The prefix sums along x over the rows of a layer that some windows share. It is built anew for
 * each row of the lattice. */
typedef struct {
  Window band;  /* its columns and channel mean nothing */
  bool is_line; /* it is the own row of the frontier */
  int reach;    /* of its windows, beyond either end of a row; 0 for a line */
  int start;    /* the place of column 0 among all strips' sums */
} Strip;

/* A window as rows of the strips, counted from the site's own column: (high - low) * scale. */
typedef struct {
  int high, low;
  float scale;
  int channel;
} Span;

/* An open axis has twice its side as its period, and the second half is empty. */
typedef struct {
  int columns, rows, slabs;
  int column_period, row_period;
  bool has_floor;
  int depth;
} Stack;

typedef struct {
  Stack stack;
  int channels; /* each prefix sum takes one row for each */
  int window_count, strip_count;
  Window windows[MAX_WINDOWS];
  int strip_of[MAX_WINDOWS];
  Strip strips[MAX_WINDOWS + 1]; /* the first is the line that is being drawn */
  int strip_sums;                /* of all strips together */
  int frontier_tables, floor_tables;
} Border;

Stack stack_of(const Model *model);
/* A step on the lattice as (columns, rows, slabs). */
Offset stack_step(const Lattice *lattice, Offset step);

/* Completes a border whose stack, channels and windows are set. */
void border_add_strips(Border *border);
bool border_has_same_windows(const Border *a, const Border *b);

bool window_same(const Window *a, const Window *b);
bool window_is_one_site(const Window *window);
/* Whether even the smallest lattice of growth fills it. */
bool window_is_near(const Window *window);

/* With the floor `distance` slabs away, and cut to the period. */
Range range_within(Range range, int period, int distance);
void border_find_spans(const Border *border, int distance, Span *spans);

#endif
