/* Runs the short chains that a trained net is checked against, and scores their ends. */
#include "app/run.h"
#include "app/stop.h"
#include "base/base.h"
#include "model/field.h"
#include "survey/short_chain.h"

#include <string.h>

/* Ranks run a share of the 32 chains each; the rest of their tile stays in the ground state. */
static void probe(Run *run, ChainStart start, LanesTile *tile, void *work) {
  const Team *team = run->team;
  const Model *model = &run->job->model;
  const int first = (int)team_share(team, team->rank, LANES_TILE);
  const int end = (int)team_share(team, team->rank + 1, LANES_TILE);
#pragma omp parallel for schedule(dynamic) num_threads(team->threads)
  for (int l = 0; l < LANES_TILE; l++) {
    void *state = allocate(1, state_bytes(model));
    if (l >= first && l < end)
      short_chain_run(model, start, run->job->seed, LANES_FOR_PROBES, (int)start * LANES_TILE + l,
                      state);
    short_chain_place(model, state, 0, lattice_side(&model->lattice) * l / LANES_TILE, l,
                      tile->sites);
    free(state);
  }
  Measurement measured;
  run->net->sampler->ops->score(run->net->sampler, run->net->weights, tile, work);
  model_measure(model, tile->sites, &measured);
  for (int l = first; l < end; l++) {
    run->probes.log_q[start][l] = tile->log_q[l];
    run->probes.energy[start][l] = measured.energy[l];
  }
}

static void score_defects(Run *run, LanesTile *tile, void *work) {
  const Model *model = &run->job->model;
  const int sites = model_sites(model);
  const float size = model_is_field(model) ? (float)model->scales.mean : 0;
  const float usual = model_is_field(model) ? size : (float)model->type->colour_value(0),
              odd = model_is_field(model) ? -size : (float)model->type->colour_value(1);
  for (int site = 0; site < sites; site++)
    for (int l = 0; l < LANES_TILE; l++)
      tile->sites[site].lane[l] = usual;
  for (int l = 0; probes_defect_site(sites, l) < sites; l++)
    tile->sites[probes_defect_site(sites, l)].lane[l] = odd;
  run->net->sampler->ops->score(run->net->sampler, run->net->weights, tile, work);
  memcpy(run->probes.defect_log_q, tile->log_q, sizeof tile->log_q);
}

bool run_probes(Run *run, LanesError *error) {
  LanesTile tile = {.sites = NEW(LanesRow, model_sites(&run->job->model))};
  void *work = sampler_work(run->net->sampler, false);
  Pulse pulse = {0};
  run->probes = (Probes){0};
  for (ChainStart start = 0; start < START_COUNT && !pulse.signal; start++) {
    probe(run, start, &tile, work);
    pulse = stop_pulse(run->job, run->team);
    if (progress_due(&run->progress, pulse.now))
      progress_update(&run->progress, "check: %d of %d short chains", (start + 1) * LANES_TILE,
                      START_COUNT * LANES_TILE);
  }
  if (run->team->rank == 0)
    score_defects(run, &tile, work);
  free(work);
  free(tile.sites);
  team_sum(run->team, (double *)&run->probes, sizeof run->probes / sizeof(double));
  return !pulse.signal || stop_report(&pulse, "before sampling", error);
}
