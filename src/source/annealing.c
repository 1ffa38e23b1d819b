#include "source/annealing.h"

#include "source/annealing_pilot.h"
#include "source/annealing_run.h"
#include "source/recorder.h"
#include "store/samples.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct {
  Source source;
  Pilot pilot;
  /* Only rank 0 keeps these up to date. */
  CurveRows blocks;
  float *examples; /* members of the pilot's latest population, as [example][site] */
} Annealing;

static int64_t granule(const Job *job) {
  return annealing_resamples(job) ? job->sample.population : LANES_TILE;
}

static bool needs(const Job *job, const Team *team, double table_bytes, SourceNeeds *result,
                  LanesError *error) {
  (void)error;
  const Model *model = &job->model;
  const double size = (double)granule(job), row = (double)curve_row_bytes(model);
  const double own = table_bytes / (double)sample_bytes(job) / size + 1;
  const double in_run = job->sample.count == NO_LIMIT ? INFINITY : (double)job->sample.count / size;
  const double gathered = fmin(own * team->ranks, in_run + 1); /* populations, on rank 0 */
  const double shown = (double)EXAMPLE_COUNT * model_sites(model) * sizeof(float);
  const double filling =
      team->threads * population_bytes(model, (int)size) + (own + gathered) * row;
  *result = (SourceNeeds){.memory = fmax(filling, population_bytes(model, pilot_size(job))) +
                                    CURVE_BLOCKS * row + shown,
                          .checkpoint = sizeof(Pilot) + shown,
                          .part = sizeof(AnnealingSchedule) + CURVE_BLOCKS * row};
  return true;
}

static Source *create(RunRecord *record, const Team *team) {
  Annealing *self = NEW(Annealing, 1);
  self->source = (Source){&annealing_ops, record, team};
  self->blocks = curve_rows_create(&record->job.model, CURVE_BLOCKS);
  self->examples = NEW(float, (size_t)EXAMPLE_COUNT *model_sites(&record->job.model));
  return &self->source;
}

static void destroy(Source *source) {
  Annealing *self = (Annealing *)source;
  if (!self)
    return;
  free(self->examples);
  free(self->blocks.values);
  free(self);
}

static StateArrays arrays(Source *source, StatePlace place) {
  Annealing *self = (Annealing *)source;
  if (place == IN_PART)
    return curve_state_arrays(&self->pilot.schedule, &self->blocks);
  const RowShape sites = {STORE_FLOAT, .width = model_sites(&source->record->job.model)};
  return (StateArrays){
      2,
      {{"annealing/pilot", {.type = STORE_DOUBLE}, sizeof(Pilot) / sizeof(double), &self->pilot},
       {"annealing/examples", sites, EXAMPLE_COUNT, self->examples}}};
}

static bool gather(Source *source, LanesError *error) {
  (void)source;
  (void)error;
  return true;
}

static void scatter(Source *source) {
  Pilot *pilot = &((Annealing *)source)->pilot;
  RunRecord *record = source->record;
  team_broadcast(source->team, pilot, sizeof *pilot);
  if (pilot->is_done) {
    record->job.sample.sweeps = (int64_t)pilot->schedule.sweeps;
    record->job.train.steps = record->training.step;
  }
}

static void advance(Source *source, Preparation which) {
  (void)which;
  Annealing *self = (Annealing *)source;
  RunRecord *record = source->record;
  bool is_whole = source->team->rank == 0 &&
                  pilot_try(&record->job, record->training.step, &self->pilot, self->examples);
  team_wait_quietly(source->team);
  team_broadcast(source->team, &is_whole, sizeof is_whole);
  record->training.step += is_whole;
  scatter(source);
}

static SourceText describe(const Source *source, Preparation which, bool has_ended) {
  (void)which;
  const Pilot *pilot = &((const Annealing *)source)->pilot;
  const Job *job = &source->record->job;
  SourceText line = {"pilot: first trial"};
  if (pilot->sweeps > 0)
    snprintf(line.text, sizeof line.text, "%s %.0f sweeps leave %.0f effective %s of %d%s",
             has_ended ? "pilot done:" : "pilot:", pilot->sweeps, pilot->families,
             annealing_resamples(job) ? "families" : "samples", pilot_size(job),
             has_ended && pilot->families < pilot_target(job) / 4
                 ? ", which is few; raise sample.sweeps"
                 : "");
  return line;
}

static int greatest_common_divisor(int a, int b) {
  while (b > 0) {
    const int rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

/* Steps round all of so many tiles, and keeps those that follow each other far apart. */
static int tile_stride(int tiles) {
  int stride = (int)(0.382 * tiles) + 1;
  while (greatest_common_divisor(stride, tiles) > 1)
    stride++;
  return stride;
}

static void record_lanes(const Population *population, int tile, int first, int count,
                         Recorder *recorder, const SampleTable *table, int64_t row) {
  LanesTile members = {.sites = population_tile(population, tile)};
  Measurement measured;
  model_measure(population->model, members.sites, &measured);
  for (int l = first; l < first + count; l++)
    members.log_q[l] = -population->model->beta * measured.energy[l] -
                       (population->log_z + population->log_w[tile * LANES_TILE + l]);
  recorder_put_tile(recorder, &members, first, count, table, row);
}

/* Records the population's samples from `from` up to `to`. They go round the members from a random
 * one on, so each is a fair sample, wherever a run ends. */
static void hand_out(Population *population, int from, int to, Recorder *recorder,
                     const SampleTable *table, int64_t row) {
  const int start = (int)(population_uniform(population) * population->size);
  const int stride = tile_stride(population->tile_count);
  int tile = start / LANES_TILE;
  for (int sample = -(start % LANES_TILE); sample < to;) {
    const int lanes = MIN(population->size - tile * LANES_TILE, LANES_TILE);
    const int first = MAX(sample, from), end = MIN(sample + lanes, to);
    if (first < end)
      record_lanes(population, tile, first - sample, end - first, recorder, table,
                   row + first - from);
    sample += lanes;
    tile = (tile + stride) % population->tile_count;
  }
}

/* Anneals each population that has samples from `first` up to `end`. Those that start there get a
 * row of `curves` each. */
static bool anneal_share(const Annealing *self, int64_t first, int64_t end,
                         const SampleTable *table, int64_t row, const CurveRows *curves) {
  const Job *job = &self->source.record->job;
  const AnnealingSchedule *schedule = &self->pilot.schedule;
  const int64_t size = granule(job), last = first < end ? (end - 1) / size : -1;
  bool is_whole = true;
#pragma omp parallel num_threads(self->source.team->threads) reduction(&& : is_whole)
  {
    Population *population = NULL;
    Recorder recorder = recorder_create(job);
#pragma omp for schedule(dynamic)
    for (int64_t p = first / size; p <= last; p++) {
      KnotSums sums[MAX_KNOTS];
      is_whole = is_whole && !stop_signal;
      if (!is_whole)
        continue;
      population = population ? population : population_create(&job->model, (int)size);
      population_start(population, job->seed, LANES_FOR_SAMPLING, p);
      is_whole = annealing_run(population, schedule, sums, NULL);
      if (!is_whole)
        continue;
      const int64_t from = MAX(first, p * size), to = MIN(end, (p + 1) * size);
      hand_out(population, (int)(from - p * size), (int)(to - p * size), &recorder, table,
               row + from - first);
      for (int k = 0; from == p * size && k < schedule->knot_count; k++)
        curve_rows_add(curves, p - CEIL_DIV(first, size), k, &sums[k]);
    }
    recorder_destroy(&recorder);
    population_destroy(population);
  }
  return is_whole;
}

/* The first population that starts in rank r's share, or later. */
static int64_t first_population(const Source *source, int r, int64_t first, int64_t count) {
  return CEIL_DIV(first + team_share(source->team, r, count), granule(&source->record->job));
}

/* Rank 0 adds all ranks' curves in the order of the populations, which fixes the rounding. */
static void add_curves(Annealing *self, int64_t first, int64_t count, const CurveRows *own) {
  const Source *source = &self->source;
  const Team *team = source->team;
  const Model *model = &source->record->job.model;
  const int64_t start = first_population(source, 0, first, count);
  const int64_t total =
      team->rank == 0 ? first_population(source, team->ranks, first, count) - start : 0;
  int *sent = NEW(int, 2 * team->ranks), *received = sent + team->ranks;
  for (int r = 0; r < team->ranks; r++) {
    const int made = (int)(first_population(source, r + 1, first, count) -
                           first_population(source, r, first, count));
    sent[0] += r == team->rank ? made : 0;
    received[r] = team->rank == 0 ? made : 0;
  }
  const CurveRows all = team->ranks > 1 ? curve_rows_create(model, total) : *own;
  if (team->ranks > 1)
    team_deal(team, curve_row_bytes(model), own->values, sent, all.values, received);
  for (int64_t i = 0; i < total; i++) {
    for (int k = 0; k < self->pilot.schedule.knot_count; k++) {
      const KnotSums sums = curve_rows_get(&all, i, k);
      curve_rows_add(&self->blocks, (start + i) % CURVE_BLOCKS, k, &sums);
    }
  }
  if (team->ranks > 1)
    free(all.values);
  free(sent);
}

static bool fill(Source *source, int64_t first, int64_t count, const SampleTable *table,
                 int64_t row, LanesError *error) {
  Annealing *self = (Annealing *)source;
  const Team *team = source->team;
  const CurveRows curves = curve_rows_create(
      &source->record->job.model, first_population(source, team->rank + 1, first, count) -
                                      first_population(source, team->rank, first, count));
  bool ok = anneal_share(self, first + team_share(team, team->rank, count),
                         first + team_share(team, team->rank + 1, count), table, row, &curves);
  ok = team_agree(team, ok || LANES_FAIL(error, LANES_STOPPED, "stopped while annealing"), error);
  if (ok)
    add_curves(self, first, count, &curves);
  free(curves.values);
  return ok;
}

static void examples(Source *source, int count, float *sites) {
  const Annealing *self = (const Annealing *)source;
  const size_t site_count = model_sites(&source->record->job.model);
  for (int k = 0; k < count; k++)
    memcpy(sites + k * site_count, self->examples + k % EXAMPLE_COUNT * site_count,
           site_count * sizeof *sites);
}

const SourceOps annealing_ops = {
    .step_name = "pilot trial",
    .steps_name = "pilot trials",
    .needs = needs,
    .granule = granule,
    .create = create,
    .destroy = destroy,
    .arrays = arrays,
    .gather = gather,
    .scatter = scatter,
    .advance = advance,
    .describe = describe,
    .examples = examples,
    .fill = fill,
};
