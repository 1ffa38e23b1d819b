/* What a job says about training. */
#ifndef LANES_TRAIN_OPTIONS_H
#define LANES_TRAIN_OPTIONS_H

#include "sampler/sampler.h"
#include <stdbool.h>
#include <stdint.h>

typedef enum { OPTIMIZER_SOAP, OPTIMIZER_ADAM } OptimizerKind;
typedef enum { SCHEDULE_LINEAR, SCHEDULE_COSINE, SCHEDULE_CONSTANT } ScheduleShape;

/* The value of a limit that was not given. */
enum { NO_LIMIT = -1 };
/* The same value, in a setting that the run has yet to choose. */
enum { AUTOMATIC = NO_LIMIT };

typedef struct {
  int64_t steps;
  double time; /* seconds */
  double target_ess;
  int batch;
  OptimizerKind optimizer;
  Estimator estimator;
  double learning_rate;
  double tempering; /* the power of w in the gradient; 0 is log w */
  ScheduleShape schedule;
  int64_t warmup_steps, anneal_steps;
  int anchor_every; /* steps between those that also learn from chains; 0 for never */
  bool grow;        /* through smaller lattices first */
  int largest_side; /* where growth ends, if that is below the job's lattice; or NO_LIMIT */
  bool ends_small;  /* no key: whether it is */
} TrainOptions;

static inline bool train_has_limit(const TrainOptions *train) {
  return train->steps != NO_LIMIT || train->time != NO_LIMIT || train->target_ess != NO_LIMIT;
}

#endif
