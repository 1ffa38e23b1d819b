#include "app/parent.h"

#include "base/base.h"
#include "job/keys.h"
#include "source/net.h"
#include "store/checkpoint.h"
#include "store/folder.h"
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
  const Model trained = job_trained_model(lender);
  parent->sampler = growth_sampler(&trained, &lender->sampler, record->training.halvings);
  parent->weights = NEW(LanesRow, parent->sampler->weight_rows);
  const StateArrays arrays = {1, {net_weights_array(parent->sampler, parent->weights)}};
  return checkpoint_read(job_lender(job), record, &arrays, NULL, error);
}

static bool read_parent(const Job *job, Parent *parent, LanesError *error) {
  *parent = (Parent){0};
  if (!*job_lender(job))
    return true;
  RunRecord *record = NEW(RunRecord, 1);
  const bool ok = read_weights(job, record, parent, error);
  free(record);
  return ok || blame(job, error);
}

static bool has_other_bias(const Job *job) {
  RunRecord *record = NEW(RunRecord, 1);
  const bool differs = checkpoint_read(job->parent, record, NULL, NULL, &(LanesError){0}) &&
                       record->job.sampler.bias != job->sampler.bias;
  free(record);
  return differs;
}

bool parent_choose(Job *job, Parent *parent, LanesError *error) {
  if (*job->parent && !job->given.has[key_find("train.parent")] && has_other_bias(job))
    *job->parent = '\0';
  return read_parent(job, parent, error);
}

void parent_destroy(Parent *parent) {
  sampler_destroy(parent->sampler);
  free(parent->weights);
}

bool parent_settle_defaults(Job *job, LanesError *error) {
  if (!*job_lender(job) || job->train.steps != 0 ||
      !key_applies(&job_keys[key_find("sampler.bias")], job) ||
      job->given.has[key_find("sampler.bias")])
    return true;
  Parent parent;
  const bool ok = read_parent(job, &parent, error);
  job->sampler.bias = parent.bias;
  job->chooses_bias = false;
  parent_destroy(&parent);
  return ok;
}

int parent_first_halvings(const RunRecord *record, const Parent *parent) {
  const Model trained = job_trained_model(&record->job);
  return growth_first_halvings(net_growth_target(record, &trained), &record->job.train,
                               parent->sampler ? model_sites(&parent->sampler->model) : 0);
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
  const bool ok = read_parent(job, &parent, error) &&
                  parent_lend_weights(job, &parent, sampler, weights, error);
  parent_destroy(&parent);
  free(weights);
  sampler_destroy(sampler);
  return ok;
}
