/* The frontier sampler: one small net, shared by all sites, draws them in raster order.
 *
 * A site depends only on the border of the undrawn region: the last L sites drawn (the frontier)
 * and row 0 (the floor), which lies beyond the last row. The net sees that border through windows,
 * which are differences of prefix sums. A model brings a head: its windows, how they become inputs,
 * and how the outputs become a site's distribution. */
#ifndef LANES_SAMPLER_FRONTIER_FRONTIER_H
#define LANES_SAMPLER_FRONTIER_FRONTIER_H

#include "sampler/frontier/field_grid.h"
#include "sampler/frontier/shared_net.h"

enum { FRONTIER_MAX_WINDOWS = 96, FRONTIER_POSITION_INPUTS = 4 };

typedef enum {
  WINDOW_LEFT,  /* along the frontier; 0 is the site last drawn */
  WINDOW_RIGHT, /* the other way; 0 is the site above */
  WINDOW_FLOOR_LEFT,
  WINDOW_FLOOR_RIGHT, /* 0 is in the site's own column */
  WINDOW_WHOLE_FRONTIER,
  WINDOW_WHOLE_FLOOR,
} WindowSide;

/* The mean over the sites from `near` up to `far`. With the floor D rows away, each end lies
 * another D times its `spread` out. Sites over half way round belong to the other side. */
typedef struct {
  WindowSide side;
  int near, far;
  float near_spread, far_spread;
} Window;

#define LEFT(near, far)                                                                            \
  { WINDOW_LEFT, near, far, 0, 0 }
#define RIGHT(near, far)                                                                           \
  { WINDOW_RIGHT, near, far, 0, 0 }
#define FLOOR_LEFT(...)                                                                            \
  { WINDOW_FLOOR_LEFT, __VA_ARGS__ }
#define FLOOR_RIGHT(...)                                                                           \
  { WINDOW_FLOOR_RIGHT, __VA_ARGS__ }

/* A window as rows of the prefix sums: (sums[high] - sums[low]) * scale. */
typedef struct {
  int high, low;
  float scale;
} Span;

/* One site, as the walk shows it to the head. */
typedef struct {
  const LanesRow *sums; /* each prefix sum takes one row for each channel */
  const Span *spans;
  const LanesRow *drawn[FRONTIER_NEIGHBOURS]; /* neighbours; the first is above, if that is drawn */
  int drawn_count;
  LanesRow *value;
} FrontierSite;

typedef struct Frontier Frontier;

/* `state` is the head's own, for one walk. */
typedef struct {
  const Window *windows;
  int window_count;
  int inputs;       /* that read() gives */
  int near_inputs;  /* the first ones, which even the smallest lattice fills */
  int outputs;      /* that decide() takes */
  int more_outputs; /* that it also takes; they follow the control variate's, and have none */
  int channels;
  size_t state_bytes;

  /* With no stream, the walk scores the sites given. */
  void (*start)(void *state, const Frontier *frontier, const LanesStream *stream);
  void (*read)(void *state, const FrontierSite *site, LanesRow *inputs);
  /* Draws or scores the site, and replaces each output by d log q / d output. */
  void (*decide)(void *state, const FrontierSite *site, LanesRow *outputs);
  /* next = sums + what the site adds to each channel. Another prefix sum lies before `sums`. */
  void (*accumulate)(const void *state, const LanesRow *value, const LanesRow *sums,
                     LanesRow *next);
  void (*finish)(const void *state, double *log_q);
} FrontierHead;

SIMD_DECLARE(FrontierHead, frontier_signs_head, (void));
SIMD_DECLARE(FrontierHead, frontier_colours_head, (int colours));
SIMD_DECLARE(FrontierHead, frontier_field_head, (const FieldGrid *grid));

/* The weights at a site are a sum of sets, each as large as the net: a shared set, one for each
 * column next to the seam at x = 0, and one for row 0 or a blend of two knots in the distance to
 * the floor. */
enum { SEAM_AFTER = 2, SEAM_BEFORE = 4 };
enum { SET_SHARED, SET_SEAM, SET_ROW_0 = SET_SEAM + SEAM_AFTER + SEAM_BEFORE, SET_KNOTS };

/* 1, 2, 3, 4, 8, 16, ... rows from the floor */
static inline int frontier_knot(int k) {
  return k < 4 ? k + 1 : 1 << (k - 1);
}

struct Frontier {
  Sampler sampler;
  FrontierHead head;
  SharedNet net; /* its outputs are the head's, then as many for the control variate */
  int set_count;
  float coupling;  /* beta x the cost of a bond, for signs and colours */
  FieldGrid *grid; /* for a field */
};

typedef struct {
  void *head_state;
  LanesRow *sums; /* over the previous row and this one, then over the floor twice round */
  LanesRow *record, *slopes;
  LanesRow *row_weights, *seam_weights, *row_gradient, *seam_gradient;
  LanesRow rows[];
} FrontierWork;

/* What one walk over the lattice does; a member that is NULL is not used. */
typedef struct {
  const LanesRow *weights;
  const LanesStream *stream; /* draws the sites that are not `held`; otherwise scores them */
  const bool *held;
  LanesTile *tile;
  const Coefficients *c;
  LanesRow *gradient;
} FrontierTask;

SIMD_DECLARE(void, frontier_walk,
             (const Frontier *frontier, const FrontierTask *task, FrontierWork *work));

extern const SamplerType frontier_type;

#endif
