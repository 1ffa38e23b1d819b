/* A run's samples, for reading. While sampling goes on they are committed as segments, which never
 * change and are named after their first sample. When it ends they are joined into samples.h5. Both
 * kinds of part have the same format, with a CRC-32 for each block of rows of each column. */
#ifndef LANES_STORE_SAMPLES_H
#define LANES_STORE_SAMPLES_H

#include "base/base.h"
#include "store/columns.h"
#include "store/folder.h"
#include "store/record.h"
#include "store/state_arrays.h"
#include "survey/probes.h"

#define SAMPLES_FORMAT "LANES samples"

/* Totals from the run's first sample on. */
typedef struct {
  int64_t count;
  double seconds, core_seconds;
} SampleTotals;

/* One part: the samples from `first` up to totals.count. */
typedef struct {
  int64_t first, block_rows;
  SampleTotals totals;
  Probes probes; /* of a net */
} PartHeader;

static inline int64_t part_block_count(const PartHeader *header) {
  return CEIL_DIV(header->totals.count - header->first, header->block_rows);
}

/* Writes or reads, as the file was opened. */
void part_transfer_header(StoreFile *file, const Job *job, int64_t version, PartHeader *header);
/* A few configurations to look at, as [example][site]. */
enum { EXAMPLE_COUNT = 4 };
void part_transfer_examples(StoreFile *file, const Job *job, float *examples);
/* The dataset with a column's checksums. */
Path part_checksum_name(const ColumnName *column);
Path part_segment_path(const char *folder, int64_t first);

/* Reads up to a chunk of whole blocks from block `first` on into the table, and checks them. */
void part_read_blocks(StoreFile *file, const PartHeader *header, int64_t first, int64_t count,
                      const SampleTable *table);

typedef struct {
  Path path;
  RunRecord record; /* of the last part */
  SampleTotals totals;
  Probes probes;
  bool has_joined; /* the first part is samples.h5 */
  int part_count;
  PartHeader *parts;
  /* A damaged part ends the set. The status is LANES_OK if none is known. */
  LanesError damage;
  Path damaged;
} SampleSet;

/* `path` is a run's folder, which may hold no samples yet, or a samples.h5. NULL on a failure other
 * than damage. */
SampleSet *samples_open(const char *path, LanesError *error);
void samples_close(SampleSet *set);

/* Reads everything, and ends the set before its first damaged part. */
void samples_verify(SampleSet *set);

/* Samples are read in chunks of a few megabytes, or of eight huge rows, each from one part. */
SampleTable samples_chunk_table(const SampleSet *set);
int64_t samples_chunk_rows(const SampleSet *set, int64_t first);

/* Keeps a part open from one chunk to the next. Set only `set`. */
typedef struct {
  const SampleSet *set;
  const PartHeader *part; /* that is open, or NULL */
  StoreFile file;
} SampleReader;

/* `first` is 0, or where a chunk ended. */
bool samples_read_chunk(SampleReader *reader, int64_t first, const SampleTable *table,
                        LanesError *error);
void samples_stop_reading(SampleReader *reader);

/* Release `*provenance` with free(). */
bool samples_read_extras(const SampleSet *set, float *examples, char **provenance,
                         LanesError *error);

/* The source's state where the last part ends. */
bool samples_read_state(const SampleSet *set, const StateArrays *arrays, LanesError *error);

/* Whether sampling has reached one of the job's limits. */
bool samples_complete(const SampleOptions *options, const SampleTotals *totals);

#endif
