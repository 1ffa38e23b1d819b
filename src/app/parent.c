#include "app/parent.h"

#include "base/base.h"
#include "store/checkpoint.h"
#include "store/folder.h"

static bool lend(const Job *job, RunRecord *record, const LanesSampler *sampler, LanesRow *weights,
                 LanesError *error) {
  if (!folder_has(job->from, CHECKPOINT_FILE))
    return LANES_FAIL(error, LANES_BAD_INPUT, "not a run's folder: it has no " CHECKPOINT_FILE);
  if (!checkpoint_read(job->from, record, NULL, error) ||
      !job_matches_parent(job, &record->job, error))
    return false;
  const Job *lender = &record->job;
  LanesSampler *parent = lender->sampler.type->create(&lender->model, &lender->sampler);
  const CheckpointArrays arrays = {.weights = NEW(LanesRow, parent->weight_rows),
                                   .weight_rows = parent->weight_rows};
  const bool ok = checkpoint_read(job->from, record, &arrays, error) &&
                  sampler->ops->inherit(sampler, weights, parent, arrays.weights, error);
  free(arrays.weights);
  lanes_sampler_destroy(parent);
  return ok;
}

bool parent_lend_weights(const Job *job, const LanesSampler *sampler, LanesRow *weights,
                         LanesError *error) {
  RunRecord *record = NEW(RunRecord, 1);
  const bool ok = lend(job, record, sampler, weights, error);
  free(record);
  return ok || LANES_FAIL(error, LANES_BAD_INPUT, "train.from %s: %s", job->from, error->message);
}
