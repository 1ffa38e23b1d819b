/* Neural importance sampling: reweighted estimates with jackknife errors, in constant memory. */
#ifndef LANES_ESTIMATE_NIS_H
#define LANES_ESTIMATE_NIS_H

#include "estimate/unseen.h"
#include "stats/weights.h"

typedef struct {
  WeightSums weights, blocks; /* the second counts each block of the jackknife as one sample */
  Moments means;
  Estimate log_z, free_energy, entropy;
  Estimate observables[OBSERVABLE_COUNT];
  double plain_errors[OBSERVABLE_COUNT]; /* without the control variate */
} NisResult;

/* Consecutive samples. */
typedef struct {
  const double *log_w, *energy, *magnetization;
  const double *control; /* with mean 0 under q; NULL if there is none */
  int64_t count;
} SampleView;

typedef struct Nis Nis;

/* Release with free(). */
Nis *nis_create(const MomentBasis *basis, Layout layout);
/* Also fills `scaled` with their weights, unless it is NULL. */
void nis_add(Nis *nis, const SampleView *samples, const ScaledWeights *scaled);
/* With the errors that the samples themselves show. */
NisResult nis_result(const Nis *nis);
void nis_add_doubts(NisResult *result, const Unseen *unseen);

/* The bound F_q, from plain weights. */
Estimate nis_variational_free_energy(const WeightSums *weights, const Unseen *unseen);

Doubt nis_doubt_of_free_energy(const Unseen *unseen);
Doubt nis_doubt_of_entropy(const Unseen *unseen);

#endif
