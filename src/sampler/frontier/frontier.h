/* The frontier sampler: one small net, shared by all sites, draws them in raster order. It sees the
 * sites drawn so far through the windows of border.h. A kind of site brings a head: its windows,
 * how they become inputs, and how the outputs become a site's distribution. */
#ifndef LANES_SAMPLER_FRONTIER_FRONTIER_H
#define LANES_SAMPLER_FRONTIER_FRONTIER_H

#include "sampler/frontier/field_grid.h"
#include "sampler/frontier/scalar_windows.h"
#include "sampler/frontier/shared_net.h"
#include "sampler/frontier/strips.h"
#include "sampler/site_terms.h"

/* exp(2 pi i k.x) */
typedef struct {
  float cosine, sine;
} Phase;

/* One site, as the walk shows it to the head. */
typedef struct {
  LanesRow *value;
  const LanesRow *before, *behind; /* the sites before it along x and y in its slab, or NULL */
  Phase phases[MAX_WAVE_CHANNELS];
  /* The rest is only for `read` and `decide`. */
  int number;
  const LanesRow *nearest; /* a drawn site next to it; NULL for the first */
  const LanesRow *sums;    /* the strips, from its column on */
  const Span *spans;
  int kind;                     /* its site in Frontier's `terms` */
  const LanesRow *const *drawn; /* the other sites of each cluster that it completes */
  int drawn_count;
} FrontierSite;

typedef struct Frontier Frontier;

/* `state` is the head's own, for one walk. */
typedef struct {
  int inputs;               /* that read() gives */
  bool is_far[MAX_WINDOWS]; /* of each input: small lattices leave it empty */
  int outputs;              /* that decide() takes */
  int more_outputs; /* that it also takes; they follow the control variate's, and have none */
  size_t state_bytes;

  /* With no stream, the walk scores the sites given. */
  void (*start)(void *state, const Frontier *frontier, const LanesStream *stream);
  void (*read)(void *state, const FrontierSite *site, LanesRow *inputs);
  /* Draws or scores the site, and replaces each output by d log q / d output. */
  void (*decide)(void *state, const FrontierSite *site, LanesRow *outputs);
  /* next = sums + what the site adds to each channel. */
  void (*accumulate)(const Frontier *frontier, const FrontierSite *site, const LanesRow *sums,
                     LanesRow *next);
  void (*finish)(const void *state, double *log_q);
} FrontierHead;

/* The first two take the border's windows. The last sets them, and its channels. */
SIMD_DECLARE(FrontierHead, frontier_spins_head, (const Model *model, const Border *border));
SIMD_DECLARE(FrontierHead, frontier_field_head, (const FieldGrid *grid, const Border *border));
SIMD_DECLARE(FrontierHead, frontier_colours_head, (const Model *model, Border *border));

/* With few colours in three dimensions, correlations reach far enough to repay more windows. */
static inline bool frontier_has_further_windows(const Model *model) {
  return model->lattice.dimensions == 3 && model->values.count <= 6;
}

/* The weights at a site are a sum of sets, each as large as the net. One is shared. The columns
 * next to the seam at x = 0 have one each, and so have the rows next to that of a plane. So has
 * each slab of the floor, and the other slabs blend two knots in the distance to the end of the
 * stack. */
enum { SEAM_AFTER = 2, SEAM_BEFORE = 4, SEAM_SETS = SEAM_AFTER + SEAM_BEFORE };
enum { SET_SHARED, SET_COLUMN_SEAM, SET_FIRST_SLABS = SET_COLUMN_SEAM + SEAM_SETS };

enum { FLOOR_ROW_KNOTS = 8 };

/* 1, 2, 3, 4, 8, 16, ... */
static inline int frontier_knot(int k) {
  return k < 4 ? k + 1 : 1 << (k - 1);
}

/* A constant, and three inputs for the place along each axis of a slab. */
enum { PLACE_INPUTS = 3 };

enum { MOST_FEATURE_UNITS = 32 }; /* of a layer */

/* The rows of the net's record whose sums over sites are features; some times row `weight`. */
typedef struct {
  int count, weight;
  struct {
    int row;
    bool is_weighted;
  } of[MAX_WINDOWS + 1 + 2 * MOST_FEATURE_UNITS];
} FeatureRows;

struct Frontier {
  Sampler sampler;
  FrontierHead head;
  SharedNet net; /* its outputs are the head's, then as many for the control variate */
  int position_inputs;
  int set_row_seam, set_floor_rows, set_knots, set_count;
  Border border;
  FeatureRows face, gap;
  /* The terms, or the bonds of colours and fields, on the smallest lattice that has every kind of
   * site: those near each edge or seam, and one between. */
  SiteTerms terms;
  Lattice kinds;
  ScalarChannels channels; /* for spins and fields */
  Phase *column_phases;    /* as [x][wave] */
  FieldGrid *grid;         /* for a field */
  float coupling;          /* for colours: beta x the cost of a bond */
};

typedef struct {
  void *head_state;
  LanesRow *strips, *tables;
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
  SlabRange range;
  int phase_slabs; /* by which the waves take the slabs to lie further on */
  const FeatureRows *feature_rows;
  double (*features)[LANES_TILE]; /* are added to */
} FrontierTask;

SIMD_DECLARE(void, frontier_walk,
             (const Frontier *frontier, const FrontierTask *task, FrontierWork *work));

/* Also sets the sampler's slabs. */
void frontier_choose_features(Frontier *frontier);
void frontier_describe_face(const Sampler *sampler, const LanesRow *weights, int first,
                            LanesRow *sites, double (*features)[LANES_TILE], void *work);
void frontier_describe_gap(const Sampler *sampler, const LanesRow *weights, SlabRange next,
                           LanesRow *sites, double (*features)[LANES_TILE], void *work);

/* Where the terms are bonds. */
static inline int frontier_neighbours(const Frontier *frontier, const FrontierSite *site) {
  return site->drawn_count + frontier->terms.undrawn_counts[site->kind];
}

static inline Phase phase_at(const Order *waves, int wave, Offset place) {
  const double angle = order_angle(waves, wave, place);
  return (Phase){(float)cos(angle), (float)sin(angle)};
}

static inline Phase phase_product(Phase a, Phase b) {
  return (Phase){a.cosine * b.cosine - a.sine * b.sine, a.cosine * b.sine + a.sine * b.cosine};
}

extern const SamplerType frontier_type;

#endif
