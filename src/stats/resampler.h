/* Systematic resampling, in place: heavy members are copied over light ones. Member i is lane
 * i % 32 of tile i / 32. */
#ifndef LANES_STATS_RESAMPLER_H
#define LANES_STATS_RESAMPLER_H

#include "lanes/tile.h"

#include <stddef.h>

/* Gives each member the one that it becomes a copy of; a survivor keeps itself. The weights have
 * the mean 1, and `uniform` lies between 0 and 1. */
void resampler_choose(const double *log_w, int size, double uniform, int *parents);

/* Copies the members' floats, of which each tile has `rows` rows. */
void resampler_copy(const int *parents, int size, size_t rows, LanesRow *tiles);

#endif
