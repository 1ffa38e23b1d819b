/* The sampling loop. Ranks draw in short rounds, so that they can stop soon, and hold the samples
 * until their tables are full or a checkpoint is due. Then they write them as one segment. */
#include "app/needs.h"
#include "app/run.h"
#include "app/stop.h"
#include "base/base.h"
#include "source/drawer.h"
#include "store/sample_writer.h"
#include "update/state.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MAX_ROUNDS = 4096 };

static const double ROUND_SECONDS = 0.2;

/* This rank's part of one round. */
typedef struct {
  int64_t first, count, row;
} Piece;

typedef struct {
  Run *run;
  Drawer *drawer; /* NULL for chains */
  SampleTable table;
  SampleTotals drawn;
  int64_t rows_taken; /* of every rank's table */
  int rounds;
  Piece pieces[MAX_ROUNDS];
  WeightSums glimpse; /* of some of this rank's weights, for the progress line */
} Sampling;

/* Rounds are sized in tiles for each rank. */
static int64_t next_round(const Sampling *sampling, int64_t tiles, double seconds) {
  const Run *run = sampling->run;
  const int64_t threads = CEIL_DIV(run->team->workers, run->team->ranks);
  double aim = ROUND_SECONDS;
  if (run->job->sample.time != NO_LIMIT)
    aim = fmin(aim, run->job->sample.time - sampling->drawn.seconds);
  const double fitting = (double)tiles * fmin(aim / seconds, 8);
  return MAX((int64_t)fitting / threads, 1) * threads;
}

static bool draw_round(Sampling *sampling, int64_t tiles, LanesError *error) {
  const Team *team = sampling->run->team;
  const SampleOptions *options = &sampling->run->job->sample;
  int64_t count = tiles * LANES_TILE * team->ranks;
  if (options->count != NO_LIMIT)
    count = MIN(count, options->count - sampling->drawn.count);
  const int64_t start = team_share(team, team->rank, count);
  const Piece piece = {sampling->drawn.count + start,
                       team_share(team, team->rank + 1, count) - start, sampling->rows_taken};
  sampling->pieces[sampling->rounds++] = piece;
  sampling->rows_taken += tiles * LANES_TILE;
  sampling->drawn.count += count;
  if (!sampling->drawer) {
    chains_fill(sampling->run->chains, sampling->drawn.count - count, count, &sampling->table,
                piece.row);
    return true;
  }
  const bool ok =
      drawer_fill(sampling->drawer, piece.first, piece.count, &sampling->table, piece.row) ||
      LANES_FAIL(error, LANES_FAILED, "the net gave a log q that is not finite");
  return team_agree(team, ok, error);
}

static SampleWriter writer_of(const Run *run, int64_t first, SampleTotals totals) {
  return (SampleWriter){run->record,       run->chains ? &run->chains->states : NULL,
                        run->examples,     {first, 0, totals, run->probes},
                        .team = run->team, .claim = &run->claim};
}

static bool commit(Sampling *sampling, LanesError *error) {
  Run *run = sampling->run;
  if (run->chains)
    chains_gather(run->chains);
  SampleWriter writer = writer_of(run, run->samples.count, sampling->drawn);
  if (!sample_writer_begin(&writer, error))
    return false;
  for (const Piece *piece = sampling->pieces; piece < sampling->pieces + sampling->rounds; piece++)
    sample_writer_put(&writer, &sampling->table, piece->row, piece->first, piece->count);
  sampling->rounds = 0;
  sampling->rows_taken = 0;
  run->samples = sampling->drawn;
  return sample_writer_commit(&writer, error);
}

static double glimpse_ess(Sampling *sampling) {
  enum { GLIMPSE = 4096 };
  const Job *job = sampling->run->job;
  const Piece *piece = &sampling->pieces[sampling->rounds - 1];
  const double *log_q = table_at(&sampling->table, COLUMN_LOG_Q, piece->row);
  const double *energy = table_at(&sampling->table, COLUMN_ENERGY, piece->row);
  double log_w[GLIMPSE];
  const int64_t count = MIN(piece->count, GLIMPSE);
  SIMD(weigh_samples)(job->model.beta, energy, count, memcpy(log_w, log_q, count * sizeof *log_w));
  const WeightSums latest = weights_of(log_w, count);
  weights_merge(&sampling->glimpse, &latest);
  return weights_ess(&sampling->glimpse);
}

static void show_progress(Sampling *sampling) {
  const Job *job = sampling->run->job;
  char ess[32] = "";
  if (!job->chain)
    append(ess, sizeof ess, "ESS %.3f, ", glimpse_ess(sampling));

  const SampleTotals *drawn = &sampling->drawn;
  const double rate = (double)drawn->count / drawn->seconds;
  const double left =
      fmin(job->sample.count == NO_LIMIT ? NAN : (double)(job->sample.count - drawn->count) / rate,
           job->sample.time == NO_LIMIT ? NAN : job->sample.time - drawn->seconds);
  progress_update(&sampling->run->progress, "sample: %" PRId64 ", %.3g a second, %s%s left",
                  drawn->count, rate, ess, duration_text(left).text);
}

static bool draw_all(Sampling *sampling, LanesError *error) {
  Run *run = sampling->run;
  Pulse last = stop_pulse(run->job, run->team);
  double saved_at = last.now, round_start = last.now;
  for (int64_t tiles = next_round(sampling, 0, 1);;) {
    tiles = MIN(tiles, (sampling->table.capacity - sampling->rows_taken) / LANES_TILE);
    if (!draw_round(sampling, tiles, error))
      return false;
    const Pulse pulse = stop_pulse(run->job, run->team);
    sampling->drawn.seconds += pulse.now - last.now;
    sampling->drawn.core_seconds += (pulse.now - last.now) * run->team->workers;
    tiles = next_round(sampling, tiles, pulse.now - round_start);
    last = pulse;
    round_start = pulse.now;
    if (progress_due(&run->progress, pulse.now))
      show_progress(sampling);

    const bool complete = samples_complete(&run->job->sample, &sampling->drawn);
    const bool stopping = pulse.signal || pulse.overdue;
    if (complete || stopping || pulse.now - saved_at >= run->job->checkpoint_every ||
        sampling->rows_taken == sampling->table.capacity || sampling->rounds == MAX_ROUNDS) {
      if (!commit(sampling, error))
        return false;
      saved_at = round_start = stop_pulse(run->job, run->team).now;
    }
    if (complete)
      return true;
    if (stopping)
      return stop_report(&pulse, path_of("after %" PRId64 " samples", run->samples.count).text,
                         error);
  }
}

/* On rank 0: a net's first samples, or the first chains as they stand. */
static float *take_examples(const Run *run) {
  const Job *job = run->job;
  const int sites = model_sites(&job->model);
  float *examples = NEW(float, (sites * EXAMPLE_COUNT));
  for (int k = 0; run->chains && k < EXAMPLE_COUNT; k++)
    SIMD(state_values)(
        &job->model, run->chains->states.sites + k % job->sample.chains * state_bytes(&job->model),
        0, sites, examples + k * sites);
  if (run->chains)
    return examples;
  const Sampler *sampler = run->net->sampler;
  LanesTile tile = {.sites = NEW(LanesRow, sites)};
  void *work = sampler_work(sampler, false);
  sampler->ops->draw(sampler, run->net->weights, &(LanesStream){job->seed, LANES_FOR_SAMPLING, 0},
                     &tile, work);
  for (int i = 0; i < EXAMPLE_COUNT * sites; i++)
    examples[i] = tile.sites[i % sites].lane[i / sites];
  free(work);
  free(tile.sites);
  return examples;
}

bool run_sample(Run *run, LanesError *error) {
  const Job *job = run->job;
  const Pulse pulse = stop_pulse(job, run->team);
  if (pulse.signal || (pulse.overdue && run->has_trained))
    return stop_report(&pulse, "before sampling", error);
  bool ok = run->chains || run->samples.count > 0 || run_probes(run, error);
  if (run->chains)
    chains_gather(run->chains);
  run->examples = ok && run->team->rank == 0 ? take_examples(run) : NULL;
  if (ok && !samples_complete(&job->sample, &run->samples)) {
    Sampling sampling = {
        .run = run,
        .drawer = run->chains ? NULL
                              : drawer_create(run->net->sampler, run->net->weights, job,
                                              run->team->threads),
        .table = table_create(job, needs_table_rows(job, run->team)),
        .drawn = run->samples,
    };
    if (run->conditional)
      drawer_add_inner_sums(sampling.drawer, job, run->conditional->sampler,
                            run->conditional->weights);
    ok = draw_all(&sampling, error);
    table_destroy(&sampling.table);
    drawer_destroy(sampling.drawer);
  }
  SampleWriter whole = writer_of(run, 0, run->samples);
  if (!ok || !sample_writer_join(&whole, error))
    return false;
  progress_note(&run->progress,
                "sampled: %" PRId64 " in %s; for the results, give analyze the folder %s",
                run->samples.count, duration_text(run->samples.seconds).text, job->output);
  return true;
}
