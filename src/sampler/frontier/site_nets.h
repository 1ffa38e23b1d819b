/* frontier for a graph, where no two sites are alike, so each has a small net of its own.
 *
 * Drawn neighbours and the field enter a site's logit exactly. Its net speaks for the undrawn ones,
 * within the range that their couplings allow. On a dense graph all drawn sites matter a little, so
 * each also has one plain weight. */
#ifndef LANES_SAMPLER_FRONTIER_SITE_NETS_H
#define LANES_SAMPLER_FRONTIER_SITE_NETS_H

#include "sampler/frontier/shared_net.h"
#include "sampler/frontier/site_inputs.h"

enum { MOST_SITE_NETS = 100000 }; /* more would have more weights than a net may */

/* In units of the energy. A site with a range of 0 needs no net. */
typedef struct {
  float range, gain;
} UndrawnBonds;

typedef struct {
  Sampler sampler;
  SharedNet net; /* the layout of each; its outputs are the logit's and the control variate's */
  int input_count;
  SiteInputs order;
  UndrawnBonds *undrawn; /* by turn */
  size_t *plain_starts;  /* by turn: the first row of its plain weights; NULL if there are none */
} SiteNets;

typedef struct {
  float beta_fraction;
  LanesRow *record, *slopes;
  LanesRow *slabs;     /* four, for the outlook */
  LanesRow *by_sample; /* for plain weights: the tile, transposed in blocks of 32 sites */
  LanesRow rows[];
} SiteNetsWork;

/* The turns from rows.first up to `end`. A member that is NULL is not used. */
typedef struct {
  const LanesRow *weights;
  const LanesStream *stream; /* draws the sites; otherwise they are scored */
  SiteRows rows;
  int end;
  LanesTile *tile; /* for its log_q and control */
  const Coefficients *c;
  LanesRow *gradient;
} SiteNetsTask;

SIMD_DECLARE(void, site_nets_walk,
             (const SiteNets *nets, const SiteNetsTask *task, SiteNetsWork *work));

int site_nets_usual_inputs(const Model *model);
Sampler *site_nets_create(const Model *model, const SamplerOptions *options);

Slabs site_nets_slabs(const Model *model);
void site_nets_describe_face(const Sampler *sampler, const LanesRow *weights, int first,
                             LanesRow *sites, double (*features)[LANES_TILE], void *work);
void site_nets_describe_gap(const Sampler *sampler, const LanesRow *weights, SlabRange next,
                            LanesRow *sites, double (*features)[LANES_TILE], void *work);

#endif
