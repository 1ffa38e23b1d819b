/* Finds the couplings of a job's model: it draws them, reads them, or takes those that a run keeps.
 */
#ifndef LANES_JOB_GRAPH_SOURCE_H
#define LANES_JOB_GRAPH_SOURCE_H

#include "job/job.h"

/* Sets the model's graph, and if it has no lattice its number of sites. `output` is the folder of
 * the run or scan. */
bool graph_source_find(const JobSource *source, const char *output, Model *model,
                       LanesError *error);

/* Whether two models would read one file in one way. */
bool graph_source_same(const Model *a, const Model *b);

#endif
