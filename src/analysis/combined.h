/* Runs taken together: replicas of one model, and curves in beta. */
#ifndef LANES_ANALYSIS_COMBINED_H
#define LANES_ANALYSIS_COMBINED_H

#include "analysis/results.h"
#include "estimate/curve.h"
#include "stats/fit.h"
#include "stats/replicas.h"

/* Two or more runs of the same model. */
typedef struct {
  const Results **runs; /* those that count, then those that repeat one of them */
  int count, repeats;
  Average quantities[QUANTITY_KINDS],
      information[MAX_PARTITIONS]; /* of the first run's partitions */
  double p_value;                  /* that of the worst, times their number */
  bool agree;
} Replicas;

typedef struct {
  double beta;
  Estimate of[REWEIGHTED_COUNT];
} CurvePoint;

/* The runs of one model and size, at any beta. */
typedef struct {
  const Results *first;
  Curve curve;
  CurvePoint *points; /* only if they have several betas, or there are several sizes */
  int point_count;
} Sweep;

typedef struct {
  Replicas *replicas;
  Sweep *sweeps; /* by rising size */
  int replica_count, sweep_count;
} Combined;

/* From the runs that show estimates. Borrows them, and sets their `repeats`. */
Combined combined_of(Results *runs, int count, const AnalysisOptions *options);
void combined_release(Combined *combined);

/* Whether `other` has the same random numbers, and is more precise. */
bool is_repeated_by(const Results *run, const Results *other);

#endif
