#include "source/chains.h"

#include "base/base.h"
#include "source/recorder.h"
#include "update/state.h"

#include <omp.h>
#include <string.h>

double chains_bytes(const Job *job, int threads) {
  return (double)job->sample.chains * (double)state_bytes(&job->model) +
         (double)threads * (double)job->chain->work_bytes(&job->model);
}

static char *state_of(const Chains *all, int own) {
  return all->states.sites + (size_t)own * state_bytes(&all->job->model);
}

/* A sweep takes all 32 lanes of the stream. */
static LanesStream stream_of(const Job *job, LanesPurpose purpose, int64_t index) {
  return (LanesStream){job->seed, purpose, (uint64_t)index * LANES_TILE};
}

Chains *chains_create(const Job *job, const Team *team) {
  const int chains = job->sample.chains, first = (int)team_share(team, team->rank, chains);
  const int count = (int)team_share(team, team->rank + 1, chains) - first;
  const int room = team->rank == 0 ? chains : count;
  Chains *all = NEW(Chains, 1);
  *all = (Chains){job,
                  team,
                  first,
                  count,
                  {allocate(room, state_bytes(&job->model)), NEW(Tally, room)},
                  NEW(void *, team->threads)};
#pragma omp parallel for schedule(static, 1) num_threads(team->threads)
  for (int k = 0; k < team->threads; k++) {
    all->work[k] = allocate(1, job->chain->work_bytes(&job->model));
    job->chain->start_work(&job->model, all->work[k]);
  }
  for (int own = 0; own < count; own++) {
    const LanesStream stream = stream_of(job, LANES_FOR_HOT_STARTS, first + own);
    state_start(&job->model, (first + own) % 2 ? START_HOT : START_COLD, &stream,
                state_of(all, own));
  }
  return all;
}

void chains_destroy(Chains *all) {
  if (!all)
    return;
  for (int k = 0; k < all->team->threads; k++)
    free(all->work[k]);
  free((void *)all->work);
  free(all->states.tallies);
  free(all->states.sites);
  free(all);
}

void chains_thermalize(Chains *all, int64_t sweep) {
  const Job *job = all->job;
  /* What came before half time remembers the start. */
  for (int own = 0; sweep == job->train.steps / 2 && own < all->count; own++)
    all->states.tallies[own].updates = all->states.tallies[own].total = 0;
#pragma omp parallel for schedule(dynamic) num_threads(all->team->threads)
  for (int own = 0; own < all->count; own++) {
    const LanesStream stream =
        stream_of(job, LANES_FOR_TRAINING, sweep * job->sample.chains + all->first + own);
    const UpdateCall settings = {&job->chain_options, NULL, &all->states.tallies[own], stream};
    job->chain->sweep(&job->model, &settings, state_of(all, own), all->work[omp_get_thread_num()]);
  }
}

static Tally pooled_tally(const Chains *all) {
  double sums[2] = {0};
  for (int own = 0; own < all->count; own++) {
    sums[0] += all->states.tallies[own].updates;
    sums[1] += all->states.tallies[own].total;
  }
  team_sum(all->team, sums, COUNT_OF(sums));
  return (Tally){sums[0], sums[1], 0};
}

/* How many of the samples from `first` up to `end` come from the chains of rank r. */
static int64_t made_by(const Chains *all, int r, int64_t first, int64_t end) {
  const int chains = all->job->sample.chains;
  const int64_t low = team_share(all->team, r, chains);
  const int64_t high = team_share(all->team, r + 1, chains);
  return (end / chains - first / chains) * (high - low) + MIN(MAX(end % chains, low), high) -
         MIN(MAX(first % chains, low), high);
}

/* This rank's samples go, in order, into the rows from `row` on. */
static void run_chains(Chains *all, int64_t first, int64_t end, const SampleTable *table,
                       int64_t row) {
  const Job *job = all->job;
  const int chains = job->sample.chains;
  const Tally tuning = pooled_tally(all);
#pragma omp parallel num_threads(all->team->threads)
  {
    /* Small lattices share cache lines, so each thread sweeps a copy of its own. */
    const size_t bytes = state_bytes(&job->model);
    void *state = allocate(bytes + 64, 1);
    Recorder recorder = recorder_create(job);
#pragma omp for schedule(dynamic)
    for (int own = 0; own < all->count; own++) {
      memcpy(state, state_of(all, own), bytes);
      const int64_t start = first + (all->first + own + chains - first % chains) % chains;
      int64_t next = row + made_by(all, all->team->rank, first, start);
      for (int64_t i = start; i < end; i += chains, next += all->count) {
        const UpdateCall sweep = {&job->chain_options, &tuning, NULL,
                                  stream_of(job, LANES_FOR_SAMPLING, i)};
        job->chain->sweep(&job->model, &sweep, state, all->work[omp_get_thread_num()]);
        recorder_put_state(&recorder, state, table, next);
      }
      memcpy(state_of(all, own), state, bytes);
    }
    recorder_flush(&recorder, table);
    recorder_destroy(&recorder);
    free(state);
  }
}

/* `arrived` holds the samples from `first` up to `end`, sorted by the rank that made them. */
static void interleave(const Chains *all, int64_t first, int64_t end, size_t bytes,
                       const char *arrived, char *rows) {
  const int chains = all->job->sample.chains;
  for (int r = 0; r < all->team->ranks; r++) {
    const int64_t low = team_share(all->team, r, chains);
    const int64_t high = team_share(all->team, r + 1, chains);
    for (int64_t sweep = first - first % chains; sweep < end; sweep += chains) {
      const int64_t from = MAX(sweep + low, first), to = MIN(sweep + high, end);
      if (from < to) {
        memcpy(rows + (from - first) * bytes, arrived, (to - from) * bytes);
        arrived += (to - from) * bytes;
      }
    }
  }
}

void chains_fill(Chains *all, int64_t first, int64_t count, const SampleTable *table, int64_t row) {
  const Team *team = all->team;
  if (team->ranks == 1) {
    run_chains(all, first, first + count, table, row);
    return;
  }
  SampleTable made = table_create(all->job, made_by(all, team->rank, first, first + count));
  run_chains(all, first, first + count, &made, 0);

  const int64_t from = first + team_share(team, team->rank, count);
  const int64_t to = first + team_share(team, team->rank + 1, count);
  int *sent = NEW(int, 2 * team->ranks), *received = sent + team->ranks;
  for (int r = 0; r < team->ranks; r++) {
    sent[r] = (int)made_by(all, team->rank, first + team_share(team, r, count),
                           first + team_share(team, r + 1, count));
    received[r] = (int)made_by(all, r, from, to);
  }
  for (Column column = 0; column < COLUMN_COUNT; column++) {
    if (!table->data[column])
      continue;
    const size_t bytes = row_bytes(table->shape[column]);
    char *arrived = allocate(to - from, bytes);
    team_deal(team, bytes, made.data[column], sent, arrived, received);
    interleave(all, from, to, bytes, arrived, table_at(table, column, row));
    free(arrived);
  }
  free(sent);
  table_destroy(&made);
}

static void move_states(Chains *all, TeamDirection direction) {
  const Job *job = all->job;
  team_move_shares(all->team, direction, all->states.sites, state_bytes(&job->model),
                   job->sample.chains);
  team_move_shares(all->team, direction, all->states.tallies, sizeof(Tally), job->sample.chains);
}

void chains_gather(Chains *all) {
  move_states(all, TEAM_TO_RANK_0);
}

void chains_scatter(Chains *all) {
  move_states(all, TEAM_FROM_RANK_0);
}
