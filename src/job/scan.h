/* A job's points. A job with no scan has one, with no name. */
#ifndef LANES_JOB_SCAN_H
#define LANES_JOB_SCAN_H

#include "job/job.h"

enum { POINT_NAME_BYTES = 200, NO_PARENT = -1 };

typedef struct {
  Job job;
  char name[POINT_NAME_BYTES]; /* of its folder */
  int64_t given_seed;          /* the job's follows from it and from the point's values */
  int parent;                  /* whose weights it starts from */
  int generation;              /* 0 with no parent */
} ScanPoint;

typedef struct {
  char output[JOB_PATH_BYTES];
  bool is_scan;
  KeySet scanned;
  int count;
  ScanPoint *points; /* in the order written; release with free() */
} Scan;

/* Fails with LANES_BAD_INPUT if any point does. */
bool scan_load(const JobSource *source, Scan *scan, LanesError *error);

/* What the points take of memory, beside the run of each. */
static inline double scan_bytes(const Scan *scan) {
  return (double)scan->count * sizeof(ScanPoint);
}

/* Chooses by the points' values alone, and sets their train.parent. */
void scan_choose_parents(Scan *scan);

#endif
