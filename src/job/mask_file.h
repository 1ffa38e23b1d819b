/* A partition from a file: a drawing, or a table of numbers. */
#ifndef LANES_JOB_MASK_FILE_H
#define LANES_JOB_MASK_FILE_H

#include "lanes/error.h"
#include "lattice/partition.h"

/* Fills mask->lines. The lattice has one or two dimensions, and no side above MASK_MAX_SIDE. */
bool mask_read_file(const char *path, const Lattice *lattice, Partition *mask, LanesError *error);

#endif
