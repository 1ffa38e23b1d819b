/* The check from the other side. ESS cannot see what a net never draws, so the net scores the ends
 * of short ordinary chains: 32 from cold starts, 32 from hot ones and 32 from mixed ones.
 * It also scores the lowest state, and that state with one site changed to a value next to its own.
 */
#ifndef LANES_SURVEY_PROBES_H
#define LANES_SURVEY_PROBES_H

#include "update/state.h"

#include <math.h>

/* A configuration that the net draws too seldom, and the part of Z that it stands for. */
typedef struct {
  double is_there, log_q, log_mass;
  Measured measured;
} Witness;

/* All doubles, for it is stored as arrays of them. */
typedef struct {
  double log_q[START_COUNT][LANES_TILE], energy[START_COUNT][LANES_TILE];
  double defect_log_q[LANES_TILE];  /* the last lane has no change; all 0 if not measured */
  double defect_energy[LANES_TILE]; /* totals; all 0 if not measured */
  Witness witnesses[LANES_TILE];    /* none for a model with cluster moves, whose chains find all */
} Probes;

/* Of the witnesses that are out of the net's reach. */
typedef struct {
  double share;  /* of the whole probability: ln Z is too low by -ln(1 - share) */
  Measured mean; /* its energy is a total; with |m| for m; all 0 if the share is */
} LostValleys;

/* `log_z` and `largest_log_w` are those of the net's own samples. */
LostValleys probes_lost_valleys(const Probes *probes, double beta, double log_z,
                                double largest_log_w);

enum { DEFECTS = LANES_TILE - 1 };

/* The site that a lane changes; it stands for those up to the next lane's. The first sites get the
 * most lanes, for a net takes the ordered colour from them and may never let one be the odd one. */
static inline int probes_defect_site(int sites, int lane) {
  return (int)fmin(fmax(round(pow(sites + 1, (double)lane / DEFECTS)) - 1, lane), sites);
}

/* Whether a weight is far above the largest of the net's own. */
static inline bool probes_is_beyond(double log_w, double largest_log_w) {
  return log_w > largest_log_w + 1;
}

/* For each start, how many ends are. */
typedef struct {
  int of[START_COUNT];
} OutOfReach;

static inline OutOfReach probes_out_of_reach(const Probes *probes, double beta,
                                             double largest_log_w) {
  OutOfReach count = {0};
  for (ChainStart start = 0; start < START_COUNT; start++)
    for (int l = 0; l < LANES_TILE; l++)
      count.of[start] += probes_is_beyond(
          -beta * probes->energy[start][l] - probes->log_q[start][l], largest_log_w);
  return count;
}

#endif
