/* The commands of `lanes`. Each is collective, and on failure leaves the error on rank 0. */
#ifndef LANES_APP_COMMANDS_H
#define LANES_APP_COMMANDS_H

#include "job/job.h"
#include "parallel/team.h"

typedef struct {
  char *const *operands; /* job files or runs */
  int operand_count;
  const char **overrides;
  int override_count;
  bool json, trained;
} Arguments;

JobSource job_source(const Arguments *arguments, const char *name, const Team *team);
/* Collective. Gives every rank the job that rank 0 has read. */
bool job_share(Job *job, const Team *team, LanesError *error);

/* What `lanes run` does. */
bool run_job(const JobSource *source, const Team *team, LanesError *error);

bool command_run(const Arguments *arguments, const Team *team, LanesError *error);
bool command_train(const Arguments *arguments, const Team *team, LanesError *error);
bool command_sample(const Arguments *arguments, const Team *team, LanesError *error);
bool command_check(const Arguments *arguments, const Team *team, LanesError *error);
bool command_status(const Arguments *arguments, const Team *team, LanesError *error);
bool command_bench(const Arguments *arguments, const Team *team, LanesError *error);

#endif
