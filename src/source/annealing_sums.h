/* What annealing measures on its way: at each knot, the populations' Z and their means. */
#ifndef LANES_SOURCE_ANNEALING_SUMS_H
#define LANES_SOURCE_ANNEALING_SUMS_H

#include "source/annealing_schedule.h"
#include "store/state_arrays.h"
#include "update/population.h"

/* Of some populations at one knot. It is stored with only the model's own columns. */
typedef struct {
  double populations;
  double log_z;            /* of the sum of their Z */
  double energy, variance; /* weighted means, as are the rest. A field's is its action at that t. */
  double m, m2, m4;        /* of |m| */
  double columns[MAX_MEASURED];
} KnotSums;

/* For a discrete model it also renews the members' h, which rounding lets drift. */
KnotSums knot_sums_measure(Population *population);
void knot_sums_add(KnotSums *sums, const KnotSums *more);

/* Rows of MAX_KNOTS sums each: one for a population, or for a block of them. */
typedef struct {
  size_t width; /* the doubles of a KnotSums that are in use */
  double *values;
} CurveRows;

size_t curve_row_bytes(const Model *model);
/* Release `values` with free(). */
CurveRows curve_rows_create(const Model *model, int64_t count);
KnotSums curve_rows_get(const CurveRows *rows, int64_t row, int knot);
void curve_rows_add(const CurveRows *rows, int64_t row, int knot, const KnotSums *more);

/* Population p belongs to block p % CURVE_BLOCKS. */
enum { CURVE_BLOCKS = 64 };

/* As each part of the samples holds them. */
StateArrays curve_state_arrays(AnnealingSchedule *schedule, const CurveRows *blocks);

#endif
