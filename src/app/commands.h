/* The commands of `lanes`. Each is collective, and on failure leaves the error on rank 0. */
#ifndef LANES_APP_COMMANDS_H
#define LANES_APP_COMMANDS_H

#include "job/job.h"
#include "job/scan.h"
#include "parallel/team.h"
#include "store/record.h"

enum { ALL_POINTS = -1 };

typedef struct {
  char *const *operands; /* job files or runs */
  int operand_count;
  const char **overrides;
  int override_count;
  bool json, trained;
  int point;  /* of a scan, or ALL_POINTS */
  int groups; /* of ranks that run points side by side; 0 for as many as can */
} Arguments;

JobSource job_source(const Arguments *arguments, const char *name, const Team *team);
/* Collective. Gives every rank the job that rank 0 has read. */
bool job_share(Job *job, const Team *team, LanesError *error);

/* Collective. The same for a whole record, which has its survey. */
bool record_share(RunRecord *record, const Team *team, LanesError *error);

/* What `lanes run` does. */
bool run_job(const JobSource *source, const Team *team, LanesError *error);

/* The points that --point chooses are those from `first` up to `end`. */
bool scan_select(const Scan *scan, int point, int *first, int *end, LanesError *error);

bool command_run(const Arguments *arguments, const Team *team, LanesError *error);
bool command_train(const Arguments *arguments, const Team *team, LanesError *error);
bool command_sample(const Arguments *arguments, const Team *team, LanesError *error);
bool command_check(const Arguments *arguments, const Team *team, LanesError *error);
bool command_status(const Arguments *arguments, const Team *team, LanesError *error);
bool command_bench(const Arguments *arguments, const Team *team, LanesError *error);

#endif
