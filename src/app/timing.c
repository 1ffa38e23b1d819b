#include "app/timing.h"

#include "base/base.h"
#include "kernel/dense.h"
#include "sample/drawer.h"
#include "train/trainer.h"

#include <math.h>

/* Other work on the machine only ever slows a trial down, so the fastest counts. */
enum { TRIALS = 5 };
static const double TRIAL_SECONDS = 0.15;

typedef struct {
  const Team *team;
  Trainer *trainer;
  Drawer *drawer;
  SampleTable table;
  bool ok;
  LanesError *error;
} Subject;

/* Each does a little work on every rank and returns how much the team did. */
typedef double Work(Subject *subject);

static double spin(Subject *subject) {
  double fmas = 0;
#pragma omp parallel num_threads(subject->team->threads) reduction(+ : fmas)
  fmas += SIMD(spin_fma_units)(1 << 20);
  team_sum(subject->team, &fmas, 1);
  return fmas;
}

static double draw(Subject *subject) {
  drawer_fill(subject->drawer, 0, subject->table.capacity, &subject->table, 0);
  double count = (double)subject->table.capacity;
  team_sum(subject->team, &count, 1);
  return count;
}

static double step(Subject *subject) {
  subject->ok = subject->ok && trainer_evaluate(subject->trainer, subject->error);
  if (subject->ok)
    trainer_update(subject->trainer);
  return 1;
}

static double rate_of(Work *work, Subject *subject) {
  double done = 0, seconds = 0;
  for (const double start = clock_seconds(); seconds < TRIAL_SECONDS;) {
    done += work(subject);
    seconds = clock_seconds() - start;
    team_max(subject->team, &seconds, 1);
  }
  return done / seconds;
}

static Subject subject_create(const Job *job, const LanesSampler *sampler, const Team *team,
                              LanesError *error) {
  Trainer *trainer = trainer_create(sampler, &job->train, job->seed, team);
  /* A few milliseconds of work for each thread */
  const int64_t tiles = (int64_t)ceil(1e4 / lanes_site_count(&job->model)) * 4 * team->threads;
  return (Subject){team,
                   trainer,
                   drawer_create(sampler, trainer->weights, job->seed, team->threads),
                   table_create(job, tiles * LANES_TILE),
                   true,
                   error};
}

static void subject_destroy(Subject *subject) {
  table_destroy(&subject->table);
  drawer_destroy(subject->drawer);
  trainer_destroy(subject->trainer);
}

static void run_trial(Subject *subject, Timing *best) {
  best->peak = fmax(best->peak, rate_of(spin, subject));
  best->draws = fmax(best->draws, rate_of(draw, subject));
  best->steps = fmax(best->steps, rate_of(step, subject));
}

bool timing_measure(const Job *job, const Team *team, Timing *together, Timing *alone,
                    LanesError *error) {
  LanesSampler *sampler = lanes_sampler_create(&job->model, &job->sampler);
  const Team one = team_of_one();
  const bool compares = team->rank == 0 && team->workers > 1;
  Subject all = subject_create(job, sampler, team, error), single = {.ok = true};
  if (compares)
    single = subject_create(job, sampler, &one, error);
  *together = *alone = (Timing){.draw_fmas = sampler->draw_fmas,
                                .step_fmas = sampler->train_fmas * job->train.batch};
  for (int trial = 0; trial < TRIALS; trial++) {
    run_trial(&all, together);
    if (compares)
      run_trial(&single, alone);
    team_wait_quietly(team);
  }
  if (compares)
    subject_destroy(&single);
  else
    *alone = *together;
  subject_destroy(&all);
  lanes_sampler_destroy(sampler);
  return team_agree(team, all.ok && single.ok, error);
}
