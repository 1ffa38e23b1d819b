/* The layout of a masked net and its starting weights. */
#include "sampler/masked/masked_net.h"

#include "base/base.h"
#include "kernel/random.h"
#include "model/bonds.h"

#include <math.h>

static int site_of(const MaskedLayer *layer, int unit) {
  return unit < layer->leading ? -1 : (unit - layer->leading) / layer->per_site;
}

static void add_layer(MaskedNet *net, int index, int width) {
  const bool output = index > 0 && index >= net->depth, hidden = index > 0 && !output;
  MaskedLayer *layer = &net->layers[index];
  layer->per_site = hidden ? width : 1;
  layer->leading = output ? 0 : net->biased + net->context * layer->per_site;
  layer->units = layer->leading + net->sites * layer->per_site;
  layer->values = layer->sums = net->record_rows;
  net->record_rows += layer->units;
  if (hidden && net->activation == ACTIVATION_PRELU) {
    layer->sums = net->record_rows;
    net->record_rows += layer->units;
    layer->slopes = net->first_weight + net->weight_rows;
    net->weight_rows += CEIL_DIV(layer->units, LANES_TILE);
  }
}

static void add_link(MaskedNet *net, int from, int to) {
  const MaskedLayer *layer = &net->layers[to];
  MaskedLink *link = &net->links[net->link_count++];
  *link = (MaskedLink){.from = from, .to = to, .panel_count = CEIL_DIV(layer->units, LANES_TILE)};
  link->panels = NEW(MaskedPanel, link->panel_count);
  for (int p = 0; p < link->panel_count; p++) {
    const int first = p * LANES_TILE, units = MIN(LANES_TILE, layer->units - first);
    link->panels[p] = (MaskedPanel){
        .weights = net->first_weight + net->weight_rows,
        .units = units,
        .shared = masked_reach(net, link, site_of(layer, first)),
        .reach = masked_reach(net, link, site_of(layer, first + units - 1)),
    };
    net->weight_rows += link->panels[p].reach;
  }
  for (int unit = 0; unit < layer->units; unit++) {
    const double reach = masked_reach(net, link, site_of(layer, unit));
    net->forward_fmas += reach;
    net->backward_fmas += from == 0 ? reach : 2 * reach;
  }
}

MaskedHead masked_head_of(const Model *model) {
  if (model_is_neighbour_ferromagnet(model))
    return HEAD_BONDS;
  return model_has_terms(model) && model->sites != SITES_COLOURS ? HEAD_TERMS : HEAD_PLAIN;
}

static SiteNeighbours neighbours_of(const Lattice *lattice, int site, const int *places) {
  SiteNeighbours found = {0};
  for (int direction = 0; direction < 2 * lattice_bond_count(lattice); direction++) {
    const int other = lattice_neighbour(lattice, site, direction);
    found.count += other != OUTSIDE;
    if (other != OUTSIDE && places[other])
      found.drawn[found.drawn_count++] = places[other] - 1;
  }
  return found;
}

static void prepare_head(MaskedNet *net, const Model *model, const int *lattice_sites) {
  net->neighbours = NEW(SiteNeighbours, net->sites);
  net->laws[0] = colour_law_softmax(model->values.count);
  if (net->head == HEAD_TERMS)
    net->terms = site_terms_create(model, net->sites);
  if (net->head == HEAD_BONDS) {
    net->coupling = (float)(model->beta * model_neighbour_cost(model));
    for (int count = 0; count <= MAX_NEIGHBOURS; count++)
      net->laws[count] = colour_law_among(model->values.count, net->coupling, count);
  }
  int *places = NEW(int, model_sites(model)); /* counted from 1; 0 is not drawn yet */
  for (int place = 0; place < net->context + net->sites; place++) {
    const int site = place - net->context;
    if (site >= 0 && net->head == HEAD_BONDS)
      net->neighbours[site] = neighbours_of(&model->lattice, lattice_sites[place], places);
    if (site >= 0 && net->head == HEAD_TERMS)
      site_terms_add(&net->terms, &model->lattice, site, lattice_sites[place], places);
    places[lattice_sites[place]] = place + 1;
  }
  free(places);
}

void masked_net_create(MaskedNet *net, const Model *model, const SamplerOptions *options,
                       int context, int sites, const int *lattice_sites, size_t first_weight) {
  *net = (MaskedNet){
      .context = context,
      .sites = sites,
      .depth = MAX(options->depth, 1),
      .activation = options->activation,
      .constant = options->bias || model->sites != SITES_SIGNS || !model->has_flip ? 1.0F : 0.0F,
      .biased = options->depth > 0,
      .head = options->neighbours ? masked_head_of(model) : HEAD_PLAIN,
      .first_weight = first_weight,
  };
  for (int index = 0; index <= net->depth; index++)
    add_layer(net, index, options->width);
  for (int index = 1; index <= options->depth; index++)
    add_link(net, index - 1, index);
  if (options->skip && options->depth > 1)
    add_link(net, 0, net->depth);
  prepare_head(net, model, lattice_sites);
}

void masked_net_destroy(MaskedNet *net) {
  for (int k = 0; k < net->link_count; k++)
    free(net->links[k].panels);
  free(net->neighbours);
  site_terms_destroy(&net->terms);
}

size_t masked_net_matrices(const MaskedNet *net, Matrix *matrices) {
  size_t count = 0;
  /* Slopes lie first. Each row of them is a matrix of its own, as they share no input. */
  const size_t slopes_end = net->link_count ? net->links[0].panels[0].weights : net->first_weight;
  for (size_t row = net->first_weight; row < slopes_end; row++, count++)
    if (matrices)
      matrices[count] = (Matrix){row, 1};
  for (const MaskedLink *link = net->links; link < net->links + net->link_count; link++)
    for (int p = 0; p < link->panel_count; p++, count++)
      if (matrices)
        matrices[count] = (Matrix){link->panels[p].weights, link->panels[p].reach};
  return count;
}

/* The lattice site that a unit belongs to; -1 for the constant. */
static int position_of(const MaskedNet *net, int index, int unit, const int *lattice_sites) {
  if (index == net->depth)
    return lattice_sites[net->context + unit];
  return unit < net->biased ? -1
                            : lattice_sites[(unit - net->biased) / net->layers[index].per_site];
}

/* Couplings between distant sites end up small, so they start as 1/r^2 and move as 1/r. Otherwise
 * their gradient noise, by sheer number, swamps the few weights that matter. */
static void initialize_panel(const MaskedNet *net, const MaskedLink *link, int p,
                             const Lattice *lattice, const int *lattice_sites, uint64_t seed,
                             LanesRow *weights, LanesRow *scales) {
  const MaskedPanel *panel = &link->panels[p];
  const bool hidden = link->to < net->depth;
  weights += panel->weights;
  scales += panel->weights;
  for (int source = 0; hidden && source < panel->reach; source++)
    SIMD(random_weights)(seed, panel->weights + source, &weights[source]);
  for (int l = 0; l < LANES_TILE; l++) {
    const int unit = p * LANES_TILE + l;
    const int here = l < panel->units ? position_of(net, link->to, unit, lattice_sites) : -1;
    const int reach = here < 0 ? 0 : masked_reach(net, link, site_of(&net->layers[link->to], unit));
    double norm = 1e-30;
    for (int source = 0; source < reach; source++) {
      const int there = position_of(net, link->from, source, lattice_sites);
      const int squared = there < 0 ? 1 : MAX(1, lattice_distance_squared(lattice, here, there));
      scales[source].lane[l] = (float)(1 / sqrt(squared));
      norm += 1 / ((double)squared * squared);
    }
    for (int source = 0; source < panel->reach; source++) {
      const double scale = scales[source].lane[l];
      weights[source].lane[l] *= (float)(0.5 * scale * scale / sqrt(norm));
    }
  }
}

void masked_net_initialize(const MaskedNet *net, const Lattice *lattice, const int *lattice_sites,
                           uint64_t seed, LanesRow *weights, LanesRow *scales) {
  for (int index = 1; index < net->depth && net->activation == ACTIVATION_PRELU; index++) {
    const MaskedLayer *layer = &net->layers[index];
    for (int unit = net->biased; unit < layer->units; unit++) {
      weights[layer->slopes + unit / LANES_TILE].lane[unit % LANES_TILE] = 0.5F;
      scales[layer->slopes + unit / LANES_TILE].lane[unit % LANES_TILE] = 1;
    }
  }
  for (const MaskedLink *link = net->links; link < net->links + net->link_count; link++) {
#pragma omp parallel for schedule(dynamic)
    for (int p = 0; p < link->panel_count; p++)
      initialize_panel(net, link, p, lattice, lattice_sites, seed, weights, scales);
  }
}
