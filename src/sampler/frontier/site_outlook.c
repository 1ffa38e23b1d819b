/* The features from which resampling estimates ln Z of a glass's undrawn rest.
 *
 * If the next slab is given some fixed values x, then ln Z of the rest is -beta E(x) - ln q(x),
 * plus a part that depends only on x and the floor. That is exact if the nets are. So a few such
 * slabs are scored. The floor's part follows from its own ln q, less that of what lies above it. */
#include "sampler/frontier/site_nets.h"

#include <string.h>

/* Each of two slabs is also scored with all signs flipped, and gives its energy and its ln q. */
enum { REFERENCES = 4, FEATURES = 2 * REFERENCES };

Slabs site_nets_slabs(const Model *model) {
  const int count = model->lattice.side[model->lattice.dimensions - 1];
  return (Slabs){count, model_sites(model) / count, 1, FEATURES + 1, FEATURES, REFERENCES + 1};
}

/* Slabs as the net draws them above a uniform one, so that it is at home with their patterns. */
static const LanesRow *draw_references(const Sampler *sampler, const LanesRow *weights, int slab,
                                       SiteNetsWork *work) {
  const int area = sampler->slabs.area;
  LanesTile tile = {.sites = work->slabs + area};
  for (int site = 0; site < area; site++)
    for (int l = 0; l < LANES_TILE; l++)
      work->slabs[site].lane[l] = 1;
  sampler->ops->draw_slabs(sampler, weights,
                           &(LanesStream){0, LANES_FOR_BORDERS, (uint64_t)slab * LANES_TILE},
                           (SlabRange){slab, slab + 1, work->slabs}, &tile, work);
  return tile.sites;
}

void site_nets_describe_gap(const Sampler *sampler, const LanesRow *weights, SlabRange next,
                            LanesRow *sites, double (*features)[LANES_TILE], void *work) {
  const int area = sampler->slabs.area;
  const LanesRow *references = draw_references(sampler, weights, next.first, work);
  const SiteRows rows = slab_site_rows(&sampler->slabs, next, sites);
  for (int k = 0; k < REFERENCES; k++) {
    LanesTile tile = {.sites = sites};
    for (int site = 0; site < area; site++)
      for (int l = 0; l < LANES_TILE; l++)
        sites[site].lane[l] = (k % 2 ? -1.0F : 1) * references[site].lane[k / 2];
    sampler->ops->draw_slabs(sampler, weights, NULL, next, &tile, work);
    memcpy(*features++, tile.log_q, sizeof tile.log_q);
    SIMD(graph_energy)(sampler->model.graph, &rows, next.end * area, *features++);
  }
}

/* Only the floor has features as a face. */
void site_nets_describe_face(const Sampler *sampler, const LanesRow *weights, int first,
                             LanesRow *sites, double (*features)[LANES_TILE], void *work) {
  const int area = sampler->slabs.area;
  memset(features, 0, (FEATURES + 1) * sizeof *features);
  if (first > 0)
    return;
  LanesTile tile = {.sites = ((SiteNetsWork *)work)->slabs + 2 * area};
  memcpy(tile.sites, sites, area * sizeof *sites);
  sampler->ops->draw_slabs(sampler, weights, NULL, (SlabRange){.end = 1}, &tile, work);
  memcpy(features[FEATURES], tile.log_q, sizeof tile.log_q);
  site_nets_describe_gap(sampler, weights, (SlabRange){1, 2, sites}, tile.sites + area, features,
                         work);
}
