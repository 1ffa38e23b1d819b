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
  PHASES_INTERFACE_TENSION, /* ln(peak / valley) / 2L, where the peaks are equally high */
  PHASES_COUNT
} PhasesQuantity;

extern const char *const phases_names[PHASES_COUNT];

typedef struct {
  bool found;
  double cut; /* the total energy that parts them */
  Estimate of[PHASES_COUNT];
} Phases;

Phases phases_of(const LevelSums *level_sums, const Levels *levels, const Histogram *histogram);

/* Near a first-order transition: whether the samples, reweighted to `beta`, have far less of one
 * phase than it must have, and that moves the energy by more than its error. */
bool phases_one_is_missing(const Levels *levels, double beta, double energy_error);
/* Sets unseen->other_phase, if the samples have seldom been there. */
void phases_add_doubt(const LevelSums *level_sums, Unseen *unseen);

#endif
