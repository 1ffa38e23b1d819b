/* A run's samples. While sampling goes on they are committed as segments, which never change and
 * are named after their first sample. When it ends they are joined into samples.h5. Both kinds of
 * part have the same format. */
#ifndef LANES_STORE_SAMPLES_H
#define LANES_STORE_SAMPLES_H

#include "stats/probes.h"
#include "store/chains.h"
#include "store/columns.h"
#include "store/folder.h"
#include "store/record.h"

/* Totals from the run's first sample on. */
typedef struct {
  int64_t count;
  double seconds, core_seconds;
} SampleTotals;

/* One part: the samples from `first` up to totals.count. */
typedef struct {
  const RunRecord *record;
  const ChainStates *chains; /* at its end, on rank 0; NULL for a net */
  const Probes *probes;      /* on rank 0; not used for chains */
  int64_t first;
  SampleTotals totals;
} SamplePart;

/* Collective, as is samples_commit, which must follow if this succeeds. */
bool samples_begin(StoreFile *file, const SamplePart *part, const Team *team, LanesError *error);
/* Rows of `table` from `row` on become the part's samples from `first` on. */
void samples_put(StoreFile *file, const SamplePart *part, const SampleTable *table, int64_t row,
                 int64_t first, int64_t count);
bool samples_commit(StoreFile *file, const SamplePart *part, const Team *team, LanesError *error);
/* Collective. Leaves all samples in samples.h5, and no segments. */
bool samples_join(const SamplePart *whole, const Team *team, LanesError *error);

/* The committed samples of a run, for reading. */
typedef struct {
  Path path;
  RunRecord record; /* of the last part */
  SampleTotals totals;
  Probes probes;
  bool has_joined; /* the first part is samples.h5 */
  int part_count;
  int64_t *ends; /* of each part */
} SampleSet;

/* `path` is a run's folder, which may hold no samples yet, or a samples.h5. NULL on failure. */
SampleSet *samples_open(const char *path, LanesError *error);
/* Into the first rows of `table`, for the columns that it has. */
bool samples_read(const SampleSet *set, int64_t first, int64_t count, const SampleTable *table,
                  LanesError *error);
/* Where the chains stood after the last sample. */
bool samples_read_chains(const char *folder, const ChainStates *chains, LanesError *error);
void samples_close(SampleSet *set);

/* Whether sampling has reached one of the job's limits. */
bool samples_complete(const SampleOptions *options, const SampleTotals *totals);

#endif
