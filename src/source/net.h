/* A net as a source: it is trained, and then draws independent samples. */
#ifndef LANES_SOURCE_NET_H
#define LANES_SOURCE_NET_H

#include "source/source.h"
#include "train/growth.h"

extern const SourceOps net_ops;

/* That of the present stage of growth. NULL if the source is no net. */
Trainer *source_trainer(const Source *source);

/* A net's weights, as its checkpoint holds them. */
StateArray net_weights_array(const Sampler *sampler, LanesRow *weights);
/* Borrows both. `trained` is job_trained_model. */
GrowthTarget net_growth_target(const RunRecord *record, const Model *trained);

#endif
