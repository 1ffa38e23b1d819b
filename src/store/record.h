/* What checkpoints and sample files both hold: format, job, provenance and the training so far. */
#ifndef LANES_STORE_RECORD_H
#define LANES_STORE_RECORD_H

#include "job/job.h"
#include "store/file.h"
#include "survey/survey.h"
#include "train/state.h"

enum { FORMAT_VERSION = 5 };

typedef struct {
  int64_t version; /* of the file that it was read from */
  Job job;
  bool has_survey; /* files before version 3 hold none */
  Survey survey;
  TrainState training;
  TrainState conditional; /* of the nets for mutual information */
} RunRecord;

/* `format` names the kind of file. */
void record_write(StoreFile *file, const char *format, const RunRecord *record, const Team *team);
void record_read(StoreFile *file, const char *format, RunRecord *record);

/* Makes the survey if the record has none. A signal leaves it without. */
void record_complete_survey(RunRecord *record);

/* The same, and then it settles the job's defaults that wait for the survey. */
void record_settle_defaults(RunRecord *record);

/* Whether the source is ready to sample, under the limits of `job`. */
bool record_is_prepared(const RunRecord *record, const Job *job);
/* Keeps an end that the source has chosen for itself, which the stored job may not show. */
void record_mark_prepared(RunRecord *record);

/* As lines of "name: value". Release with free(). */
char *record_read_provenance(StoreFile *file);

#endif
