/* Chains in lanes have no moves that are sure to be fast, so they measure how slow they are. They
 * run in epochs that double in length, until the means of single chains scatter far less than
 * single measurements do. That ratio also gives tau_int, and so the sweeps between samples. */
#include "model/columns.h"
#include "source/chains.h"
#include "update/metropolis.h"

#include <omp.h>
#include <string.h>

enum { FIRST_END = 128, MEASUREMENTS = 64 };
/* An epoch is then 20 tau_int long. */
static const double SETTLED_RATIO = 0.1;
/* In nats of annealing weight. A chain so far behind the best is caught in a state of no weight, as
 * behind a domain wall that spans the lattice. */
static const double HOPELESS = 12;

/* Chains that are still apart by then are stuck, and the verdict will say so. */
static int64_t last_end(const Model *model) {
  return MIN(MAX((INT64_C(1) << 30) / model_sites(model), 1 << 11), 1 << 17);
}

/* The epoch that `step` is in is the second half of the sweeps up to this. */
static int64_t epoch_end(const Job *job, int64_t step) {
  int64_t end = FIRST_END;
  while (end <= step)
    end *= 2;
  return job->train.steps == AUTOMATIC ? end : job->train.steps;
}

/* Gives the odd lanes the ends of a new annealing. */
static void anneal_hot_lanes(const Model *model, LanesStream stream, int64_t sweeps,
                             LanesRow *sites, void *work) {
  LanesRow *fresh = NEW(LanesRow, model_sites(model));
  double h[LANES_TILE], log_w[LANES_TILE], best = -INFINITY;
  metropolis_start(model, &stream, fresh, log_w, work);
  metropolis_path_energy(model, fresh, h);
  stream.first += LANES_TILE;
  metropolis_anneal(model, &stream, 0, model->beta, sweeps, fresh, h, log_w, work);
  for (int l = 0; l < LANES_TILE; l++)
    best = fmax(best, log_w[l]);
  for (int l = 1, from = 0; l < LANES_TILE; l += 2, from++) {
    while (log_w[from % LANES_TILE] < best - HOPELESS)
      from++;
    for (int site = 0; site < model_sites(model); site++)
      sites[site].lane[l] = fresh[site].lane[from % LANES_TILE];
  }
  free(fresh);
}

static void add_moments(const Model *model, const LanesRow *sites, bool restarts,
                        ChainMoments *moments) {
  Measurement measured;
  model_measure(model, sites, &measured);
  if (restarts)
    memset(moments, 0, LANES_TILE * sizeof *moments);
  for (int l = 0; l < LANES_TILE; l++) {
    moments[l].count++;
    for (int k = 0; k < 2 + model_column_count(model); k++) {
      const double x = k == 0   ? measured.energy[l]
                       : k == 1 ? fabs(measured.magnetization[l])
                                : measured.columns[k - 2][l];
      moments[l].sums[k][0] += x;
      moments[l].sums[k][1] += x * x;
    }
  }
}

/* The variance of the chains' means over that of their measurements, for the slowest quantity. */
static double slowest_ratio(const ChainMoments *moments, int chains) {
  double worst = 0;
  for (int k = 0; k < 2 + MAX_MEASURED; k++) {
    double mean = 0, between = 0, square = 0;
    for (const ChainMoments *chain = moments; chain < moments + chains; chain++) {
      mean += chain->sums[k][0] / chain->count / chains;
      square += chain->sums[k][1] / chain->count / chains;
    }
    for (const ChainMoments *chain = moments; chain < moments + chains; chain++)
      between += pow(chain->sums[k][0] / chain->count - mean, 2) / (chains - 1);
    if (square - mean * mean > 1e-13 * square) /* or else it is only rounding */
      worst = fmax(worst, between / (square - mean * mean));
  }
  return worst;
}

/* Stuck chains sample for a few times as long as they have run, which shows it. */
static void review_epoch(Chains *chains, int64_t end) {
  const Team *team = chains->source.team;
  Job *job = &chains->source.record->job;
  team_move_shares(team, TEAM_TO_RANK_0, chains->moments, LANES_TILE * sizeof(ChainMoments),
                   chains->groups);
  double ratio = team->rank == 0 ? slowest_ratio(chains->moments, job->sample.chains) : 0;
  team_broadcast(team, &ratio, sizeof ratio);
  const bool is_settled = ratio <= SETTLED_RATIO;
  if (job->train.steps == AUTOMATIC && (is_settled || end >= last_end(&job->model)))
    job->train.steps = end;
  if (job->train.steps == end && job->sample.every == AUTOMATIC) {
    const double length = fmax((double)job->sample.count / job->sample.chains, 1000);
    const double two_tau = ratio * (double)end / 2;
    job->sample.every =
        MAX(llround(is_settled ? two_tau : fmin(two_tau, 4 * (double)end / length)), 1);
  }
}

static void advance_in_lanes(Chains *chains) {
  const Job *job = chains->job;
  TrainState *state = &chains->source.record->training;
  const int64_t step = state->step, end = epoch_end(job, step), half = end / 2;
  const int64_t sweeps = MIN(CEIL_DIV(end - half, MEASUREMENTS), (step < half ? half : end) - step);
  const bool anneals =
      step == 0 || (job->train.steps == AUTOMATIC && step == half && end > FIRST_END);
  void *copy = chains_back_up(chains);
#pragma omp parallel for schedule(dynamic) num_threads(chains->source.team->threads)
  for (int own = 0; own < chains->count; own++) {
    const int64_t index = step * chains->groups + chains->first + own;
    void *work = chains->work[omp_get_thread_num()];
    if (anneals)
      anneal_hot_lanes(&job->model, chains_stream(job, LANES_FOR_HOT_STARTS, 2 * index),
                       MAX(half, 1), chains_state(chains, own), work);
    const UpdateCall call = {&job->update_options, NULL, &chains->tallies[own],
                             chains_stream(job, LANES_FOR_TRAINING, index), sweeps};
    job->update->sweep(&job->model, &call, chains_state(chains, own), work);
  }
  if (!chains_keep(chains, copy))
    return;
#pragma omp parallel for num_threads(chains->source.team->threads)
  for (int own = 0; own < (step >= half ? chains->count : 0); own++)
    add_moments(&job->model, chains_state(chains, own), step == half,
                chains->moments + own * LANES_TILE);
  state->step += sweeps;
  if (state->step == end)
    review_epoch(chains, end);
}

static void advance_one_by_one(Chains *chains) {
  const Job *job = chains->job;
  const int64_t sweep = chains->source.record->training.step++;
  /* What came before half time remembers the start. */
  for (int own = 0; sweep == job->train.steps / 2 && own < chains->count; own++)
    chains->tallies[own].updates = chains->tallies[own].total = 0;
#pragma omp parallel for schedule(dynamic) num_threads(chains->source.team->threads)
  for (int own = 0; own < chains->count; own++) {
    const LanesStream stream =
        chains_stream(job, LANES_FOR_TRAINING, sweep * chains->groups + chains->first + own);
    const UpdateCall call = {&job->update_options, NULL, &chains->tallies[own], stream, 1};
    job->update->sweep(&job->model, &call, chains_state(chains, own),
                       chains->work[omp_get_thread_num()]);
  }
}

void chains_thermalize(Chains *chains) {
  (chains->moments ? advance_in_lanes : advance_one_by_one)(chains);
}
