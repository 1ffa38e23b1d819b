/* A run in progress. Functions are collective unless they say otherwise. */
#ifndef LANES_APP_RUN_H
#define LANES_APP_RUN_H

#include "app/progress.h"
#include "app/run_status.h"
#include "source/source.h"
#include "store/lock.h"
#include "store/samples.h"

typedef struct {
  RunRecord *record;
  Job *job; /* the record's */
  const Team *team;
  Source *source;
  SampleTotals samples; /* committed */
  Probes probes;        /* of a net, once it samples; on rank 0 */
  float *examples;      /* the same */
  Progress progress;
  Claim claim;      /* on the folder */
  bool has_trained; /* in this invocation */
} Run;

/* The stages that a command covers. */
typedef struct {
  Stage first, last;
} StageRange;

/* Takes the job's folder over and goes on from where it stands. The job counts on rank 0 only. */
bool run_stages(const Job *job, StageRange stages, LockKind kind, const Team *team,
                LanesError *error);

/* Not collective. Takes a scan's own folder, once it is clear that nobody else has it. */
bool run_lock_scan(const char *folder, const Team *team, FolderLock *lock, LanesError *error);

/* With `twice`, the one kept to fall back to is the same; samples must match either. */
bool run_checkpoint(Run *run, bool twice, LanesError *error);
/* Each returns at once if its stage is over, and fails with LANES_STOPPED when asked to stop. */
bool run_train(Run *run, LanesError *error);
bool run_sample(Run *run, LanesError *error);

#endif
