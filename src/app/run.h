/* A run in progress. All functions are collective. */
#ifndef LANES_APP_RUN_H
#define LANES_APP_RUN_H

#include "app/progress.h"
#include "store/samples.h"
#include "train/trainer.h"

typedef struct {
  Job job;
  const Team *team;
  LanesSampler *sampler;
  Trainer *trainer;
  SampleTotals samples; /* committed */
  Progress progress;
} Run;

bool run_checkpoint(Run *run, LanesError *error);
/* Each returns at once if its stage is over, and fails with LANES_STOPPED when asked to stop. */
bool run_train(Run *run, LanesError *error);
bool run_sample(Run *run, LanesError *error);

#endif
