/* The state of a run's Markov chains. The checkpoint holds it until sampling starts; then each part
 * of the samples holds the state that it ended in, so the two can never part. */
#ifndef LANES_STORE_CHAINS_H
#define LANES_STORE_CHAINS_H

#include "job/job.h"
#include "store/columns.h"
#include "store/file.h"

typedef struct {
  char *sites;
  Tally *tallies;
} ChainStates;

/* Writes or reads all chains, as the file was opened. Does nothing if `states` is NULL. */
static inline void chains_transfer(StoreFile *file, const Job *job, const ChainStates *states) {
  const RowShape lattice = column_shape(job, COLUMN_CONFIGURATIONS);
  const RowShape tally = {STORE_DOUBLE, .width = sizeof(Tally) / sizeof(double)};
  if (!states)
    return;
  file_array(file, "state/chain_sites", lattice, job->sample.chains, states->sites);
  file_array(file, "state/chain_tallies", tally, job->sample.chains, states->tallies);
}

#endif
