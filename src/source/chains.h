/* A fixed number of independent Markov chains, spread over ranks and threads. Of K chains, number k
 * gives the samples k, k + K, k + 2K, ... Even ones start ordered and odd ones disordered. */
#ifndef LANES_SOURCE_CHAINS_H
#define LANES_SOURCE_CHAINS_H

#include "store/chains.h"
#include "store/columns.h"

typedef struct {
  const Job *job;
  const Team *team;
  int first, count;   /* this rank's chains */
  ChainStates states; /* from its first chain on; rank 0 has room for all */
  void **work;        /* of each thread */
} Chains;

/* What rank 0 needs. */
double chains_bytes(const Job *job, int threads);
/* Borrows the job. */
Chains *chains_create(const Job *job, const Team *team);
void chains_destroy(Chains *all);

/* Sweep number `sweep` of the thermalisation, in each of this rank's chains. */
void chains_thermalize(Chains *all, int64_t sweep);
/* Collective. Makes the `count` samples from `first` on, which must follow those made before. Each
 * rank gets its share of them, in the rows from `row` on. */
void chains_fill(Chains *all, int64_t first, int64_t count, const SampleTable *table, int64_t row);

/* Collective. Bring all states to rank 0, and from there. */
void chains_gather(Chains *all);
void chains_scatter(Chains *all);

#endif
