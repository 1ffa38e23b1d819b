#include "sampler/frontier/site_nets.h"

#include <string.h>

static void destroy(Sampler *sampler) {
  SiteNets *nets = (SiteNets *)sampler;
  site_inputs_release(&nets->order);
  free(nets->undrawn);
  free(nets->plain_starts);
  free((void *)sampler->matrices);
  free(nets);
}

static size_t slab_rows(const SiteNets *nets) {
  return 4 * (size_t)nets->sampler.slabs.area;
}

static size_t work_bytes(const Sampler *sampler, bool for_training) {
  const SiteNets *nets = (const SiteNets *)sampler;
  const size_t transposed =
      for_training && nets->plain_starts ? model_sites(&sampler->model) + LANES_TILE : 0;
  return sizeof(SiteNetsWork) +
         (2 * nets->net.record_rows + slab_rows(nets) + transposed) * sizeof(LanesRow);
}

static void start_work(const Sampler *sampler, bool for_training, void *memory) {
  const SiteNets *nets = (const SiteNets *)sampler;
  SiteNetsWork *work = memory;
  (void)for_training;
  work->beta_fraction = 1;
  work->record = work->rows;
  work->slopes = work->record + nets->net.record_rows;
  work->slabs = work->slopes + nets->net.record_rows;
  work->by_sample = work->slabs + slab_rows(nets);
  shared_net_start_record(&nets->net, work->record);
}

static void set_beta_fraction(double fraction, void *work) {
  ((SiteNetsWork *)work)->beta_fraction = (float)fraction;
}

/* Inputs start the smaller the less they tell. */
static void initialize(const Sampler *sampler, uint64_t seed, LanesRow *weights, LanesRow *scales) {
  const SiteNets *nets = (const SiteNets *)sampler;
  const SharedNet *net = &nets->net;
  const SharedLayer *first = net->layers;
  shared_net_initialize(net, seed, weights);
  for (int row = 0; net->depth > 1 && row < CEIL_DIV(first->units, LANES_TILE) * first->sources;
       row++)
    for (int l = 0; l < LANES_TILE; l++)
      weights[row].lane[l] *= (float)(sqrt(first->sources) / (2 + row % first->sources));
  for (size_t turn = 0; turn < (size_t)model_sites(&sampler->model); turn++) {
    memmove(weights + turn * net->weight_rows, weights, net->weight_rows * sizeof *weights);
    shared_net_set_scales(net, 1, scales + turn * net->weight_rows);
    for (size_t k = 0; nets->plain_starts && k < turn; k++)
      scales[nets->plain_starts[turn] + k / LANES_TILE].lane[k % LANES_TILE] = 1;
  }
}

static bool inherit(const Sampler *sampler, LanesRow *weights, const Sampler *parent,
                    const LanesRow *parent_weights, LanesError *error) {
  if (!sampler_matches_parent(sampler, parent, false, error))
    return false;
  memcpy(weights, parent_weights, sampler->weight_rows * sizeof *weights);
  return true;
}

static void draw(const Sampler *sampler, const LanesRow *weights, const LanesStream *stream,
                 LanesTile *tile, void *work) {
  const SiteNetsTask task = {
      weights, stream, {.sites = tile->sites}, model_sites(&sampler->model), .tile = tile};
  SIMD(site_nets_walk)((const SiteNets *)sampler, &task, work);
}

static void score(const Sampler *sampler, const LanesRow *weights, LanesTile *tile, void *work) {
  draw(sampler, weights, NULL, tile, work);
}

static void draw_slabs(const Sampler *sampler, const LanesRow *weights, const LanesStream *stream,
                       SlabRange range, LanesTile *tile, void *work) {
  const SiteNetsTask task = {weights, stream, slab_site_rows(&sampler->slabs, range, tile->sites),
                             range.end * sampler->slabs.area, .tile = tile};
  SIMD(site_nets_walk)((const SiteNets *)sampler, &task, work);
}

static void add_gradient(const Sampler *sampler, const LanesRow *weights, const LanesTile *tile,
                         const Coefficients *c, LanesRow *gradient, void *work) {
  const SiteNetsTask task = {
      weights, NULL,    {.sites = tile->sites}, model_sites(&sampler->model), &(LanesTile){0},
      c,       gradient};
  SIMD(site_nets_walk)((const SiteNets *)sampler, &task, work);
}

static const SamplerOps site_nets_ops = {
    destroy,
    work_bytes,
    start_work,
    initialize,
    inherit,
    draw,
    NULL,
    score,
    .add_gradient = add_gradient,
    .set_beta_fraction = set_beta_fraction,
    .draw_slabs = draw_slabs,
    .describe_face = site_nets_describe_face,
    .describe_gap = site_nets_describe_gap,
};

/* Undrawn neighbours act at the second order in beta, and at the first once they are frozen. */
static UndrawnBonds undrawn_of(const Model *model, const int *turns, int site) {
  const Graph *graph = model->graph;
  double range = 0, squares = 0;
  for (size_t at = graph->link_starts[site]; at < graph->link_starts[site + 1]; at++) {
    const double J = turns[site + graph->links[at].delta] > turns[site] ? graph->links[at].J : 0;
    range += 2 * fabs(J);
    squares += J * J;
  }
  return (UndrawnBonds){(float)range,
                        (float)(sqrt(squares) * fmin(model->beta * sqrt(squares), 1))};
}

/* Plain weights have a matrix for each row, as they are too many to be rotated. */
static void lay_out_weights(SiteNets *nets) {
  Sampler *sampler = &nets->sampler;
  const SharedNet *net = &nets->net;
  const size_t sites = model_sites(&sampler->model), net_rows = sites * net->weight_rows;
  sampler->weight_rows = net_rows;
  for (size_t turn = 0; nets->plain_starts && turn < sites; turn++) {
    nets->plain_starts[turn] = sampler->weight_rows;
    sampler->weight_rows += CEIL_DIV(turn, LANES_TILE);
  }
  sampler->matrix_count = sites * net->matrix_count + sampler->weight_rows - net_rows;
  Matrix *matrix = NEW(Matrix, sampler->matrix_count);
  sampler->matrices = matrix;
  for (size_t turn = 0; turn < sites; turn++, matrix += net->matrix_count)
    shared_net_matrices(net, turn * net->weight_rows, matrix);
  for (size_t row = net_rows; row < sampler->weight_rows; row++)
    *matrix++ = (Matrix){row, 1};
  const double plain = (double)(sampler->weight_rows - net_rows) * LANES_TILE;
  sampler->draw_fmas = (double)sites * net->forward_fmas + plain;
  sampler->train_fmas = 2 * sampler->draw_fmas + (double)sites * net->backward_fmas + plain;
}

int site_nets_usual_inputs(const Model *model) {
  const int wanted = model->lattice.dimensions == 2 ? 20 : 48;
  return MAX(MIN(wanted, model_sites(model) - 1), 1);
}

Sampler *site_nets_create(const Model *model, const SamplerOptions *options) {
  const int sites = model_sites(model);
  const bool has_plain = model->lattice.kind == LATTICE_GRAPH && graph_is_dense(model->graph) &&
                         sites - 1 > options->inputs;
  SiteNets *nets = NEW(SiteNets, 1);
  *nets = (SiteNets){{.ops = &site_nets_ops,
                      .model = *model,
                      .symmetric_by_construction = model->has_flip,
                      .slabs = site_nets_slabs(model)},
                     shared_net_create(options, 1 + options->inputs, 2),
                     options->inputs,
                     site_inputs_choose(model, options->inputs),
                     NEW(UndrawnBonds, sites),
                     has_plain ? NEW(size_t, sites) : NULL};
  for (int turn = 0; turn < sites; turn++)
    nets->undrawn[turn] = undrawn_of(model, nets->order.turns, nets->order.sites[turn]);
  lay_out_weights(nets);
  return &nets->sampler;
}
