/* From a file of couplings to a graph. */
#ifndef LANES_JOB_COUPLINGS_FILE_H
#define LANES_JOB_COUPLINGS_FILE_H

#include "lanes/error.h"
#include "model/disorder.h"

#include <stdio.h>

/* Unless the lattice is a graph's, all bonds must be its own. NULL on failure, with a message that
 * names the line, but not the file. */
const Graph *couplings_read(FILE *file, const Disorder *disorder, const Lattice *lattice,
                            GraphFactors factors, LanesError *error);

#endif
