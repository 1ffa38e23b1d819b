/* Where a run stands, as its folder tells. Reads only, and on one rank. */
#ifndef LANES_APP_RUN_STATUS_H
#define LANES_APP_RUN_STATUS_H

#include "store/samples.h"

typedef enum { STAGE_NEW, STAGE_TRAINING, STAGE_SAMPLING, STAGE_FINISHED } Stage;

typedef struct {
  RunRecord record; /* of the checkpoint */
  SampleTotals samples;
  Probes probes; /* if there are samples */
  Stage stage;
  /* What was passed over, unless the status is LANES_OK. */
  LanesError checkpoint_damage, sample_damage;
  Path damaged_samples;
  bool job_changed; /* run_status_for_job: the job is not yet what the checkpoint says */
} RunStatus;

/* The folder must hold a checkpoint. */
bool run_status_of_folder(const char *folder, RunStatus *status, LanesError *error);
/* For one with no checkpoint: whether a new run may go there. */
bool folder_is_unused(const char *folder, LanesError *error);

/* Where `job` would start in its folder, or why it may not. Takes the defaults that were fixed at
 * the first start into `job`. With `verify` it reads all samples, so that it finds any damage. */
bool run_status_for_job(Job *job, bool verify, RunStatus *status, LanesError *error);

#endif
