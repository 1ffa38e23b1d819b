/* The sampling loop. Ranks draw in short rounds, so that they can stop soon, and hold the samples
 * until their tables are full or a checkpoint is due. Then they write them as one segment. */
#include "app/needs.h"
#include "app/run.h"
#include "app/stop.h"
#include "base/base.h"
#include "store/sample_writer.h"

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
  int64_t round_rows; /* each rank draws a multiple of them in a round */
  SampleTable table;
  SampleTotals drawn;
  int64_t rows_taken; /* of every rank's table */
  int rounds;
  Piece pieces[MAX_ROUNDS];
  WeightSums glimpse; /* of some of this rank's weights, for the progress line */
} SampleLoop;

/* The rows for each rank, after a round of so many has taken `seconds`. */
static int64_t next_round(const SampleLoop *loop, int64_t rows, double seconds) {
  const SampleOptions *options = &loop->run->job->sample;
  double aim = ROUND_SECONDS;
  if (options->time != NO_LIMIT)
    aim = fmin(aim, options->time - loop->drawn.seconds);
  const double fitting = (double)rows * fmin(aim / seconds, 8);
  return MAX((int64_t)fitting / loop->round_rows, 1) * loop->round_rows;
}

/* Sees the source through the work that comes before a fill, and saves it on the way. */
static bool work_through(Run *run, SampleRange range, LanesError *error) {
  Source *source = run->source;
  if (!source->ops->work_on)
    return true;
  double saved_at = clock_seconds();
  for (double done = 0; (done = source->ops->work_on(source, range)) < 1;) {
    const Pulse pulse = stop_pulse(run->job, run->team);
    const bool stopping = pulse.signal || pulse.overdue;
    double unsaved = clock_seconds() - saved_at;
    team_max(run->team, &unsaved, 1);
    if (stopping || unsaved >= run->job->checkpoint_every) {
      if (!source->ops->save_work(source, &run->claim, error))
        return false;
      saved_at = clock_seconds();
    }
    if (stopping)
      return stop_report(&pulse, "in the pilot for resampling", error);
    if (!progress_due(&run->progress, pulse.now))
      continue;
    if (range.count == 0)
      progress_update(&run->progress, "pilot for resampling: %.0f%%", 100 * done);
    else
      progress_update(&run->progress, "sample: %" PRId64 ", and %.0f%% of the next %" PRId64,
                      range.first, 100 * done, range.count);
  }
  return true;
}

/* A round that fails leaves no trace in the table. */
static bool draw_round(SampleLoop *loop, int64_t rows, LanesError *error) {
  Source *source = loop->run->source;
  const Team *team = source->team;
  const Job *job = loop->run->job;
  const int64_t first = loop->drawn.count, granule = source->ops->granule(job);
  /* After a limit has been raised, a short round completes the last granule. */
  int64_t count = first % granule ? granule - first % granule : rows * team->ranks;
  if (job->sample.count != NO_LIMIT)
    count = MIN(count, job->sample.count - first);
  if (!work_through(loop->run, (SampleRange){first, count}, error) ||
      !source->ops->fill(source, first, count, &loop->table, loop->rows_taken, error))
    return false;
  const int64_t start = team_share(team, team->rank, count);
  loop->pieces[loop->rounds++] =
      (Piece){first + start, team_share(team, team->rank + 1, count) - start, loop->rows_taken};
  loop->rows_taken += rows;
  loop->drawn.count += count;
  return true;
}

static SampleWriter writer_of(const Run *run, int64_t first, SampleTotals totals) {
  return (SampleWriter){run->record,       run->source->ops->arrays(run->source, IN_PART),
                        run->examples,     {first, 0, totals, run->probes},
                        .team = run->team, .claim = &run->claim};
}

static bool commit(SampleLoop *loop, LanesError *error) {
  Run *run = loop->run;
  if (loop->rounds == 0)
    return true;
  if (!run->source->ops->gather(run->source, error))
    return false;
  SampleWriter writer = writer_of(run, run->samples.count, loop->drawn);
  if (!sample_writer_begin(&writer, error))
    return false;
  for (const Piece *piece = loop->pieces; piece < loop->pieces + loop->rounds; piece++)
    sample_writer_put(&writer, &loop->table, piece->row, piece->first, piece->count);
  loop->rounds = 0;
  loop->rows_taken = 0;
  run->samples = loop->drawn;
  if (!sample_writer_commit(&writer, error))
    return false;
  if (run->team->rank == 0)
    claim_remove_populations(&run->claim, run->samples.count);
  return true;
}

static double glimpse_ess(SampleLoop *loop) {
  enum { GLIMPSE = 4096 };
  const Job *job = loop->run->job;
  const Piece *piece = &loop->pieces[loop->rounds - 1];
  const double *log_q = table_at(&loop->table, COLUMN_LOG_Q, piece->row);
  const double *energy = table_at(&loop->table, COLUMN_ENERGY, piece->row);
  double log_w[GLIMPSE];
  const int64_t count = MIN(piece->count, GLIMPSE);
  SIMD(weigh_samples)(job->model.beta, energy, count, memcpy(log_w, log_q, count * sizeof *log_w));
  const WeightSums latest = weights_of(log_w, count);
  weights_merge(&loop->glimpse, &latest);
  return weights_ess(&loop->glimpse);
}

static void show_progress(SampleLoop *loop) {
  const Job *job = loop->run->job;
  char ess[32] = "";
  if (job_sampling(job).is_proposed)
    append(ess, sizeof ess, "ESS %.3f, ", glimpse_ess(loop));

  const SampleTotals *drawn = &loop->drawn;
  const double rate = (double)drawn->count / drawn->seconds;
  const double left =
      fmin(job->sample.count == NO_LIMIT ? NAN : (double)(job->sample.count - drawn->count) / rate,
           job->sample.time == NO_LIMIT ? NAN : job->sample.time - drawn->seconds);
  progress_update(&loop->run->progress, "sample: %" PRId64 ", %.3g a second, %s%s left",
                  drawn->count, rate, ess, duration_text(left).text);
}

static bool report_stop(const Run *run, const Pulse *pulse, LanesError *error) {
  return stop_report(pulse, path_of("after %" PRId64 " samples", run->samples.count).text, error);
}

static bool draw_all(SampleLoop *loop, LanesError *error) {
  Run *run = loop->run;
  Pulse last = stop_pulse(run->job, run->team);
  double saved_at = last.now, round_start = last.now;
  for (int64_t rows = loop->round_rows;;) {
    rows = MIN(rows, loop->table.capacity - loop->rows_taken);
    const bool is_whole = draw_round(loop, rows, error);
    const Pulse pulse = stop_pulse(run->job, run->team);
    if (!is_whole)
      return error->status == LANES_STOPPED && commit(loop, error) &&
             report_stop(run, &pulse, error);
    loop->drawn.seconds += pulse.now - last.now;
    loop->drawn.core_seconds += (pulse.now - last.now) * run->team->workers;
    const double round_seconds = pulse.now - round_start;
    rows = next_round(loop, rows, round_seconds);
    last = pulse;
    round_start = pulse.now;
    if (progress_due(&run->progress, pulse.now))
      show_progress(loop);

    const bool complete = samples_complete(&run->job->sample, &loop->drawn);
    const bool stopping = pulse.signal || pulse.overdue;
    const bool is_due = pulse.now + round_seconds - saved_at >= run->job->checkpoint_every;
    if (complete || stopping || is_due || loop->rows_taken == loop->table.capacity ||
        loop->rounds == MAX_ROUNDS) {
      if (!commit(loop, error))
        return false;
      saved_at = round_start = stop_pulse(run->job, run->team).now;
    }
    if (complete)
      return true;
    if (stopping)
      return report_stop(run, &pulse, error);
  }
}

static bool draw_missing(Run *run, LanesError *error) {
  if (samples_complete(&run->job->sample, &run->samples))
    return true;
  SampleLoop loop = {.run = run,
                     .round_rows = needs_round_rows(run->job, run->team),
                     .table = table_create(run->job, needs_table_rows(run->job, run->team)),
                     .drawn = run->samples};
  const bool ok = draw_all(&loop, error);
  table_destroy(&loop.table);
  return ok;
}

static bool run_pilot(Run *run, LanesError *error) {
  const ResamplingChoice *resampled = &run->job->resampled;
  if (run->samples.count > 0)
    return true;
  const double start = clock_seconds();
  if (!work_through(run, (SampleRange){0}, error))
    return false;
  if (job_is_resampled(run->job))
    progress_note(
        &run->progress,
        "pilot: var(log w) is %.3g, so populations of %.0f are resampled at %.0f stops (%s)",
        weights_variance(&resampled->pilot), resampled->population, resampled->stops,
        duration_text(clock_seconds() - start).text);
  return true;
}

/* Later parts take the probes over from the first. */
static bool probe(Run *run, LanesError *error) {
  if (!run->source->ops->probe || run->samples.count > 0)
    return true;
  if (progress_due(&run->progress, stop_pulse(run->job, run->team).now))
    progress_update(&run->progress, "check: against short chains");
  run->source->ops->probe(run->source, &run->probes);
  const Pulse pulse = stop_pulse(run->job, run->team);
  return !pulse.signal || stop_report(&pulse, "before sampling", error);
}

static bool take_examples(Run *run, LanesError *error) {
  if (!run->source->ops->gather(run->source, error))
    return false;
  if (run->team->rank == 0) {
    const Model model = job_example_model(run->job);
    run->examples = NEW(float, (EXAMPLE_COUNT * model_sites(&model)));
    run->source->ops->examples(run->source, EXAMPLE_COUNT, run->examples);
  }
  return true;
}

/* On rank 0. */
static bool read_last_state(Run *run, LanesError *error) {
  const StateArrays arrays = run->source->ops->arrays(run->source, IN_PART);
  SampleSet *set = samples_open(run->job->output, error);
  const bool ok = set && samples_read_state(set, &arrays, error);
  samples_close(set);
  return ok;
}

/* Only now, for the checkpoint and the examples keep the state that sampling starts from. */
static bool resume(Run *run, LanesError *error) {
  if (run->samples.count == 0)
    return true;
  if (!team_agree(run->team, run->team->rank > 0 || read_last_state(run, error), error))
    return false;
  run->source->ops->scatter(run->source);
  return true;
}

bool run_sample(Run *run, LanesError *error) {
  const Pulse pulse = stop_pulse(run->job, run->team);
  if (pulse.signal || (pulse.overdue && run->has_trained))
    return stop_report(&pulse, "before sampling", error);
  if (!run_pilot(run, error) || !probe(run, error) || !take_examples(run, error) ||
      !resume(run, error) || !draw_missing(run, error))
    return false;
  SampleWriter whole = writer_of(run, 0, run->samples);
  if (!sample_writer_join(&whole, error))
    return false;
  progress_note(&run->progress,
                "sampled: %" PRId64 " in %s; for the results, give analyze the folder %s",
                run->samples.count, duration_text(run->samples.seconds).text, run->job->output);
  return true;
}
