/* What follows from a histogram with two peaks. */
#ifndef LANES_ESTIMATE_PHASES_H
#define LANES_ESTIMATE_PHASES_H

#include "estimate/histogram.h"

typedef enum {
  PHASES_ORDERED_WEIGHT, /* these four at the run's beta */
  PHASES_DISORDERED_WEIGHT,
  PHASES_ORDERED_ENERGY,
  PHASES_DISORDERED_ENERGY,
  PHASES_EQUAL_WEIGHT_BETA, /* each ordered phase weighs as much as the disordered one */
  PHASES_LATENT_HEAT,       /* at that beta */
  PHASES_INTERFACE_TENSION, /* ln(peak / valley) over the interfaces' area, where the peaks are
                               equally high */
  PHASES_COUNT
} PhasesQuantity;

extern const char *const phases_names[PHASES_COUNT];

typedef struct {
  bool found;
  double cut; /* the total energy that parts them */
  Estimate of[PHASES_COUNT];
} Phases;

Phases phases_of(const LevelSums *level_sums, const Levels *levels, const Histogram *histogram);

/* The weight and mean total energy of the samples on each side of `cut`, reweighted to `beta`. */
typedef struct {
  double weight[2], energy[2]; /* ordered, disordered */
} Split;

Split phases_split(const Levels *levels, double cut, double beta);

#endif
