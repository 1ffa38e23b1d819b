/* How one annealing spends its sweeps. t rises in equal steps from each knot to the next. */
#ifndef LANES_SOURCE_ANNEALING_SCHEDULE_H
#define LANES_SOURCE_ANNEALING_SCHEDULE_H

#include <stdbool.h>
#include <stdint.h>

enum { MAX_KNOTS = 33 };

/* With the stretch that leads to it. The first knot, at t = 0, has none. */
typedef struct {
  double t, sweeps;
  double stops; /* equal parts of the stretch, each ending in a resampling; 0 for none */
} Knot;

/* All doubles, for it is stored as an array of them. */
typedef struct {
  double sweeps;       /* in all */
  double final_sweeps; /* at the last knot, to set copies apart */
  double scale;        /* steps go as |t + scale| where nothing has been measured */
  double knot_count;
  Knot knots[MAX_KNOTS];
} AnnealingSchedule;

/* For a path of which nothing has been measured. */
AnnealingSchedule annealing_schedule_guess(double end, double scale, int64_t sweeps,
                                           bool resamples);

/* `variances` are those of the work, -ln w, that `tried` has shown on the way to each knot. */
AnnealingSchedule annealing_schedule_refine(const AnnealingSchedule *tried, const double *variances,
                                            int64_t sweeps, bool resamples);

#endif
