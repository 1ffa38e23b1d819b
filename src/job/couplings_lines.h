/* The lines of a file of couplings, as they stand. */
#ifndef LANES_JOB_COUPLINGS_LINES_H
#define LANES_JOB_COUPLINGS_LINES_H

#include "lanes/error.h"
#include "model/graph.h"

#include <stdio.h>

typedef struct {
  Bond bond; /* with the file's own numbers */
  int64_t line;
} CouplingLine;

/* A line of 0 means that there is no header, and a count of -1 that it gives none. */
typedef struct {
  int64_t line, sites, count;
} CouplingsHeader;

typedef struct {
  CouplingsHeader header;
  CouplingLine *of; /* release with free(), also after a failure */
  size_t count, room;
} CouplingLines;

/* The message names the line, but not the file. */
bool coupling_lines_read(FILE *file, CouplingLines *lines, LanesError *error);

#endif
