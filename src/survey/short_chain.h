/* Short chains with cluster moves, which find a model's phases whatever a net has learnt. A signal
 * cuts them short, so what they give must not be kept after one. */
#ifndef LANES_SURVEY_SHORT_CHAIN_H
#define LANES_SURVEY_SHORT_CHAIN_H

#include "update/state.h"

/* Chain number `number` of this seed and purpose, after its sweeps. */
void short_chain_run(const Model *model, ChainStart start, uint64_t seed, LanesPurpose purpose,
                     int number, void *state);

/* Each sweep takes the 32 lanes after those that were taken last. */
void short_chain_advance(const Model *model, LanesStream stream, int sweeps, void *state);

/* Puts a configuration into one lane of a tile, moved by (dx, dy). */
void short_chain_place(const Model *model, const void *state, int dx, int dy, int lane,
                       LanesRow *sites);

#endif
