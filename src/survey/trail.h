/* The states that short annealings pass on their way to the model's beta, each with the part of Z
 * that it stands for. Warm stages reach the many light valleys that cold ones have left behind. */
#ifndef LANES_SURVEY_TRAIL_H
#define LANES_SURVEY_TRAIL_H

#include "survey/short_chain.h"

enum { TRAIL_ANNEALINGS = 8, TRAIL_STATES = TRAIL_ANNEALINGS * ANNEALING_STEPS * LANES_TILE };

typedef struct {
  uint8_t *colours; /* [state][site] */

  double
      log_mass[TRAIL_STATES]; /* the masses of any class of states add up to about its part of Z */
} Trail;

double trail_bytes(const Model *model);
/* With the same result on any number of threads. */
Trail *trail_create(const Model *model, uint64_t seed, LanesPurpose purpose, int threads);
void trail_destroy(Trail *trail);

/* Picks `picks` of `count` items, each about as often as exp(log_weight) says, by a comb. Returns
 * ln of the weight that each pick stands for. Some weight must be above 0. */
double comb_pick(const double *log_weight, int count, int picks, int *picked);

#endif
