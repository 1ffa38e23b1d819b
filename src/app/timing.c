#include "app/timing.h"

#include "base/base.h"
#include "kernel/dense.h"
#include "source/chains.h"
#include "source/drawer.h"
#include "train/trainer.h"

#include <math.h>

/* Other work on the machine only ever slows a trial down, so the fastest counts. */
enum { TRIALS = 5 };
static const double TRIAL_SECONDS = 0.15, LONGEST_CASE = 8;

typedef struct {
  const Team *team;
  Trainer *trainer;
  Drawer *drawer;
  Chains *chains; /* in place of those two */
  int64_t drawn;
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
  const int64_t count = subject->table.capacity * subject->team->ranks;
  if (subject->chains)
    chains_fill(subject->chains, subject->drawn, count, &subject->table, 0);
  else
    drawer_fill(subject->drawer, 0, subject->table.capacity, &subject->table, 0);
  subject->drawn += count;
  return (double)count;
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

static Subject subject_create(const Job *job, const Sampler *sampler, const Team *team,
                              LanesError *error) {
  /* At least some milliseconds of work for each thread */
  const int64_t tiles =
      (int64_t)ceil(6e4 / model_sites(&job->model)) * CEIL_DIV(team->workers, team->ranks);
  Subject subject = {team, .table = table_create(job, tiles * LANES_TILE), true, error};
  if (job->chain) {
    subject.chains = chains_create(job, team);
    for (int sweep = 0; sweep < job->train.steps; sweep++)
      chains_thermalize(subject.chains, sweep);
  } else {
    TrainState *state = NEW(TrainState, 1);
    train_state_start(state);
    subject.trainer = trainer_create(sampler, &job->train, state, job->seed, team);
    subject.drawer = drawer_create(sampler, subject.trainer->weights, job, team->threads);
  }
  return subject;
}

static void subject_destroy(Subject *subject) {
  table_destroy(&subject->table);
  chains_destroy(subject->chains);
  drawer_destroy(subject->drawer);
  free(subject->trainer ? subject->trainer->state : NULL);
  trainer_destroy(subject->trainer);
}

static void run_trial(Subject *subject, Timing *best) {
  best->peak = fmax(best->peak, rate_of(spin, subject));
  best->draws = fmax(best->draws, rate_of(draw, subject));
  Trainer *trainer = subject->trainer;
  if (!trainer)
    return;
  const int64_t before = trainer->state->step;
  trainer->reduction_seconds = trainer->optimizer_seconds = 0;
  const double rate = rate_of(step, subject), steps = (double)(trainer->state->step - before);
  if (rate > best->steps) {
    best->steps = rate;
    best->reduction = trainer->reduction_seconds / steps;
    best->optimizer = trainer->optimizer_seconds / steps;
  }
}

bool timing_measure(const Job *job, const Team *team, Timing *together, Timing *alone,
                    LanesError *error) {
  Sampler *sampler = job->chain ? NULL : sampler_create(&job->model, &job->sampler);
  const Team one = team_of_one();
  const bool compares = team->rank == 0 && team->workers > 1;
  Subject all = subject_create(job, sampler, team, error), single = {.ok = true};
  if (compares)
    single = subject_create(job, sampler, &one, error);
  *together = *alone = (Timing){0};
  if (sampler) {
    together->draw_fmas = sampler->draw_fmas;
    together->step_fmas = sampler->train_fmas * job->train.batch;
  }
  const double start = clock_seconds();
  double spent = 0;
  for (int trial = 0; trial < TRIALS && spent < LONGEST_CASE; trial++) {
    run_trial(&all, together);
    if (compares)
      run_trial(&single, alone);
    team_wait_quietly(team);
    spent = clock_seconds() - start;
    team_max(team, &spent, 1);
  }
  if (compares)
    subject_destroy(&single);
  else
    *alone = *together;
  subject_destroy(&all);
  sampler_destroy(sampler);
  return team_agree(team, all.ok && single.ok, error);
}
