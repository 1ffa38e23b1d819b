#include "app/timing.h"

#include "app/commands.h"
#include "app/needs.h"
#include "base/base.h"
#include "kernel/dense.h"
#include "source/net.h"

#include <math.h>

/* Other work on the machine only ever slows a trial down, so the fastest counts. */
enum { TRIALS = 5 };
static const double TRIAL_SECONDS = 0.15, LONGEST_CASE = 8;

typedef struct {
  const Team *team;
  Source *source;
  Trainer *trainer; /* the source's, or NULL */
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
  subject->ok = subject->ok && subject->source->ops->fill(subject->source, subject->drawn, count,
                                                          &subject->table, 0, subject->error);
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

/* A net is timed untrained, on the job's own lattice. Other sources are prepared first. */
static Subject subject_create(const RunRecord *start, const Team *team, LanesError *error) {
  RunRecord *record = NEW(RunRecord, 1);
  *record = *start;
  const Job *job = &record->job;
  const SourceOps *ops = source_ops(job);
  /* At least some milliseconds of work for each thread */
  const int64_t rounds =
      (int64_t)ceil(6e4 * LANES_TILE / model_sites(&job->model) / (double)ops->granule(job));
  Source *source = ops->create(record, team);
  Trainer *trainer = source_trainer(source);
  while (!trainer && !record_is_prepared(record, job))
    ops->advance(source, PREPARE_MAIN);
  return (Subject){team,    source,
                   trainer, .table = table_create(job, rounds * needs_round_rows(job, team)),
                   true,    error};
}

static void subject_destroy(Subject *subject) {
  RunRecord *record = subject->source->record;
  table_destroy(&subject->table);
  subject->source->ops->destroy(subject->source);
  free(record);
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

static bool compare(const RunRecord *record, const Team *team, Timing *together, Timing *alone,
                    LanesError *error) {
  const Team one = team_of_one();
  const bool compares = team->rank == 0 && team->workers > 1;
  Subject all = subject_create(record, team, error), single = {.ok = true};
  if (compares)
    single = subject_create(record, &one, error);
  *together = *alone = (Timing){0};
  if (all.trainer) {
    together->draw_fmas = all.trainer->sampler->draw_fmas;
    together->step_fmas = all.trainer->sampler->train_fmas * record->job.train.batch;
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
  return team_agree(team, all.ok && single.ok, error);
}

bool timing_measure(const Job *job, const Team *team, Timing *together, Timing *alone,
                    LanesError *error) {
  RunRecord *record = NEW(RunRecord, 1);
  record->job = *job;
  record->job.measure.partitions.count = 0; /* their sums are no part of a draw */
  record->job.train.largest_side = NO_LIMIT;
  train_state_start(&record->training);
  if (team->rank == 0)
    record_settle_defaults(record);
  const bool ok =
      record_share(record, team, error) && compare(record, team, together, alone, error);
  free(record);
  return ok;
}
