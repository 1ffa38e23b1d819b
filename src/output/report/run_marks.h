/* How plots tell of runs that are unreliable, or have nothing to show. */
#ifndef LANES_OUTPUT_REPORT_RUN_MARKS_H
#define LANES_OUTPUT_REPORT_RUN_MARKS_H

#include "analysis/results.h"
#include "output/report/plot.h"

/* The runs that a plot leaves out. Starts zeroed. */
typedef struct {
  int unreliable, without_value;
} Omitted;

static inline bool is_unreliable(const Results *run) {
  return run->verdict.count > 0;
}

void omit_run(Omitted *omitted, const Results *run);
/* One run's point, crossed out if the run is unreliable. `y` may be NaN. */
void plot_run(Plot *plot, const Results *run, double x, Estimate y, Omitted *omitted);
void note_omitted(Plot *plot, const Omitted *omitted);

#endif
