/* What the survey or the probes say is there, and the samples have all but missed: the other phase
 * at a first-order transition, and other valleys. */
#ifndef LANES_ESTIMATE_MISSED_H
#define LANES_ESTIMATE_MISSED_H

#include "estimate/energy_levels.h"

/* unseen_of, with what the finished `level_sums` lack. */
Unseen unseen_in_run(const LevelSums *level_sums, const MomentBasis *basis, const Moments *means,
                     Draws draws);

/* Whether the samples, reweighted to `beta`, have far less of one phase than it must have, and that
 * moves the energy by more than its error. */
bool missed_a_phase(const LevelSums *level_sums, double beta, double energy_error);
/* Whether those weigh too much to be carried in the errors. */
bool missed_valleys(const Unseen *unseen);

#endif
