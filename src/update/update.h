/* An ordinary Markov chain: it has a state and no q. */
#ifndef LANES_UPDATE_UPDATE_H
#define LANES_UPDATE_UPDATE_H

#include "lanes/model.h"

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
} UpdateCall;

/* A state is L * L colours from 0, as bytes, or for a field L * L floats. `work` is one thread's
 * scratch memory: zeros at first. */
typedef struct {
  const char *name;
  bool for_fields; /* or else for all other models */
  size_t (*work_bytes)(const LanesModel *model);
  void (*start_work)(const LanesModel *model, void *work);
  /* Changes about as many sites as there are. */
  void (*sweep)(const LanesModel *model, const UpdateCall *sweep, void *state, void *work);
} UpdateType;

/* Every chain, then NULL. */
extern const UpdateType *const update_types[];

#endif
