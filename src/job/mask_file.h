/* A partition from a file: a drawing, or a table of numbers. */
#ifndef LANES_JOB_MASK_FILE_H
#define LANES_JOB_MASK_FILE_H

#include "lanes/error.h"
#include "lattice/partition.h"

/* Fills mask->lines. */
bool mask_read_file(const char *path, int L, Partition *mask, LanesError *error);

#endif
