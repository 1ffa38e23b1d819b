/* What follows from several runs together. */
#ifndef LANES_ANALYSIS_FITS_H
#define LANES_ANALYSIS_FITS_H

#include "analysis/results.h"
#include "stats/fit.h"

/* I = alpha x (bonds cut) + r, over the sizes of one model and partition. */
typedef struct {
  const Results *first;
  const char *partition;
  Line line;
  int points, smallest, largest; /* the last two are sides */
} AreaLaw;

typedef struct {
  AreaLaw *area_laws;
  int area_law_count;
} Fits;

/* From the runs that show estimates. Borrows them. */
Fits fits_of(const Results *runs, int count);
void fits_release(Fits *fits);

#endif
