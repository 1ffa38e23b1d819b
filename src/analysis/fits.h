/* What follows from runs at several sizes. */
#ifndef LANES_ANALYSIS_FITS_H
#define LANES_ANALYSIS_FITS_H

#include "analysis/combined.h"
#include "stats/fit.h"

/* I = alpha x (bonds cut) + r, over the sizes of one model and partition. */
typedef struct {
  const Results *first;
  const char *partition;
  Line line;
  int points, smallest, largest; /* the last two are sides */
} AreaLaw;

/* The number of the run's partition that belongs to the fit, or -1. */
int area_law_partition(const AreaLaw *law, const Results *run);

/* Of one size. The crossing is with the next smaller, and the critical beta is there for the
 * largest. */
typedef struct {
  const Model *model;
  int smaller; /* its side, or 0 */
  Landmark peak, crossing;
  Estimate critical_beta; /* the error includes the drift */
  double drift;           /* how far the crossing may yet move */
} Scaling;

typedef struct {
  AreaLaw *area_laws; /* by rising beta */
  int area_law_count;
  Scaling *scalings;
  int scaling_count;
} Fits;

/* From the runs that show estimates. Borrows them. */
Fits fits_of(const Results *runs, int count, const Combined *combined);
void fits_release(Fits *fits);

#endif
