/* A fixed number of independent Markov chains as a source. Of K chains, number k gives the samples
 * k, k + K, k + 2K, ... Even ones start ordered and odd ones disordered. They run in groups of the
 * update's width, which are spread over ranks and threads. */
#ifndef LANES_SOURCE_CHAINS_H
#define LANES_SOURCE_CHAINS_H

#include "source/source.h"

extern const SourceOps chains_ops;

/* Sums over one chain's measurements of x and of x^2, for the energy, |m| and each column. */
typedef struct {
  double count, sums[2 + MAX_MEASURED][2];
} ChainMoments;

typedef struct {
  Source source;
  const Job *job;
  int width, groups;
  int first, count; /* this rank's groups */
  size_t bytes;     /* of a group's state */
  /* These start at this rank's first group; rank 0 has room for all. */
  char *states;
  Tally *tallies;
  ChainMoments *moments; /* for each lane; NULL unless the width is a tile's */
  void **work;           /* of each thread */
} Chains;

static inline void *chains_state(const Chains *chains, int own) {
  return chains->states + (size_t)own * chains->bytes;
}

/* A call of the update takes all 32 lanes of the stream. */
static inline LanesStream chains_stream(const Job *job, LanesPurpose purpose, int64_t index) {
  return (LanesStream){job->seed, purpose, (uint64_t)index * LANES_TILE};
}

/* A copy of this rank's states, for work that a signal may cut short. */
void *chains_back_up(const Chains *chains);
/* Collective. Releases the copy, after going back to it if any rank has had a signal; then it is
 * false. */
bool chains_keep(Chains *chains, void *copy);

/* Collective. One step of thermalisation. */
void chains_thermalize(Chains *chains);
/* Collective. As SourceOps says. */
bool chains_fill(Source *source, int64_t first, int64_t count, const SampleTable *table,
                 int64_t row, LanesError *error);

#endif
