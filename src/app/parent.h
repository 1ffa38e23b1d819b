/* train.from: starting from another run's weights. These fail with LANES_BAD_INPUT. */
#ifndef LANES_APP_PARENT_H
#define LANES_APP_PARENT_H

#include "store/record.h"

/* Weights as a run has them now, with their sampler, which leaves out any averaging. */
typedef struct {
  Sampler *sampler; /* NULL if the job names no parent */
  LanesRow *weights;
  bool bias, finished;
} Parent;

/* For a job whose defaults are settled. A scan chooses parents before their surveys, so one that
 * has come out with another bias is struck from the job. Release with parent_destroy, also after a
 * failure. */
bool parent_choose(Job *job, Parent *parent, LanesError *error);
void parent_destroy(Parent *parent);
/* Weights that are not trained again keep their meaning: sampler.bias defaults to the parent's. */
bool parent_settle_defaults(Job *job, LanesError *error);
/* The stage of growth that the job starts in. */
int parent_first_halvings(const RunRecord *record, const Parent *parent);
/* Overwrites those `weights` of the job's sampler that carry over. */
bool parent_lend_weights(const Job *job, const Parent *parent, const Sampler *sampler,
                         LanesRow *weights, LanesError *error);

/* Whether train.from could lend its weights. A scan's parent may not be there yet, and passes. */
bool parent_check(const Job *job, LanesError *error);

#endif
