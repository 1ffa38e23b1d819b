/* train.from: starting from another run's weights. */
#ifndef LANES_APP_PARENT_H
#define LANES_APP_PARENT_H

#include "job/job.h"

/* Overwrites those `weights` of the job's sampler that carry over. Fails with LANES_BAD_INPUT. */
bool parent_lend_weights(const Job *job, const LanesSampler *sampler, LanesRow *weights,
                         LanesError *error);

#endif
