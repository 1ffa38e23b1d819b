/* A sampler under test, whose weights have been shaken so that every one of them matters. */
#ifndef LANES_TESTS_SUBJECT_H
#define LANES_TESTS_SUBJECT_H

#include "support.h"

typedef struct {
  const SamplerType *type;
  const char *keys, *model; /* as in a job, without L */
} Case;

typedef struct {
  Job job;
  Sampler *sampler;
  LanesRow *weights, *scales;
  LanesTile tile;
  void *work;
  int sites;
} Subject;

/* `*state` is a Case. */
Subject subject_of(void **state, int L, bool for_training);
Subject subject_of_job(const Job *job, bool for_training);
void subject_destroy(Subject *s);
void draw(Subject *s, uint64_t first);
void score(Subject *s);

/* A function of the subject's weights. */
typedef double Objective(Subject *s, const LanesRow *c);

/* Along a random direction within each matrix in turn, so that no layer hides behind a larger. */
void assert_is_gradient(Subject *s, const LanesRow *gradient, Objective *objective,
                        const LanesRow *c, float step);

#endif
