/* Short chains, which find a model's phases whatever a net has learnt. A signal cuts them short, so
 * what they give must not be kept after one. */
#ifndef LANES_SURVEY_SHORT_CHAIN_H
#define LANES_SURVEY_SHORT_CHAIN_H

#include "survey/survey.h"
#include "update/population.h"
#include "update/state.h"

/* Whether the model has no cluster moves, but only local ones, which a valley can hold for ever. */
static inline bool short_chains_may_stick(const Model *model) {
  return update_preferred(model) == &metropolis_type;
}

/* One chain with cluster moves. It borrows the model. */
typedef struct {
  const Model *model;
  void *state, *work;
  StateReader *reader;
  Tally tally;
  LanesStream stream; /* each sweep takes the 32 lanes after those that were taken last */
} ShortChain;

/* With a state of zeros, and no stream. */
ShortChain short_chain_create(const Model *model);
void short_chain_release(ShortChain *chain);
void short_chain_advance(ShortChain *chain, int sweeps);
/* Chain number `number` of this seed and purpose, after its sweeps. */
ShortChain short_chain_run(const Model *model, const Survey *survey, ChainStart start,
                           uint64_t seed, LanesPurpose purpose, int number);

/* The rest is for a model whose chains may stick. */

/* Roughly what a sweep of one tile costs. It is worked out, since a clock would change results. */
double tile_sweep_seconds(const Model *model);

/* These steps cool a population of one tile from beta = 0 to the model's, with resampling. */
enum { ANNEALING_STEPS = 32 };
void short_annealing_step(Population *population, int step);

/* The ends of 32 chains. Cold sites start as in `lowest`, and hot chains are annealed. */
void short_chains_in_tile(const Model *model, const float *lowest, ChainStart start, uint64_t seed,
                          LanesPurpose purpose, LanesRow *ends);

/* Makes the first `count` sites hot, in every `step`th lane of a population of one tile. */
void melt(Population *population, int count, int step);

#endif
