/* What is asked of an analysis. */
#ifndef LANES_ANALYSIS_OPTIONS_H
#define LANES_ANALYSIS_OPTIONS_H

#include "model/terms.h"

/* `count` evenly spaced values. */
typedef struct {
  double first, last;
  int count;
} Targets;

static inline double target_at(Targets targets, int k) {
  const double along = (double)k / MAX(targets.count - 1, 1);
  return (1 - along) * targets.first + along * targets.last;
}

typedef struct {
  bool json;
  const char *csv;            /* the name of a table, or NULL */
  const char *report, *plots; /* a file and a folder, or NULL */
  bool force;                 /* shows the estimates of an unreliable run */
  bool histogram, correlator; /* in the table too */
  Targets betas, couplings;   /* to reweight to */
  char term[TERM_NAME_BYTES]; /* whose coupling that is */
} AnalysisOptions;

enum { MAX_TARGETS = 10000 };

#endif
