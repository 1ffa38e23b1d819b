/* Local updates of 32 chains at once, one in each lane of a tile. They take every model. */
#ifndef LANES_UPDATE_METROPOLIS_H
#define LANES_UPDATE_METROPOLIS_H

#include "update/update.h"

extern const UpdateType metropolis_type;

/* Annealing follows a path exp(-t H) from independent sites at t = 0. For discrete sites t is beta
 * and H the energy. For a field H is the hopping term, -2 kappa sum phi phi', and t ends at 1. */

/* Independent sites, with the log weights whose mean exponential is Z at t = 0. */
void metropolis_start(const Model *model, const LanesStream *stream, LanesRow *sites,
                      double log_w[LANES_TILE], void *work);

/* Moves t from `from` to `to` in equal steps, with a sweep after each, and adds -dt H to `log_w`.
 * It ignores model->beta, so one `work`, of metropolis_type, serves the whole path. `h` is H of
 * the sites as they arrive, and is kept up to date, but for the rounding of its changes to float. A
 * signal cuts it short. */
void metropolis_anneal(const Model *model, const LanesStream *stream, double from, double to,
                       int64_t sweeps, LanesRow *sites, double h[LANES_TILE],
                       double log_w[LANES_TILE], void *work);

/* H of each lane. */
void metropolis_path_energy(const Model *model, const LanesRow *sites, double h[LANES_TILE]);

#endif
