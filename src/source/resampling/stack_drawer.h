/* Draws a tile a few slabs at a time, and keeps only its border and its running sums. */
#ifndef LANES_SOURCE_RESAMPLING_STACK_DRAWER_H
#define LANES_SOURCE_RESAMPLING_STACK_DRAWER_H

#include "job/job.h"
#include "measure/correlator.h"

/* The sums of one configuration, over the slabs drawn so far. All doubles, for it is stored. */
typedef struct {
  double log_w;   /* with its population's ln Z, and with `outlook` */
  double outlook; /* the estimate of ln Z of the undrawn rest, at the latest stop */
  double log_q, flipped_log_q;
  double energy, columns[MAX_MEASURED]; /* totals */
  double family;
} Member;

/* Where the parts of a tile's state start, in rows. */
typedef struct {
  size_t floor, latest, floor_features, plane_sums, configuration, rows;
} StateLayout;

/* One thread's. */
typedef struct {
  LanesRow *slabs, *flipped;
  double (*features)[LANES_TILE];
  void *work;
} StackWork;

typedef struct {
  const Job *job;
  Sampler *sampler; /* on the job's lattice, with no average over symmetries */
  LanesRow *weights;
  const LanesRow *drawing_weights; /* if given, in place of those but for the features */
  bool flips;                      /* q is averaged with that of the flipped configuration */
  Correlator *correlator;
  StateLayout layout;
  int piece;         /* the most slabs that are drawn at once */
  int feature_count; /* of a border */
} StackDrawer;

/* Borrows the job. The caller sets the weights. */
StackDrawer stack_drawer_create(const Job *job);
void stack_drawer_destroy(StackDrawer *drawer);
double stack_work_bytes(const StackDrawer *drawer);
StackWork stack_work_create(const StackDrawer *drawer);
void stack_work_destroy(StackWork *work);

/* The slabs from `first` up to `end`. A tile's state and members start as zeros. The configuration
 * is kept if the state has the rows for it. */
void stack_draw(const StackDrawer *drawer, const LanesStream *stream, int first, int end,
                LanesRow *state, size_t rows, Member members[LANES_TILE], StackWork *work);
/* Fills work->features for the border below slab `next`. */
void stack_describe_border(const StackDrawer *drawer, int next, const LanesRow *state,
                           const Member members[LANES_TILE], double parting, StackWork *work);

/* Whether its energy so far lies above `parting`, which is per site and may be NaN. The last slabs
 * still lack their bonds along one axis. */
static inline bool member_is_disordered(const StackDrawer *drawer, const Member *member, int next,
                                        double parting) {
  const Slabs *slabs = &drawer->sampler->slabs;
  const double unjoined = (double)slabs->depth / drawer->job->model.lattice.dimensions;
  return member->energy > parting * (next - unjoined) * slabs->area;
}

#endif
