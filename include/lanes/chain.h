/* An ordinary Markov chain: it has a state and no q. */
#ifndef LANES_CHAIN_H
#define LANES_CHAIN_H

#include "lanes/model.h"

#include <stddef.h>

/* Whole numbers that a chain counts while it thermalises. Their sums over all chains then fix how
 * it updates. */
typedef struct {
  double updates, sites;
} LanesTally;

/* `colours` is L * L numbers from 0, and `work` one thread's scratch memory: zeros at first. */
typedef struct {
  const char *name;
  size_t (*work_bytes)(const LanesModel *model);
  void (*start_work)(const LanesModel *model, void *work);
  /* One sweep, which changes about as many sites as there are. It adds to `tally` unless `tuning`
   * is given; only then is the result a fair sample. */
  void (*sweep)(const LanesModel *model, const LanesTally *tuning, const LanesStream *stream,
                uint8_t *colours, LanesTally *tally, void *work);
} LanesChainType;

/* Every chain, then NULL. */
extern const LanesChainType *const lanes_chain_types[];

#endif
