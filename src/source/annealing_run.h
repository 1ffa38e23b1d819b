/* Takes a population, just started, through a schedule. */
#ifndef LANES_SOURCE_ANNEALING_RUN_H
#define LANES_SOURCE_ANNEALING_RUN_H

#include "source/annealing_sums.h"

/* Fills `sums` for each knot, and `variances`, unless it is NULL, with that of the work on the way
 * there. False if a signal has cut it short. */
bool annealing_run(Population *population, const AnnealingSchedule *schedule,
                   KnotSums sums[MAX_KNOTS], double *variances);

#endif
