/* Short Swendsen-Wang chains, which find a model's phases whatever a net has learnt. */
#ifndef LANES_CHAIN_SCOUT_H
#define LANES_CHAIN_SCOUT_H

#include "lanes/chain.h"

/* In a mixed start, half of the rows are ordered. */
typedef enum { START_COLD, START_HOT, START_MIXED, START_COUNT } ChainStart;

enum { SCOUT_SWEEPS = 400 };

/* Takes all 32 lanes of the stream. */
void chain_start(const LanesModel *model, ChainStart start, const LanesStream *stream,
                 uint8_t *colours);
/* Scout number `number` of this seed and purpose, after its sweeps. */
void scout_run(const LanesModel *model, ChainStart start, uint64_t seed, LanesPurpose purpose,
               int number, uint8_t *colours);
/* Puts a configuration into one lane of a tile, moved by (dx, dy). */
void scout_place(const LanesModel *model, const uint8_t *colours, int dx, int dy, int lane,
                 LanesRow *sites);

#endif
