/* The chains' samples, and their way to the rank that stores them. */
#include "source/chains.h"
#include "source/recorder.h"

#include <omp.h>
#include <string.h>

static Tally pooled_tally(const Chains *chains) {
  double sums[2] = {0};
  for (int own = 0; own < chains->count; own++) {
    sums[0] += chains->tallies[own].updates;
    sums[1] += chains->tallies[own].total;
  }
  team_sum(chains->source.team, sums, COUNT_OF(sums));
  return (Tally){sums[0], sums[1], 0};
}

static int64_t first_chain_of(const Chains *chains, int rank) {
  return MIN(team_share(chains->source.team, rank, chains->groups) * chains->width,
             chains->job->sample.chains);
}

/* How many of the samples from `first` up to `end` come from the chains of rank r. */
static int64_t made_by(const Chains *chains, int r, int64_t first, int64_t end) {
  const int total = chains->job->sample.chains;
  const int64_t low = first_chain_of(chains, r), high = first_chain_of(chains, r + 1);
  return (end / total - first / total) * (high - low) + MIN(MAX(end % total, low), high) -
         MIN(MAX(first % total, low), high);
}

typedef struct {
  int64_t first, end, row; /* this rank's samples go, in order, into the rows from `row` on */
  const SampleTable *table;
  Tally tuning;
} Round;

/* A group moves when its first chain's sample is due. The others' may fall into the next round. */
static void run_group(const Chains *chains, int own, const Round *round, void *state,
                      Recorder *recorder) {
  const Job *job = chains->job;
  const int total = job->sample.chains, low = (chains->first + own) * chains->width;
  const int lanes = MIN(chains->width, total - low), rank = chains->source.team->rank;
  int64_t row = -1;
  const int64_t others = first_chain_of(chains, rank + 1) - first_chain_of(chains, rank) - lanes;
  for (int64_t i = round->first - round->first % total + low; i < round->end; i += total) {
    const int64_t from = MAX(i, round->first), count = MIN(i + lanes, round->end) - from;
    if (count <= 0)
      continue;
    row = row < 0 ? round->row + made_by(chains, rank, round->first, from) : row;
    const UpdateCall call = {&job->update_options, &round->tuning, NULL,
                             chains_stream(job, LANES_FOR_SAMPLING, i), job->sample.every};
    if (from == i)
      job->update->sweep(&job->model, &call, state, chains->work[omp_get_thread_num()]);
    if (chains->width == 1)
      recorder_put_state(recorder, state, round->table, row);
    else
      recorder_put_tile(recorder, &(LanesTile){.sites = state}, (int)(from - i), (int)count,
                        round->table, row);
    row += count + others;
  }
}

static bool run_chains(Chains *chains, int64_t first, int64_t end, const SampleTable *table,
                       int64_t row) {
  const Round round = {first, end, row, table, pooled_tally(chains)};
  void *copy = chains->job->sample.every > 1 || chains->width > 1 ? chains_back_up(chains) : NULL;
#pragma omp parallel num_threads(chains->source.team->threads)
  {
    /* Small lattices share cache lines, so each thread sweeps a copy of its own. */
    void *state = allocate(chains->bytes + 64, 1);
    Recorder recorder = recorder_create(chains->job);
#pragma omp for schedule(dynamic)
    for (int own = 0; own < chains->count; own++) {
      memcpy(state, chains_state(chains, own), chains->bytes);
      run_group(chains, own, &round, state, &recorder);
      memcpy(chains_state(chains, own), state, chains->bytes);
    }
    recorder_flush(&recorder, table);
    recorder_destroy(&recorder);
    free(state);
  }
  return !copy || chains_keep(chains, copy);
}

/* `arrived` holds the samples from `first` up to `end`, sorted by the rank that made them. */
static void interleave(const Chains *chains, int64_t first, int64_t end, size_t bytes,
                       const char *arrived, char *rows) {
  const int total = chains->job->sample.chains;
  for (int r = 0; r < chains->source.team->ranks; r++) {
    const int64_t low = first_chain_of(chains, r), high = first_chain_of(chains, r + 1);
    for (int64_t sweep = first - first % total; sweep < end; sweep += total) {
      const int64_t from = MAX(sweep + low, first), to = MIN(sweep + high, end);
      if (from < to) {
        memcpy(rows + (from - first) * bytes, arrived, (to - from) * bytes);
        arrived += (to - from) * bytes;
      }
    }
  }
}

static void deal(const Chains *chains, int64_t first, int64_t count, const SampleTable *made,
                 const SampleTable *table, int64_t row) {
  const Team *team = chains->source.team;
  const int64_t from = first + team_share(team, team->rank, count);
  const int64_t to = first + team_share(team, team->rank + 1, count);
  int *sent = NEW(int, 2 * team->ranks), *received = sent + team->ranks;
  for (int r = 0; r < team->ranks; r++) {
    sent[r] = (int)made_by(chains, team->rank, first + team_share(team, r, count),
                           first + team_share(team, r + 1, count));
    received[r] = (int)made_by(chains, r, from, to);
  }
  for (Column column = 0; column < COLUMN_COUNT; column++) {
    if (!table->data[column])
      continue;
    const size_t bytes = row_bytes(table->shape[column]);
    char *arrived = allocate(to - from, bytes);
    team_deal(team, bytes, made->data[column], sent, arrived, received);
    interleave(chains, from, to, bytes, arrived, table_at(table, column, row));
    free(arrived);
  }
  free(sent);
}

bool chains_fill(Source *source, int64_t first, int64_t count, const SampleTable *table,
                 int64_t row, LanesError *error) {
  Chains *chains = (Chains *)source;
  const bool is_alone = source->team->ranks == 1;
  SampleTable made =
      is_alone
          ? (SampleTable){0}
          : table_create(chains->job, made_by(chains, source->team->rank, first, first + count));
  const bool ok =
      run_chains(chains, first, first + count, is_alone ? table : &made, is_alone ? row : 0);
  if (ok && !is_alone)
    deal(chains, first, count, &made, table, row);
  table_destroy(&made);
  return ok || LANES_FAIL(error, LANES_STOPPED, "stopped by a signal");
}
