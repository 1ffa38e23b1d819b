/* The inner sums of mutual information (Bialas, Korcyl, Stebel, arXiv:2304.13412).
 *
 * Z(a) = sum_b exp(-beta E(a, b)) is a mean of M weights. Its logarithm comes out low by about
 * (1/ESS - 1) / 2M. With the sample's own b among the weights it comes out high by as much, for
 * that b follows p(b | a). The two bracket the truth, and their middle is off only at order 1 /
 * M^2. */
#ifndef LANES_MEASURE_INNER_H
#define LANES_MEASURE_INNER_H

#include "lattice/partition.h"
#include "sampler/sampler.h"

typedef struct {
  const Sampler *sampler; /* from conditional_create */
  const LanesRow *weights;
  uint64_t seed;
  int partition_count;
  int draws[MAX_PARTITIONS]; /* M; 0 where the sum has a closed form */
} InnerSums;

typedef struct {
  LanesTile tile;
  void *work;
} InnerWork;

InnerWork inner_work_create(const Sampler *sampler);
void inner_work_destroy(InnerWork *work);

/* M is `inner_samples`. If that is negative, it follows from how the weights scatter for the
 * configurations `pilot`. */
InnerSums inner_sums_of(const Partitions *partitions, int64_t inner_samples, uint64_t seed,
                        const Sampler *sampler, const LanesRow *weights, const LanesRow *pilot);

/* For the samples from `first` on, of which `count` are wanted; `terms` is [sample][partition]. */
void inner_sums_measure(const InnerSums *inner, const LanesRow *sites, uint64_t first, int count,
                        InnerWork *work, InformationTerms *terms);

#endif
