/* Chooses the schedule by trials. They serve no estimate, so its choice cannot bias one. */
#ifndef LANES_SOURCE_ANNEALING_PILOT_H
#define LANES_SOURCE_ANNEALING_PILOT_H

#include "job/job.h"
#include "source/annealing_schedule.h"

/* Zeros before the first trial. All doubles, for it is stored as an array of them. */
typedef struct {
  AnnealingSchedule schedule; /* of the next trial, or of sampling */
  double is_done;
  double sweeps, families; /* of the latest trial */
} Pilot;

static inline bool annealing_resamples(const Job *job) {
  return job->sample.population != NO_LIMIT;
}

/* The members of a trial, which are never fewer than those of the job's populations. */
int pilot_size(const Job *job);
/* The effective number of families that it aims for. */
double pilot_target(const Job *job);

/* Makes trial number `trial`, from 0 on, and leaves EXAMPLE_COUNT of its members in `examples`. If
 * a signal cuts it short, it is false and changes nothing. */
bool pilot_try(const Job *job, int64_t trial, Pilot *pilot, float *examples);

#endif
