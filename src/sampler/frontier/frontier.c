/* The frontier sampler behind the common interface: its memory, starting weights and growth. */
#include "sampler/frontier/frontier.h"

#include "base/base.h"
#include "model/bonds.h"
#include "model/field.h"

#include <math.h>
#include <string.h>

static void destroy(Sampler *sampler) {
  free(((Frontier *)sampler)->grid);
  free((void *)sampler->matrices);
  free(sampler);
}

/* Returns the rows needed, and shares them out unless `work` is NULL. */
static size_t lay_out(const Frontier *frontier, FrontierWork *work) {
  FrontierWork unused;
  FrontierWork *target = work ? work : &unused;
  LanesRow *state = NULL;
  const size_t weights = frontier->net.weight_rows, record = frontier->net.record_rows;
  const struct {
    LanesRow **part;
    size_t rows;
  } parts[] = {
      {&state, CEIL_DIV(frontier->head.state_bytes, sizeof(LanesRow))},
      {&target->record, record},
      {&target->row_weights, weights},
      {&target->slopes, record},
      {&target->row_gradient, weights},
      {&target->seam_weights, weights},
      {&target->seam_gradient, weights},
      {&target->sums,
       (size_t)frontier->head.channels * (4 * lattice_side(&frontier->sampler.model.lattice) + 2)},
  };
  size_t rows = 0;
  for (size_t k = 0; k < COUNT_OF(parts); rows += parts[k++].rows)
    *parts[k].part = work ? work->rows + rows : NULL;
  target->head_state = state;
  return rows;
}

static size_t work_bytes(const Sampler *sampler, bool for_training) {
  (void)for_training;
  return sizeof(FrontierWork) + lay_out((const Frontier *)sampler, NULL) * sizeof(LanesRow);
}

static void start_work(const Sampler *sampler, bool for_training, void *memory) {
  const Frontier *frontier = (const Frontier *)sampler;
  FrontierWork *work = memory;
  (void)for_training;
  lay_out(frontier, work);
  shared_net_start_record(&frontier->net, work->record);
}

/* The same jitter in the weights costs more on a larger lattice, so they learn more slowly. */
static void initialize(const Sampler *sampler, uint64_t seed, LanesRow *weights, LanesRow *scales) {
  const Frontier *frontier = (const Frontier *)sampler;
  const SharedNet *net = &frontier->net;
  const float shared = sqrtf(16 / fmaxf((float)lattice_side(&sampler->model.lattice), 16));
  for (int set = 0; set < frontier->set_count; set++)
    shared_net_set_scales(net, set == SET_SHARED ? shared : 0.3F * shared,
                          scales + set * net->weight_rows);
  shared_net_initialize(net, seed, weights);
  /* A distant window is empty on small lattices, and must do no harm when growth opens it. */
  for (int k = frontier->head.near_inputs; k < frontier->head.inputs; k++)
    for (int p = 0; p * LANES_TILE < net->layers[0].units; p++)
      weights[p * net->layers[0].sources + FRONTIER_POSITION_INPUTS + k] = (LanesRow){0};
}

/* Knots beyond the parent's last start from that one. */
static bool inherit(const Sampler *sampler, LanesRow *weights, const Sampler *parent,
                    const LanesRow *parent_weights, LanesError *error) {
  const Frontier *frontier = (const Frontier *)sampler;
  const size_t rows = frontier->net.weight_rows;
  if (!sampler_matches_parent(sampler, parent, error))
    return false;
  const int last = ((const Frontier *)parent)->set_count - 1;
  for (int set = 0; set < frontier->set_count; set++)
    memcpy(weights + set * rows, parent_weights + MIN(set, last) * rows, rows * sizeof *weights);
  return true;
}

static void draw_rest(const Sampler *sampler, const LanesRow *weights, const LanesStream *stream,
                      const bool *held, LanesTile *tile, void *work) {
  const FrontierTask task = {.weights = weights, .stream = stream, .held = held, .tile = tile};
  SIMD(frontier_walk)((const Frontier *)sampler, &task, work);
}

/* Walks again: keeping every site's record would take a hundred times the tile's memory. */
static void add_gradient(const Sampler *sampler, const LanesRow *weights, const LanesTile *tile,
                         const Coefficients *c, LanesRow *gradient, void *work) {
  LanesTile again = {.sites = tile->sites};
  const FrontierTask task = {.weights = weights, .tile = &again, .c = c, .gradient = gradient};
  SIMD(frontier_walk)((const Frontier *)sampler, &task, work);
}

static const SamplerOps frontier_ops = {
    destroy,
    work_bytes,
    start_work,
    initialize,
    inherit,
    sampler_draw_by_rest,
    draw_rest,
    sampler_score_by_rest,
    .add_gradient = add_gradient,
};

static bool takes(const Model *model) {
  return lattice_is_square_torus(&model->lattice) && lattice_side(&model->lattice) <= 1024 &&
         (model_is_field(model) ? field_grid_suits(model) : model_is_neighbour_ferromagnet(model));
}

static Sampler *create(const Model *model, const SamplerOptions *options) {
  Frontier *frontier = NEW(Frontier, 1);
  const bool has_colours = model->sites == SITES_COLOURS;
  if (model_is_field(model))
    frontier->grid = field_grid_create(model, options->bias);
  else
    frontier->coupling = (float)(model->beta * model_neighbour_cost(model));
  frontier->head = frontier->grid ? SIMD(frontier_field_head)(frontier->grid)
                   : has_colours  ? SIMD(frontier_colours_head)(model->values.count)
                                  : SIMD(frontier_signs_head)();
  frontier->net = shared_net_create(options, FRONTIER_POSITION_INPUTS + frontier->head.inputs,
                                    2 * frontier->head.outputs + frontier->head.more_outputs);
  int knots = 2;
  while (frontier_knot(knots - 1) < lattice_side(&model->lattice) - 1)
    knots++;
  frontier->set_count = SET_KNOTS + knots;

  const SharedNet *net = &frontier->net;
  Matrix *matrices = NEW(Matrix, frontier->set_count * net->matrix_count);
  for (int set = 0; set < frontier->set_count; set++)
    shared_net_matrices(net, set * net->weight_rows, matrices + set * net->matrix_count);
  frontier->sampler = (Sampler){
      .ops = &frontier_ops,
      .model = *model,
      .weight_rows = frontier->set_count * net->weight_rows,
      .matrices = matrices,
      .matrix_count = frontier->set_count * net->matrix_count,
      .symmetric_by_construction = has_colours || !options->bias,
      .draw_fmas = model_sites(model) * net->forward_fmas,
      .train_fmas = model_sites(model) * (2 * net->forward_fmas + net->backward_fmas),
  };
  return &frontier->sampler;
}

const SamplerType frontier_type = {
    "frontier",
    "a periodic square lattice of L x L sites, with L up to 1024, and either a ferromagnet of "
    "nearest neighbours in no field, or phi4 with a field that is not nearly massless",
    takes,
    create,
    .lends_from_side = 3,
    .has_control = true};
