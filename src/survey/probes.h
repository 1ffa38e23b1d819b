/* The check from the other side. ESS cannot see what a net never draws, so the net scores the ends
 * of short ordinary chains: 32 from cold starts, 32 from hot ones and 32 from mixed ones.
 * It also scores an ordered state, and that state with one site changed. */
#ifndef LANES_SURVEY_PROBES_H
#define LANES_SURVEY_PROBES_H

#include "update/state.h"

#include <math.h>

typedef struct {
  double log_q[START_COUNT][LANES_TILE], energy[START_COUNT][LANES_TILE];
  double defect_log_q[LANES_TILE]; /* the last lane has no change; all 0 if not measured */
} Probes;

enum { DEFECTS = LANES_TILE - 1 };

/* The site that a lane changes; it stands for those up to the next lane's. The first sites get the
 * most lanes, for a net takes the ordered colour from them and may never let one be the odd one. */
static inline int probes_defect_site(int sites, int lane) {
  return (int)fmin(fmax(round(pow(sites + 1, (double)lane / DEFECTS)) - 1, lane), sites);
}

/* For each start, how many ends have a weight far above `largest_log_w`, that of the net's own. */
typedef struct {
  int of[START_COUNT];
} OutOfReach;

static inline OutOfReach probes_out_of_reach(const Probes *probes, double beta,
                                             double largest_log_w) {
  OutOfReach count = {0};
  for (ChainStart start = 0; start < START_COUNT; start++)
    for (int l = 0; l < LANES_TILE; l++)
      count.of[start] +=
          -beta * probes->energy[start][l] - probes->log_q[start][l] > largest_log_w + 1;
  return count;
}

#endif
