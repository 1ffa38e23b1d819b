#include "survey/short_chain.h"
#include "base/base.h"
#include "update/hmc.h"

/* Two phases that coexist take longer to settle. */
enum { SWEEPS = 150, FIRST_ORDER_SWEEPS = 400 };

void short_chain_advance(const Model *model, LanesStream stream, int sweeps, void *state) {
  const UpdateType *chain = model_is_field(model) ? &hmc_type : &swendsen_wang_type;
  void *work = allocate(1, chain->work_bytes(model));
  chain->start_work(model, work);
  const UpdateOptions options = {model_is_field(model) ? hmc_short_trajectory(model) : 0,
                                 .clusters = true};
  UpdateCall sweep = {&options, NULL, &(Tally){0}, stream};
  for (int done = 0; done < sweeps && !stop_signal; done++) {
    sweep.stream.first += LANES_TILE;
    chain->sweep(model, &sweep, state, work);
  }
  free(work);
}

void short_chain_run(const Model *model, ChainStart start, uint64_t seed, LanesPurpose purpose,
                     int number, void *state) {
  const LanesStream stream = {seed, purpose, (uint64_t)number << 32};
  state_start(model, start, &stream, state);
  short_chain_advance(model, stream, lanes_is_first_order(model) ? FIRST_ORDER_SWEEPS : SWEEPS,
                      state);
}

void short_chain_place(const Model *model, const void *state, int dx, int dy, int lane,
                       LanesRow *sites) {
  const int L = lattice_side(&model->lattice);
  float *line = NEW(float, L);
  for (int y = 0; y < L; y++) {
    SIMD(state_values)(model, state, (y + dy) % L * L, L, line);
    for (int x = 0; x < L; x++)
      sites[y * L + x].lane[lane] = line[x + dx < L ? x + dx : x + dx - L];
  }
  free(line);
}
