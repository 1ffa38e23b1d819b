/* The kernels behind metropolis.h. */
#ifndef LANES_UPDATE_METROPOLIS_SWEEP_H
#define LANES_UPDATE_METROPOLIS_SWEEP_H

#include "kernel/random.h"
#include "update/lone_site.h"
#include "update/neighbourhoods.h"

/* What one or two registers hold. */
enum { TABLE_SIZE = 16 };

typedef struct {
  _Alignas(64) float values[MAX_VALUES];
  RandomBlock random; /* the state of xoshiro.h */
  Neighbourhoods neighbourhoods;
  /* If not 0, every update changes the energy by fewer than TABLE_SIZE / 2 whole steps of this. */
  double energy_step;
  LoneSite *lone_sites; /* of a field, for each number of neighbours */
} MetropolisWork;

SIMD_DECLARE(void, metropolis_draw_sites,
             (const Model *model, MetropolisWork *work, LanesRow *sites, double *log_w));

/* One sweep at t, which adds its changes to `h`. Without terms, `h` must arrive as the energy. */
SIMD_DECLARE(void, metropolis_sweep,
             (const Model *model, MetropolisWork *work, double t, LanesRow *sites, double *h));

SIMD_DECLARE(void, metropolis_hopping, (const Model *model, const LanesRow *sites, double *h));

#endif
