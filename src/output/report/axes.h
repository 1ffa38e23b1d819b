/* The job keys in which runs differ, which become plots' axes and legends. */
#ifndef LANES_OUTPUT_REPORT_AXES_H
#define LANES_OUTPUT_REPORT_AXES_H

#include "analysis/results.h"
#include "job/keys.h"

/* No more keys than it takes to tell the runs apart. */
typedef struct {
  const JobKey *keys[KEY_MAX_COUNT];
  int count;
  const Results **runs; /* all of them, in the order of axes_compare */
} Axes;

Axes axes_of(const Results *runs, int count);
void axes_release(Axes *axes);

/* By each key in turn: numbers by value, and words by the alphabet. `without` may be NULL. */
int axes_compare(const Axes *axes, const Results *a, const Results *b, const JobKey *without);

/* "L = 16, frontier". `without` may be NULL. */
Path axes_label(const Axes *axes, const Results *run, const JobKey *without);

/* "β" for model.beta, and "boundary" for model.boundary. */
KeyName axis_name(const JobKey *key, const Job *job);
/* NaN for a value that is no number, such as a shape. */
double axis_value(const JobKey *key, const Job *job);

#endif
