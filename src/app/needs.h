/* What a job needs of the machine. */
#ifndef LANES_APP_NEEDS_H
#define LANES_APP_NEEDS_H

#include "job/job.h"
#include "parallel/team.h"

typedef struct {
  double weights;
  double memory;              /* bytes, of one rank */
  double checkpoint, samples; /* bytes; samples is NaN where their number is not known */
} Needs;

/* The fewest samples that keep all threads of a rank busy; the same on all ranks. */
int64_t needs_round_rows(const Job *job, const Team *team);
/* The rows of samples that one rank holds between writes: a multiple of that. */
int64_t needs_table_rows(const Job *job, const Team *team);
/* Fails for a net that is too large on any machine. */
bool needs_estimate(const Job *job, const Team *team, Needs *needs, LanesError *error);
bool needs_fit_node(const Needs *needs, const Team *team, LanesError *error);

/* Bytes that stay, that are there only while files are replaced, and that are written already. */
typedef struct {
  double kept, passing, there;
} DiskNeeds;

/* Adds a run that has stored `stored` samples. */
void needs_add_disk(DiskNeeds *disk, const Needs *needs, const Job *job, int64_t stored);
/* A disk that is too small is bad input; one that is too full is a failure. */
bool needs_fit_disk(const DiskNeeds *needs, const char *folder, LanesError *error);

#endif
