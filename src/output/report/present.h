/* Analyses runs and presents their results, in each form that is asked for. */
#ifndef LANES_OUTPUT_REPORT_PRESENT_H
#define LANES_OUTPUT_REPORT_PRESENT_H

#include "analysis/options.h"
#include "lanes/error.h"

/* Reports its own failures on standard error, and returns the exit status. */
LanesStatus present_runs(char *const *operands, int count, const AnalysisOptions *options);

#endif
