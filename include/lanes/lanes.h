/* The C API of LANES: train a net on a model, built in or your own, and estimate from it.
 *
 * It works on one process, with OpenMP's threads. It does not print, write files or start MPI. Call
 * it from one thread at a time. Running out of memory ends the process. */
#ifndef LANES_LANES_H
#define LANES_LANES_H

#include "lanes/error.h"
#include "lanes/model.h"

typedef struct LanesNet LanesNet;

typedef struct {
  double value, error;
} LanesEstimate;

/* As `analyze` defines them. */
typedef struct {
  LanesEstimate log_z, entropy, energy, specific_heat, abs_magnetization, susceptibility, binder;
  double ess;
} LanesEstimates;

/* `job` is the text of a job file; its keys under `sampler` and `train`, and `seed`, count. It
 * needs a `model` section if `model` is NULL, and may otherwise use one to state that model's
 * terms. What `model` points to must outlive the net. NULL on failure. */
LanesNet *lanes_net_create(const LanesModel *model, const char *job, LanesError *error);
void lanes_net_destroy(LanesNet *net);

/* Until one of the job's limits, or with none until it no longer pays. Call it before the next two.
 */
bool lanes_net_train(LanesNet *net, LanesError *error);

/* By reweighting `count` samples. If their weights are too uneven, or short chains show that the
 * net has lost a phase or a valley, it fails with LANES_UNRELIABLE, and still fills `estimates`. */
bool lanes_net_estimate(LanesNet *net, int64_t count, LanesEstimates *estimates, LanesError *error);

/* Fills the tile, whose `sites` you provide, with the 32 samples from number `first` on. */
void lanes_net_draw(LanesNet *net, uint64_t first, LanesTile *tile);

#endif
