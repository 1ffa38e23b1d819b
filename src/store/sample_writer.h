/* Writes samples from all ranks at once. All functions but sample_writer_put are collective. */
#ifndef LANES_STORE_SAMPLE_WRITER_H
#define LANES_STORE_SAMPLE_WRITER_H

#include "store/claim.h"
#include "store/samples.h"

typedef struct {
  const RunRecord *record;
  StateArrays state;     /* the source's, at the part's end, on rank 0 */
  const float *examples; /* on rank 0 */
  PartHeader header;     /* its probes count on rank 0; the writer sets block_rows */
  const Team *team;
  const Claim *claim;
  Path path, draft;
  StoreFile file;
  int64_t *checksums; /* this rank's share of each, as [column][block] */
} SampleWriter;

/* Starts a segment, given the writer's first six members. If this succeeds, sample_writer_commit
 * must follow. */
bool sample_writer_begin(SampleWriter *writer, LanesError *error);
/* Rows of `table` from `row` on become the run's samples from `first` on. */
void sample_writer_put(SampleWriter *writer, const SampleTable *table, int64_t row, int64_t first,
                       int64_t count);
/* Reads the part back before anyone else can see it. */
bool sample_writer_commit(SampleWriter *writer, LanesError *error);

/* In place of those three, for the whole run: leaves all samples in samples.h5, and no segments. */
bool sample_writer_join(SampleWriter *writer, LanesError *error);

#endif
