/* Draws samples from a trained net on this rank's threads, into a table. */
#ifndef LANES_SOURCE_DRAWER_H
#define LANES_SOURCE_DRAWER_H

#include "store/columns.h"

typedef struct Drawer Drawer;

double drawer_bytes(const Sampler *sampler, int threads);
/* Borrows the sampler, the weights and the job. */
Drawer *drawer_create(const Sampler *sampler, const LanesRow *weights, const Job *job, int threads);
/* A job with partitions needs this before it draws. Borrows the conditional sampler and its
 * weights. */
void drawer_add_inner_sums(Drawer *drawer, const Job *job, const Sampler *conditional,
                           const LanesRow *weights);
void drawer_destroy(Drawer *drawer);

/* Puts the samples from `first` on into the rows from `row` on. False if a log q is not finite. */
bool drawer_fill(Drawer *drawer, int64_t first, int64_t count, const SampleTable *table,
                 int64_t row);

#endif
