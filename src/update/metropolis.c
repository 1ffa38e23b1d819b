#include "update/metropolis.h"

#include "model/energy_scales.h"
#include "update/metropolis_sweep.h"
#include "update/sweeps.h"

#include <string.h>

static bool takes(const Model *model) {
  (void)model;
  return true;
}

static int lone_site_count(const Model *model) {
  return model_is_field(model) ? 2 * lattice_bond_count(&model->lattice) + 1 : 0;
}

static size_t work_bytes(const Model *model) {
  return sizeof(MetropolisWork) + lone_site_count(model) * sizeof(LoneSite) +
         neighbourhoods_bytes(model);
}

static double tabulated_step(const Model *model) {
  const double step = energy_grid(model).step;
  return step > 1e-30 && 2 * energy_site_range(model) < (TABLE_SIZE - 1) * step ? step : 0;
}

static void start_work(const Model *model, void *memory) {
  MetropolisWork *work = memory;
  for (int colour = 0; colour < model->values.count; colour++)
    work->values[colour] = (float)model->values.of[colour];
  work->energy_step = tabulated_step(model);
  work->lone_sites = (LoneSite *)(work + 1);
  for (int neighbours = 0; neighbours < lone_site_count(model); neighbours++)
    lone_site_tabulate(model, neighbours, &work->lone_sites[neighbours]);
  work->neighbourhoods = neighbourhoods_of(model, work->lone_sites + lone_site_count(model));
}

static MetropolisWork *seeded(void *memory, const LanesStream *stream) {
  MetropolisWork *work = memory;
  SIMD(random_block)(stream, 0, &work->random);
  return work;
}

static void sweep(const Model *model, const UpdateCall *call, void *state, void *work) {
  double h[LANES_TILE] = {0};
  if (model_is_opaque(model))
    metropolis_path_energy(model, state, h);
  MetropolisWork *own = seeded(work, &call->stream);
  for (int64_t k = 0; sweep_is_due(call, k); k++)
    SIMD(metropolis_sweep)(model, own, model->beta, state, h);
}

const UpdateType metropolis_type = {
    .name = "metropolis",
    .needs = "nothing",
    .takes = takes,
    .width = LANES_TILE,
    .work_bytes = work_bytes,
    .start_work = start_work,
    .sweep = sweep,
};

void metropolis_start(const Model *model, const LanesStream *stream, LanesRow *sites,
                      double log_w[LANES_TILE], void *work) {
  SIMD(metropolis_draw_sites)(model, seeded(work, stream), sites, log_w);
}

void metropolis_anneal(const Model *model, const LanesStream *stream, double from, double to,
                       int64_t sweeps, LanesRow *sites, double h[LANES_TILE],
                       double log_w[LANES_TILE], void *work) {
  MetropolisWork *own = seeded(work, stream);
  const double dt = (to - from) / (double)sweeps;
  double sum[LANES_TILE] = {0};
  for (int64_t left = sweeps - 1; left >= 0 && !stop_signal; left--) {
    EACH_LANE (l)
      sum[l] += h[l];
    SIMD(metropolis_sweep)(model, own, to - (double)left * dt, sites, h);
  }
  EACH_LANE (l)
    log_w[l] -= dt * sum[l];
}

void metropolis_path_energy(const Model *model, const LanesRow *sites, double h[LANES_TILE]) {
  if (model_is_field(model)) {
    SIMD(metropolis_hopping)(model, sites, h);
    return;
  }
  Measurement measured;
  model_measure(model, sites, &measured);
  memcpy(h, measured.energy, sizeof measured.energy);
}
