#include "survey/short_chain.h"

#include "stats/weights.h"
#include "update/hmc.h"

#include <string.h>

/* Two phases that coexist take longer to settle. */
enum { SWEEPS = 150, FIRST_ORDER_SWEEPS = 400 };
/* Local moves get more sweeps, unless those would take longer than this. */
enum { LOCAL_SWEEPS = 512 };
static const double LOCAL_SECONDS = 0.1;
static const double GLASS_SWEEPS_A_SITE = 16, GLASS_SECONDS = 0.5;

ShortChain short_chain_create(const Model *model) {
  return (ShortChain){model, allocate(1, state_bytes(model)),
                      update_work(update_preferred(model), model),
                      .reader = state_reader_create(model)};
}

void short_chain_release(ShortChain *chain) {
  state_reader_destroy(chain->reader);
  free(chain->work);
  free(chain->state);
}

void short_chain_advance(ShortChain *chain, int sweeps) {
  const Model *model = chain->model;
  const UpdateType *type = update_preferred(model);
  const UpdateOptions options = {model_is_field(model) ? hmc_short_trajectory(model) : 0,
                                 .clusters = true};
  for (int done = 0; done < sweeps && !stop_signal; done++) {
    chain->stream.first += LANES_TILE;
    type->sweep(model, &(UpdateCall){&options, NULL, &chain->tally, chain->stream, 1}, chain->state,
                chain->work);
  }
}

ShortChain short_chain_run(const Model *model, const Survey *survey, ChainStart start,
                           uint64_t seed, LanesPurpose purpose, int number) {
  ShortChain chain = short_chain_create(model);
  chain.stream = (LanesStream){seed, purpose, (uint64_t)number << 32};
  state_start(model, start, &chain.stream, chain.state);
  short_chain_advance(&chain, survey_is_first_order(survey) ? FIRST_ORDER_SWEEPS : SWEEPS);
  return chain;
}

/* Without terms, the change of each site takes a measurement of all. */
double tile_sweep_seconds(const Model *model) {
  const double sites = model_sites(model);
  if (model->graph)
    return 1e-9 * (16 * sites + 2 * (double)model->graph->count);
  if (!model_has_terms(model))
    return 3e-8 * sites * sites;
  double reads = 0;
  for (int k = 0; k < model->terms.cluster_count; k++) {
    const int size = terms_cluster(&model->terms, k).size;
    reads += size * (size - 1);
  }
  return 1e-9 * sites *
         (model->sites == SITES_COLOURS ? 30 * reads : 4 * MIN(model->values.count, 4) + reads);
}

static int64_t local_sweeps(const Model *model) {
  return (int64_t)fmax(fmin(LOCAL_SECONDS / tile_sweep_seconds(model), LOCAL_SWEEPS),
                       ANNEALING_STEPS);
}

/* A glass's annealing is all that can show its valleys, so it gets longer. */
static int64_t annealing_sweeps(const Model *model) {
  const double of_glass =
      fmin(GLASS_SWEEPS_A_SITE * model_sites(model), GLASS_SECONDS / tile_sweep_seconds(model));
  return MAX(local_sweeps(model), model->graph ? (int64_t)of_glass : 0);
}

/* The first step ends where sites are still all but independent, and the rest share one ratio. */
void short_annealing_step(Population *population, int step) {
  const Model *model = population->model;
  double beta = population->t;
  if (step == 0) {
    const WeightSums energies = weights_of(population->h, LANES_TILE);
    beta = fmin(0.15 * sqrt(model_sites(model) / weights_variance(&energies)), model->beta / 8);
  } else if (beta > 0) {
    beta *= pow(model->beta / beta, 1.0 / (ANNEALING_STEPS - step));
  }
  population_advance(population, beta, annealing_sweeps(model) / ANNEALING_STEPS);
  population_resample(population);
}

void melt(Population *population, int count, int step) {
  const Model *model = population->model;
  LanesRow *hot = NEW(LanesRow, model_sites(model));
  double log_w[LANES_TILE];
  metropolis_start(model, &population->stream, hot, log_w, population->work);
  population->stream.first += LANES_TILE;
  for (int site = 0; site < count; site++)
    for (int l = 0; l < LANES_TILE; l += step)
      population->sites[site].lane[l] = hot[site].lane[l];
  metropolis_path_energy(model, population->sites, population->h);
  free(hot);
}

void short_chains_in_tile(const Model *model, const float *lowest, ChainStart start, uint64_t seed,
                          LanesPurpose purpose, LanesRow *ends) {
  Population *population = population_create(model, LANES_TILE);
  if (start == START_HOT) {
    population_start(population, seed, purpose, start);
    for (int step = 0; step < ANNEALING_STEPS; step++)
      short_annealing_step(population, step);
  } else {
    population_start_from(population, seed, purpose, start, lowest, model->beta, 0);
  }
  if (start == START_MIXED)
    melt(population, model_sites(model) / 2, 1);
  population_advance(population, model->beta, local_sweeps(model));
  memcpy(ends, population->sites, model_sites(model) * sizeof *ends);
  population_destroy(population);
}
