/* A fixed number of independent Markov chains, spread over ranks and threads. Of K chains, number k
 * gives the samples k, k + K, k + 2K, ... Even ones start ordered and odd ones disordered. */
#ifndef LANES_SAMPLE_ENSEMBLE_H
#define LANES_SAMPLE_ENSEMBLE_H

#include "store/chains.h"
#include "store/columns.h"

typedef struct {
  const Job *job;
  const Team *team;
  int first, count;   /* this rank's chains */
  ChainStates states; /* from its first chain on; rank 0 has room for all */
  void **work;        /* of each thread */
} Ensemble;

/* What rank 0 needs. */
double ensemble_bytes(const Job *job, int threads);
/* Borrows the job. */
Ensemble *ensemble_create(const Job *job, const Team *team);
void ensemble_destroy(Ensemble *ensemble);

/* Sweep number `sweep` of the thermalisation, in each of this rank's chains. */
void ensemble_thermalize(Ensemble *ensemble, int64_t sweep);
/* Collective. Makes the `count` samples from `first` on, which must follow those made before. Each
 * rank gets its share of them, in the rows from `row` on. */
void ensemble_fill(Ensemble *ensemble, int64_t first, int64_t count, const SampleTable *table,
                   int64_t row);

/* Collective. Bring all states to rank 0, and from there. */
void ensemble_gather(Ensemble *ensemble);
void ensemble_scatter(Ensemble *ensemble);

#endif
