/* When to commit work and when to stop, decided so that all ranks agree. */
#ifndef LANES_APP_STOP_H
#define LANES_APP_STOP_H

#include "job/job.h"
#include "parallel/team.h"

/* Starts the clock of `wall_time`, and turns SIGUSR1, SIGTERM and SIGINT into requests to stop. */
void stop_watch(void);

typedef struct {
  double now;   /* seconds since stop_watch */
  int signal;   /* that some rank has received, or 0 */
  bool overdue; /* wall_time has passed, or `evicted` */
  bool evicted; /* some rank has lost a folder that it had locked */
} Pulse;

/* Collective; the same on every rank. */
Pulse stop_pulse(const Job *job, const Team *team);
/* Collective. */
bool stop_is_evicted(const Team *team);
/* Sets the error, LANES_STOPPED unless evicted, and is false. */
bool stop_report(const Pulse *pulse, const char *place, LanesError *error);

#endif
