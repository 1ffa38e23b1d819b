/* The defaults that the table of keys cannot state. */
#ifndef LANES_JOB_DEFAULTS_H
#define LANES_JOB_DEFAULTS_H

#include "job/keys.h"
#include "survey/survey.h"

/* Given the keys before it. False if the key has no default. */
bool default_text(const JobKey *key, const JobSource *source, const Job *job,
                  char text[KEY_TEXT_BYTES]);
/* After the last key. */
void defaults_complete(const JobSource *source, Job *job);
/* Those that were left as `auto` for the run's first start. */
void defaults_follow_survey(const Survey *survey, Job *job);

/* No other gradient passes through an average over the lattice's symmetries. */
static inline bool job_needs_reinforce(const Job *job) {
  return job->sampler.symmetry & ~SYMMETRY_Z2;
}

#endif
