#include "survey/probing.h"

#include "survey/configuration.h"
#include "survey/short_chain.h"
#include "survey/witnesses.h"

/* Fills the lanes from `first` up to `end`. */
static void score(Scorer *scorer, int first, int end, double *log_q, double *energy) {
  Measurement measured;
  scorer->sampler->ops->score(scorer->sampler, scorer->weights, &scorer->tile, scorer->work);
  model_measure(&scorer->sampler->model, scorer->tile.sites, &measured);
  for (int l = first; l < end; l++) {
    log_q[l] = scorer->tile.log_q[l];
    energy[l] = measured.energy[l];
  }
}

/* Each lane is moved further along the last axis, so that the net meets the walls of mixed starts
 * anywhere. */
static void run_chain(const Model *model, const Survey *survey, ChainStart start, uint64_t seed,
                      int lane, LanesRow *sites) {
  ShortChain chain =
      short_chain_run(model, survey, start, seed, LANES_FOR_PROBES, (int)start * LANES_TILE + lane);
  const float *values = state_values(chain.reader, chain.state);
  const int last = model->lattice.dimensions - 1, count = model_sites(model),
            layers = model->lattice.side[last];
  const int shift =
      model_translates_along(model, last) ? layers * lane / LANES_TILE * (count / layers) : 0;
  for (int site = 0; site < count; site++)
    sites[site].lane[lane] = values[(site + shift) % count];
  short_chain_release(&chain);
}

static float changed(const Model *model, float value) {
  if (model_is_field(model))
    return -value;
  const int colour = colour_of(model, value);
  return (float)model->values.of[colour + 1 < model->values.count ? colour + 1 : colour - 1];
}

static void score_defects(Scorer *scorer, const float *lowest, Probes *probes) {
  const Model *model = &scorer->sampler->model;
  const int sites = model_sites(model);
  configuration_to_all_lanes(model, lowest, scorer->tile.sites);
  for (int l = 0, site; (site = probes_defect_site(sites, l)) < sites; l++)
    scorer->tile.sites[site].lane[l] = changed(model, lowest[site]);
  score(scorer, 0, LANES_TILE, probes->defect_log_q, probes->defect_energy);
}

/* Each rank gives its share of the lanes, and zeros for the rest. */
void probes_take(const Sampler *sampler, const LanesRow *weights, const Survey *survey,
                 uint64_t seed, const Team *team, Probes *probes) {
  const Model *model = &sampler->model;
  const int first = (int)team_share(team, team->rank, LANES_TILE);
  const int end = (int)team_share(team, team->rank + 1, LANES_TILE);
  Scorer scorer = {
      sampler, weights, {.sites = NEW(LanesRow, model_sites(model))}, sampler_work(sampler, false)};
  float *lowest = NEW(float, model_sites(model));
  survey_lowest_state(model, lowest);
  configuration_to_all_lanes(model, lowest, scorer.tile.sites);
  *probes = (Probes){0};
  for (ChainStart start = 0; start < START_COUNT && !stop_signal; start++) {
    if (short_chains_may_stick(model)) {
      short_chains_in_tile(model, lowest, start, seed, LANES_FOR_PROBES, scorer.tile.sites);
    } else {
#pragma omp parallel for schedule(dynamic) num_threads(team->threads)
      for (int l = first; l < end; l++)
        run_chain(model, survey, start, seed, l, scorer.tile.sites);
    }
    score(&scorer, first, end, probes->log_q[start], probes->energy[start]);
  }
  if (team->rank == 0 && !stop_signal) {
    score_defects(&scorer, lowest, probes);
    if (short_chains_may_stick(model))
      witnesses_find(&scorer, seed, team->threads, probes->witnesses);
  }
  free(lowest);
  free(scorer.work);
  free(scorer.tile.sites);
  team_sum(team, (double *)probes, sizeof *probes / sizeof(double));
}
