/* The variational autoregressive network (Wu, Wang, Zhang, arXiv:1809.10606): one masked dense
 * net over the whole lattice, in raster order. */
#include "base/base.h"
#include "sampler/masked/cascade.h"

/* On more sites, even one layer has more weights than a net may. */
static bool takes(const Model *model) {
  return !model_is_field(model) && model_sites(model) <= 152 * 152;
}

static Sampler *create(const Model *model, const SamplerOptions *options) {
  const int count = model_sites(model);
  int *sites = NEW(int, count);
  for (int site = 0; site < count; site++)
    sites[site] = site;
  Cascade *cascade = cascade_create(model, options);
  cascade_add_level(cascade, options, 0, count, 1, sites);
  return cascade_finish(cascade);
}

const SamplerType van_type = {
    "van", "a model of spins with at most 23104 sites, which is L = 152 in two dimensions", takes,
    create, .lends_from_side = 0};
