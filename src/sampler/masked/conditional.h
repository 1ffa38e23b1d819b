/* The sampler of one part of a partition given the other. It is han for a region of any shape: a
 * net draws lines or planes that cut the region up, given the sites that its terms reach, and each
 * piece is cut in turn. Pieces of the same shape share a net, also between regions. */
#ifndef LANES_SAMPLER_MASKED_CONDITIONAL_H
#define LANES_SAMPLER_MASKED_CONDITIONAL_H

#include "lattice/partition.h"
#include "sampler/masked/cascade.h"

/* Region 2k is part A of partition k, and region 2k + 1 its part B. It is a Cascade. */
Sampler *conditional_create(const Model *model, const Partitions *partitions);

/* False if every site is independent of its own part, given the other. Then q is exact, and there
 * is nothing to train. It makes no nets. */
bool conditional_has_weights(const Model *model, const Partitions *partitions);

#endif
