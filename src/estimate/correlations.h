/* What follows from the correlator G(t). */
#ifndef LANES_ESTIMATE_CORRELATIONS_H
#define LANES_ESTIMATE_CORRELATIONS_H

#include "estimate/unseen.h"
#include "stats/binned.h"

/* Of G at the lowest momentum to G at rest. Unlike the length that follows from it, it is nearly
 * linear in the samples. */
typedef struct {
  Estimate estimate;
  Doubt doubt; /* that its error includes */
} MomentumRatio;

/* A length or a mass is NaN where the correlator's noise hides it. */
typedef struct {

  int count;                    /* of distances t; 0 if G was not measured */
  Estimate *function;           /* G(t); release it with free(), which covers the next two */
  Estimate *connected_function; /* less its plateau, in an ordered phase or in a field */
  Estimate *effective_mass;     /* arcosh of [G(t - 1) + G(t + 1)] / 2G(t), from the connected G */
  Estimate length, connected_length; /* from the second moment of each */
  MomentumRatio ratio, connected_ratio;
  bool is_ordered;   /* the plateau is that of |m|, and not that of m in a field */
  bool has_plateau;  /* otherwise the connected ones are the same as the others */
  int mass_distance; /* the t that stands for the plateau: about half the length */
} Correlations;

typedef struct CorrelatorSums CorrelatorSums;

/* `rounding` is that of correlator_rounding. */
CorrelatorSums *correlator_sums_create(const Model *model, bool is_ordered, double rounding,
                                       Layout layout);
void correlator_sums_destroy(CorrelatorSums *sums);

/* With `weights`, or else 1. With `places`, as NMCMC counts them. */
void correlator_sums_add(CorrelatorSums *sums, const float *correlator, const double *magnetization,
                         int64_t count, const double *weights, const int32_t *places);

/* `slowest_mode` is as for binned_estimate. */
Correlations correlations_of(const CorrelatorSums *sums, double slowest_mode, const Unseen *unseen);

Estimate correlation_length_of(Estimate momentum_ratio, int L);

#endif
