/* Mutual information, I = ln Z - <beta E + ln Z(a) + ln Z(b)>, from the inner sums of each sample.
 */
#ifndef LANES_ESTIMATE_INFORMATION_H
#define LANES_ESTIMATE_INFORMATION_H

#include "estimate/unseen.h"
#include "lattice/partition.h"
#include "stats/binned.h"
#include "stats/weights.h"

typedef struct {
  Estimate best, nmcmc;
  Estimate uncorrected; /* too high, by the inner sums' bias */
  Estimate lower_bound;
  Estimate correction; /* the part of `best` that removes the bias of second order */
  double statistical_error, inner_samples;
  Doubt doubt; /* that its errors include */
} Information;

typedef struct {
  int partitions;
  Binned weighted, chain;
} InformationSums;

InformationSums information_create(int partitions, int64_t count);
void information_destroy(InformationSums *sums);

/* `terms` is [sample][partition], and `places` where NMCMC stood after each. */
void information_add(InformationSums *sums, const InformationTerms *terms, int64_t count,
                     const ScaledWeights *weights, const int32_t *places);

/* Fills one result for each partition. `log_unit` is that of the weights. */
void information_results(const InformationSums *sums, double log_unit, Estimate log_z,
                         double slowest_mode, Doubt doubt_of_log_z, Information *results);

#endif
