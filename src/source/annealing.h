/* Samples by population annealing. Population p gives the R samples from p R on, and the weight of
 * each is the population's estimate of Z. Without resampling each sample keeps its own weight. */
#ifndef LANES_SOURCE_ANNEALING_H
#define LANES_SOURCE_ANNEALING_H

#include "source/source.h"

extern const SourceOps annealing_ops;

#endif
