/* In which order a graph's sites are drawn, and which drawn sites each one's net sees. */
#ifndef LANES_SAMPLER_FRONTIER_SITE_INPUTS_H
#define LANES_SAMPLER_FRONTIER_SITE_INPUTS_H

#include "model/model.h"

enum { NO_INPUT = -1 };

typedef struct {
  int *sites;  /* by their turn */
  int *turns;  /* of each site */
  int *inputs; /* [turn][input], the most telling first, and then NO_INPUT */
} SiteInputs;

static inline bool graph_is_dense(const Graph *graph) {
  return 64 * (double)graph->count >= (double)graph->sites * graph->sites;
}

/* A lattice and a dense graph keep the order of their numbers. Stored weights rest on all this. */
SiteInputs site_inputs_choose(const Model *model, int count);
void site_inputs_release(SiteInputs *inputs);

#endif
