/* The step of an ordinary Markov chain, which has a state and no q. */
#ifndef LANES_UPDATE_UPDATE_H
#define LANES_UPDATE_UPDATE_H

#include "model/model.h"

#include <stddef.h>

/* Whole numbers that a chain keeps while it thermalises. The mean of `total` over the updates of
 * all chains then fixes how they update. */
typedef struct {
  double updates, total;
  double setting; /* the chain's own, while it adapts */
} Tally;

typedef struct {
  double trajectory; /* hmc: its mean length */
  bool clusters;     /* hmc: flips clusters of signs after each */
} UpdateOptions;

/* One sweep adds to `tally` unless `tuning` is given; only then is its result a fair sample. */
typedef struct {
  const UpdateOptions *options;
  const Tally *tuning;
  Tally *tally;
  LanesStream stream; /* it takes all 32 lanes */
  int64_t sweeps;     /* at least 1; the stream's blocks serve them all */
} UpdateCall;

/* A state holds `width` chains. With 1 it is as state.h says, and with 32 it is a tile's sites.
 * `work` is one thread's scratch memory: zeros at first, aligned as a LanesRow. */
typedef struct {
  const char *name;
  const char *needs; /* what takes() asks of the model, for messages */
  bool (*takes)(const Model *model);
  int width;
  size_t (*work_bytes)(const Model *model);
  void (*start_work)(const Model *model, void *work);
  /* Changes about as many sites as there are, call->sweeps times over. */
  void (*sweep)(const Model *model, const UpdateCall *call, void *state, void *work);
} UpdateType;

/* Every update, the preferred first, then NULL. */
extern const UpdateType *const update_types[];

/* The first that takes the model; metropolis takes all. */
const UpdateType *update_preferred(const Model *model);
/* Release with free(). */
void *update_work(const UpdateType *type, const Model *model);

#endif
