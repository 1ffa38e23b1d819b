/* train.from: starting from another run's weights. These fail with LANES_BAD_INPUT. */
#ifndef LANES_APP_PARENT_H
#define LANES_APP_PARENT_H

#include "job/job.h"

/* Weights as a run has them now, with their sampler, which leaves out any averaging. */
typedef struct {
  Sampler *sampler; /* NULL if the job names no parent */
  LanesRow *weights;
  bool bias, finished;
} Parent;

/* Release with parent_destroy, also after a failure. */
bool parent_read(const Job *job, Parent *parent, LanesError *error);
void parent_destroy(Parent *parent);
/* Weights that are not trained again keep their meaning: sampler.bias defaults to the parent's. */
bool parent_settle_defaults(Job *job, LanesError *error);
/* The stage of growth that the job starts in. */
int parent_first_halvings(const Job *job, const Parent *parent);
/* Overwrites those `weights` of the job's sampler that carry over. */
bool parent_lend_weights(const Job *job, const Parent *parent, const Sampler *sampler,
                         LanesRow *weights, LanesError *error);

/* Whether train.from could lend its weights. A scan's parent may not be there yet, and passes. */
bool parent_check(const Job *job, LanesError *error);

#endif
