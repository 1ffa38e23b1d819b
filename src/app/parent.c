#include "app/parent.h"

#include "base/base.h"
#include "job/keys.h"
#include "store/checkpoint.h"
#include "store/folder.h"
#include "train/growth.h"
#include "train/schedule.h"

static bool blame(const Job *job, LanesError *error) {
  return LANES_FAIL(error, LANES_BAD_INPUT, "train.from %s: %s", job_lender(job), error->message);
}

static bool read_weights(const Job *job, RunRecord *record, Parent *parent, LanesError *error) {
  if (!folder_has_checkpoint(job_lender(job)))
    return LANES_FAIL(error, LANES_BAD_INPUT, "not a run's folder: it has no " CHECKPOINT_FILE);
  if (!checkpoint_read(job_lender(job), record, NULL, NULL, error) ||
      !job_matches_parent(job, &record->job, error))
    return false;
  Job *lender = &record->job;
  parent->bias = lender->sampler.bias;
  parent->finished = schedule_finished(&lender->train, &record->training);
  lender->sampler.symmetry = 0;
  parent->sampler = growth_sampler(&lender->model, &lender->sampler, record->training.halvings);
  parent->weights = NEW(LanesRow, parent->sampler->weight_rows);
  const CheckpointArrays arrays = {
      .net = {parent->weights, .weight_rows = parent->sampler->weight_rows}};
  return checkpoint_read(job_lender(job), record, &arrays, NULL, error);
}

bool parent_read(const Job *job, Parent *parent, LanesError *error) {
  *parent = (Parent){0};
  if (!*job_lender(job))
    return true;
  RunRecord *record = NEW(RunRecord, 1);
  const bool ok = read_weights(job, record, parent, error);
  free(record);
  return ok || blame(job, error);
}

void parent_destroy(Parent *parent) {
  sampler_destroy(parent->sampler);
  free(parent->weights);
}

bool parent_settle_defaults(Job *job, LanesError *error) {
  if (!*job_lender(job) || job->train.steps != 0 ||
      !key_applies(&job_keys[key_find("sampler.bias")], job) ||
      job->given >> key_find("sampler.bias") & 1)
    return true;
  Parent parent;
  const bool ok = parent_read(job, &parent, error);
  job->sampler.bias = parent.bias;
  parent_destroy(&parent);
  return ok;
}

int parent_first_halvings(const Job *job, const Parent *parent) {
  return growth_first_halvings((GrowthTarget){&job->model, &job->sampler}, &job->train,
                               parent->sampler ? lattice_side(&parent->sampler->model.lattice) : 0);
}

bool parent_lend_weights(const Job *job, const Parent *parent, const Sampler *sampler,
                         LanesRow *weights, LanesError *error) {
  return !parent->sampler ||
         sampler->ops->inherit(sampler, weights, parent->sampler, parent->weights, error) ||
         blame(job, error);
}

bool parent_check(const Job *job, LanesError *error) {
  if (!*job->from || *job->parent)
    return true;
  Sampler *sampler = sampler_create(&job->model, &job->sampler);
  LanesRow *weights = NEW(LanesRow, sampler->weight_rows);
  Parent parent;
  const bool ok = parent_read(job, &parent, error) &&
                  parent_lend_weights(job, &parent, sampler, weights, error);
  parent_destroy(&parent);
  free(weights);
  sampler_destroy(sampler);
  return ok;
}
