/* What checkpoints and sample files both hold: format, job, provenance and the training so far. */
#ifndef LANES_STORE_RECORD_H
#define LANES_STORE_RECORD_H

#include "job/job.h"
#include "store/file.h"
#include "train/state.h"

enum { FORMAT_VERSION = 2 };

typedef struct {
  int64_t version; /* of the file that it was read from */
  Job job;
  TrainState training;
  TrainState conditional; /* of the nets for mutual information */
} RunRecord;

/* `format` names the kind of file. */
void record_write(StoreFile *file, const char *format, const RunRecord *record, const Team *team);
void record_read(StoreFile *file, const char *format, RunRecord *record);

/* As lines of "name: value". Release with free(). */
char *record_read_provenance(StoreFile *file);

#endif
