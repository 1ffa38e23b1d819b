#include "source/chains.h"

#include "survey/survey.h"

#include <inttypes.h>
#include <string.h>

static size_t group_bytes(const Job *job) {
  return job->update->width == 1 ? state_bytes(&job->model)
                                 : model_sites(&job->model) * sizeof(LanesRow);
}

static int group_count(const Job *job) {
  return CEIL_DIV(job->sample.chains, job->update->width);
}

/* Samples pass through two more tables on the way to their rank. Each thread has a state or two. */
static bool find_needs(const Job *job, const Team *team, double table_bytes, SourceNeeds *needs,
                       LanesError *error) {
  const double state = (double)group_bytes(job), all = state * group_count(job);
  const double thread = 2 * state + (double)job->update->work_bytes(&job->model);
  (void)error;
  *needs = (SourceNeeds){2 * all + team->threads * thread + 2 * table_bytes, all, all, 0};
  return true;
}

static int64_t granule(const Job *job) {
  (void)job;
  return LANES_TILE;
}

/* In a tile, the first step of thermalisation replaces the odd lanes. */
static void start_states(Chains *chains) {
  const Model *model = &chains->job->model;
  if (chains->width > 1 && chains->count > 0)
    survey_low_states(model, chains_state(chains, 0));
  for (int own = 0; own < chains->count; own++) {
    const int group = chains->first + own;
    const LanesStream stream = chains_stream(chains->job, LANES_FOR_HOT_STARTS, group);
    if (chains->width == 1)
      state_start(model, group % 2 ? START_HOT : START_COLD, &stream, chains_state(chains, own));
    else if (own > 0)
      memcpy(chains_state(chains, own), chains_state(chains, 0), chains->bytes);
  }
}

static Source *create(RunRecord *record, const Team *team) {
  const Job *job = &record->job;
  const int groups = group_count(job), first = (int)team_share(team, team->rank, groups);
  const int count = (int)team_share(team, team->rank + 1, groups) - first;
  const int room = team->rank == 0 ? groups : count, width = job->update->width;
  Chains *chains = NEW(Chains, 1);
  *chains = (Chains){.source = {&chains_ops, record, team},
                     .job = job,
                     .width = width,
                     .groups = groups,
                     .first = first,
                     .count = count,
                     .bytes = group_bytes(job),
                     .states = allocate(room, group_bytes(job)),
                     .tallies = NEW(Tally, room),
                     .moments = width > 1 ? NEW(ChainMoments, (room * width)) : NULL,
                     .work = NEW(void *, team->threads)};
#pragma omp parallel for schedule(static, 1) num_threads(team->threads)
  for (int k = 0; k < team->threads; k++)
    chains->work[k] = update_work(job->update, &job->model);
  if (record->training.step == 0)
    start_states(chains);
  return &chains->source;
}

static void destroy(Source *source) {
  Chains *chains = (Chains *)source;
  for (int k = 0; k < source->team->threads; k++)
    free(chains->work[k]);
  free((void *)chains->work);
  free(chains->moments);
  free(chains->tallies);
  free(chains->states);
  free(chains);
}

void *chains_back_up(const Chains *chains) {
  return memcpy(allocate(chains->count, chains->bytes), chains->states,
                chains->count * chains->bytes);
}

bool chains_keep(Chains *chains, void *copy) {
  double signal = stop_signal;
  team_max(chains->source.team, &signal, 1);
  if (signal != 0)
    memcpy(chains->states, copy, chains->count * chains->bytes);
  free(copy);
  return signal == 0;
}

/* Each has a row for each group. */
static StateArrays list_arrays(Source *source, StatePlace place) {
  const Chains *chains = (const Chains *)source;
  const Model *model = &chains->job->model;
  const RowShape state =
      chains->width > 1
          ? (RowShape){STORE_FLOAT, LANES_TILE, .height = model_sites(model)}
          : lattice_row_shape(&model->lattice, model_is_field(model) ? STORE_FLOAT : STORE_INT8);
  const RowShape tally = {STORE_DOUBLE, .width = sizeof(Tally) / sizeof(double)};
  const RowShape moments = {STORE_DOUBLE, sizeof(ChainMoments) / sizeof(double),
                            .height = LANES_TILE};
  StateArrays arrays = {0};
  state_arrays_add(&arrays,
                   (StateArray){"state/chain_sites", state, chains->groups, chains->states});
  state_arrays_add(&arrays,
                   (StateArray){"state/chain_tallies", tally, chains->groups, chains->tallies});
  if (chains->moments && place == IN_CHECKPOINT)
    state_arrays_add(&arrays,
                     (StateArray){"state/chain_moments", moments, chains->groups, chains->moments});
  return arrays;
}

static void move_arrays(Source *source, TeamDirection direction) {
  const StateArrays arrays = list_arrays(source, IN_CHECKPOINT);
  for (const StateArray *array = arrays.of; array < arrays.of + arrays.count; array++)
    team_move_shares(source->team, direction, array->data, row_bytes(array->shape),
                     (int)array->rows);
}

static bool gather(Source *source, LanesError *error) {
  (void)error;
  move_arrays(source, TEAM_TO_RANK_0);
  return true;
}

static void scatter(Source *source) {
  move_arrays(source, TEAM_FROM_RANK_0);
}

static void advance(Source *source, Preparation which) {
  (void)which;
  chains_thermalize((Chains *)source);
}

static SourceText describe(const Source *source, Preparation which, bool has_ended) {
  const TrainState *state = &source->record->training;
  const SampleOptions *options = &source->record->job.sample;
  SourceText line = {""};
  (void)which;
  if (has_ended)
    append(line.text, sizeof line.text, "thermalized: %" PRId64 " sweeps of %d chains in %s",
           state->step, options->chains, duration_text(state->seconds).text);
  else
    append(line.text, sizeof line.text, "thermalize: sweep %" PRId64, state->step);
  if (has_ended && options->every > 1)
    append(line.text, sizeof line.text, "; a sample every %" PRId64 " sweeps", options->every);
  return line;
}

/* The first chains, as they stand. */
static void take_examples(Source *source, int count, float *examples) {
  const Chains *chains = (const Chains *)source;
  const int sites = model_sites(&chains->job->model);
  StateReader *reader = chains->width == 1 ? state_reader_create(&chains->job->model) : NULL;
  for (int k = 0; k < count; k++) {
    const float *values = reader ? state_values(reader, chains_state(chains, k % chains->groups))
                                 : (const float *)chains_state(chains, 0) + k;
    for (int site = 0; site < sites; site++)
      *examples++ = values[site * chains->width];
  }
  if (reader)
    state_reader_destroy(reader);
}

const SourceOps chains_ops = {
    .step_name = "thermalization sweep",
    .steps_name = "thermalization sweeps",
    .needs = find_needs,
    .granule = granule,
    .create = create,
    .destroy = destroy,
    .arrays = list_arrays,
    .gather = gather,
    .scatter = scatter,
    .advance = advance,
    .describe = describe,
    .examples = take_examples,
    .fill = chains_fill,
};
