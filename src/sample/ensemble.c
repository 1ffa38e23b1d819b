#include "sample/ensemble.h"

#include "base/base.h"
#include "chain/state.h"
#include "sample/recorder.h"

#include <omp.h>
#include <string.h>

double ensemble_bytes(const Job *job, int threads) {
  return (double)job->sample.chains * (double)state_bytes(&job->model) +
         (double)threads * (double)job->chain->work_bytes(&job->model);
}

static char *state_of(const Ensemble *ensemble, int own) {
  return ensemble->states.sites + (size_t)own * state_bytes(&ensemble->job->model);
}

/* A sweep takes all 32 lanes of the stream. */
static LanesStream stream_of(const Job *job, LanesPurpose purpose, int64_t index) {
  return (LanesStream){job->seed, purpose, (uint64_t)index * LANES_TILE};
}

Ensemble *ensemble_create(const Job *job, const Team *team) {
  const int chains = job->sample.chains, first = (int)team_share(team, team->rank, chains);
  const int count = (int)team_share(team, team->rank + 1, chains) - first;
  const int room = team->rank == 0 ? chains : count;
  Ensemble *ensemble = NEW(Ensemble, 1);
  *ensemble = (Ensemble){job,
                         team,
                         first,
                         count,
                         {allocate(room, state_bytes(&job->model)), NEW(LanesTally, room)},
                         NEW(void *, team->threads)};
#pragma omp parallel for schedule(static, 1) num_threads(team->threads)
  for (int k = 0; k < team->threads; k++) {
    ensemble->work[k] = allocate(1, job->chain->work_bytes(&job->model));
    job->chain->start_work(&job->model, ensemble->work[k]);
  }
  for (int own = 0; own < count; own++) {
    const LanesStream stream = stream_of(job, LANES_FOR_HOT_STARTS, first + own);
    state_start(&job->model, (first + own) % 2 ? START_HOT : START_COLD, &stream,
                state_of(ensemble, own));
  }
  return ensemble;
}

void ensemble_destroy(Ensemble *ensemble) {
  if (!ensemble)
    return;
  for (int k = 0; k < ensemble->team->threads; k++)
    free(ensemble->work[k]);
  free((void *)ensemble->work);
  free(ensemble->states.tallies);
  free(ensemble->states.sites);
  free(ensemble);
}

void ensemble_thermalize(Ensemble *ensemble, int64_t sweep) {
  const Job *job = ensemble->job;
  /* What came before half time remembers the start. */
  for (int own = 0; sweep == job->train.steps / 2 && own < ensemble->count; own++)
    ensemble->states.tallies[own].updates = ensemble->states.tallies[own].total = 0;
#pragma omp parallel for schedule(dynamic) num_threads(ensemble->team->threads)
  for (int own = 0; own < ensemble->count; own++) {
    const LanesStream stream =
        stream_of(job, LANES_FOR_TRAINING, sweep * job->sample.chains + ensemble->first + own);
    const LanesSweep settings = {&job->chain_options, NULL, &ensemble->states.tallies[own], stream};
    job->chain->sweep(&job->model, &settings, state_of(ensemble, own),
                      ensemble->work[omp_get_thread_num()]);
  }
}

static LanesTally pooled_tally(const Ensemble *ensemble) {
  double sums[2] = {0};
  for (int own = 0; own < ensemble->count; own++) {
    sums[0] += ensemble->states.tallies[own].updates;
    sums[1] += ensemble->states.tallies[own].total;
  }
  team_sum(ensemble->team, sums, COUNT_OF(sums));
  return (LanesTally){sums[0], sums[1], 0};
}

/* How many of the samples from `first` up to `end` come from the chains of rank r. */
static int64_t made_by(const Ensemble *ensemble, int r, int64_t first, int64_t end) {
  const int chains = ensemble->job->sample.chains;
  const int64_t low = team_share(ensemble->team, r, chains);
  const int64_t high = team_share(ensemble->team, r + 1, chains);
  return (end / chains - first / chains) * (high - low) + MIN(MAX(end % chains, low), high) -
         MIN(MAX(first % chains, low), high);
}

/* This rank's samples go, in order, into the rows from `row` on. */
static void run_chains(Ensemble *ensemble, int64_t first, int64_t end, const SampleTable *table,
                       int64_t row) {
  const Job *job = ensemble->job;
  const int chains = job->sample.chains;
  const LanesTally tuning = pooled_tally(ensemble);
#pragma omp parallel num_threads(ensemble->team->threads)
  {
    /* Small lattices share cache lines, so each thread sweeps a copy of its own. */
    const size_t bytes = state_bytes(&job->model);
    void *state = allocate(bytes + 64, 1);
    Recorder recorder = recorder_create(job);
#pragma omp for schedule(dynamic)
    for (int own = 0; own < ensemble->count; own++) {
      memcpy(state, state_of(ensemble, own), bytes);
      const int64_t start = first + (ensemble->first + own + chains - first % chains) % chains;
      int64_t next = row + made_by(ensemble, ensemble->team->rank, first, start);
      for (int64_t i = start; i < end; i += chains, next += ensemble->count) {
        const LanesSweep sweep = {&job->chain_options, &tuning, NULL,
                                  stream_of(job, LANES_FOR_SAMPLING, i)};
        job->chain->sweep(&job->model, &sweep, state, ensemble->work[omp_get_thread_num()]);
        recorder_put_state(&recorder, state, table, next);
      }
      memcpy(state_of(ensemble, own), state, bytes);
    }
    recorder_flush(&recorder, table);
    recorder_destroy(&recorder);
    free(state);
  }
}

/* `arrived` holds the samples from `first` up to `end`, sorted by the rank that made them. */
static void interleave(const Ensemble *ensemble, int64_t first, int64_t end, size_t bytes,
                       const char *arrived, char *rows) {
  const int chains = ensemble->job->sample.chains;
  for (int r = 0; r < ensemble->team->ranks; r++) {
    const int64_t low = team_share(ensemble->team, r, chains);
    const int64_t high = team_share(ensemble->team, r + 1, chains);
    for (int64_t sweep = first - first % chains; sweep < end; sweep += chains) {
      const int64_t from = MAX(sweep + low, first), to = MIN(sweep + high, end);
      if (from < to) {
        memcpy(rows + (from - first) * bytes, arrived, (to - from) * bytes);
        arrived += (to - from) * bytes;
      }
    }
  }
}

void ensemble_fill(Ensemble *ensemble, int64_t first, int64_t count, const SampleTable *table,
                   int64_t row) {
  const Team *team = ensemble->team;
  if (team->ranks == 1) {
    run_chains(ensemble, first, first + count, table, row);
    return;
  }
  SampleTable made =
      table_create(ensemble->job, made_by(ensemble, team->rank, first, first + count));
  run_chains(ensemble, first, first + count, &made, 0);

  const int64_t from = first + team_share(team, team->rank, count);
  const int64_t to = first + team_share(team, team->rank + 1, count);
  int *sent = NEW(int, 2 * team->ranks), *received = sent + team->ranks;
  for (int r = 0; r < team->ranks; r++) {
    sent[r] = (int)made_by(ensemble, team->rank, first + team_share(team, r, count),
                           first + team_share(team, r + 1, count));
    received[r] = (int)made_by(ensemble, r, from, to);
  }
  for (Column column = 0; column < COLUMN_COUNT; column++) {
    if (!table->data[column])
      continue;
    const size_t bytes = row_bytes(table->shape[column]);
    char *arrived = allocate(to - from, bytes);
    team_deal(team, bytes, made.data[column], sent, arrived, received);
    interleave(ensemble, from, to, bytes, arrived, table_at(table, column, row));
    free(arrived);
  }
  free(sent);
  table_destroy(&made);
}

static void move_states(Ensemble *ensemble, TeamDirection direction) {
  const Job *job = ensemble->job;
  team_move_shares(ensemble->team, direction, ensemble->states.sites, state_bytes(&job->model),
                   job->sample.chains);
  team_move_shares(ensemble->team, direction, ensemble->states.tallies, sizeof(LanesTally),
                   job->sample.chains);
}

void ensemble_gather(Ensemble *ensemble) {
  move_states(ensemble, TEAM_TO_RANK_0);
}

void ensemble_scatter(Ensemble *ensemble) {
  move_states(ensemble, TEAM_FROM_RANK_0);
}
