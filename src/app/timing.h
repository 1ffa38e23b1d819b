/* The measurements behind `lanes bench`. All are collective. */
#ifndef LANES_APP_TIMING_H
#define LANES_APP_TIMING_H

#include "job/job.h"
#include "parallel/team.h"

typedef struct {
  double peak;                 /* multiply-adds a second, with nothing else to do */
  double draws, steps;         /* a second */
  double reduction, optimizer; /* their seconds in a step, on rank 0 */
  double draw_fmas, step_fmas; /* the net's, in one of each */
} Timing;

/* Times the job on the whole team, and on one core of rank 0, in alternation. Valid on rank 0. */
bool timing_measure(const Job *job, const Team *team, Timing *together, Timing *alone,
                    LanesError *error);

#endif
