/* The mean of independent estimates of one thing. */
#ifndef LANES_STATS_REPLICAS_H
#define LANES_STATS_REPLICAS_H

#include "stats/estimate.h"

typedef struct {
  Estimate estimate;
  Doubt doubt;    /* the part of its error that no scatter shows */
  double samples; /* effective */
  int method;     /* replicas of the same one have the same variance for each sample */
} Replica;

typedef struct {
  Estimate mean;
  double chi2, p_value; /* the chance of a larger chi^2 */
} Average;

/* Of at least two. A run that has seen few rare states has a small error and a value that is off,
 * so within a method they count by their samples, and only the methods by their errors. */
Average replicas_average(const Replica *replicas, int count);

#endif
