/* The frontier sampler behind the common interface: its memory, starting weights and growth. */
#include "sampler/frontier/frontier.h"

#include "base/base.h"
#include "model/bonds.h"
#include "model/field.h"
#include "model/waves.h"
#include "sampler/frontier/site_nets.h"

#include <math.h>
#include <string.h>

static void destroy(Sampler *sampler) {
  Frontier *frontier = (Frontier *)sampler;
  site_terms_destroy(&frontier->terms);
  free(frontier->column_phases);
  free(frontier->grid);
  free((void *)sampler->matrices);
  free(sampler);
}

/* Returns the rows needed, and shares them out unless `work` is NULL. */
static size_t lay_out(const Frontier *frontier, FrontierWork *work) {
  FrontierWork unused;
  FrontierWork *target = work ? work : &unused;
  LanesRow *state = NULL;
  const size_t weights = frontier->net.weight_rows, record = frontier->net.record_rows;
  const Border *border = &frontier->border;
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
      {&target->strips, (size_t)border->channels * border->strip_sums},
      {&target->tables,
       (border->frontier_tables + border->floor_tables) * border_table_rows(border)},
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
  const float shared = sqrtf(16 / fmaxf(sqrtf((float)model_sites(&sampler->model)), 16));
  for (int set = 0; set < frontier->set_count; set++)
    shared_net_set_scales(net, set == SET_SHARED ? shared : 0.3F * shared,
                          scales + set * net->weight_rows);
  shared_net_initialize(net, seed, weights);
  /* A distant window is empty on small lattices, and must do no harm when growth opens it. */
  for (int k = 0; k < frontier->head.inputs; k++)
    for (int p = 0; frontier->head.is_far[k] && p * LANES_TILE < net->layers[0].units; p++)
      weights[p * net->layers[0].sources + frontier->position_inputs + k] = (LanesRow){0};
}

static bool lends(const Model *parent, const Model *model) {
  if (model->graph || parent->graph)
    return model->graph == parent->graph;
  if (model->sites == SITES_COLOURS)
    return frontier_has_further_windows(parent) == frontier_has_further_windows(model);
  Border *borders = NEW(Border, 2);
  borders[0].stack = stack_of(parent);
  borders[1].stack = stack_of(model);
  const ScalarChannels a = scalar_windows_choose(parent, &borders[0]),
                       b = scalar_windows_choose(model, &borders[1]);

  bool same = border_has_same_windows(&borders[0], &borders[1]) && a.count == b.count &&
              order_same(&a.waves, &b.waves);
  for (int c = 0; same && c < a.count; c++)
    same = a.of[c].part == b.of[c].part;
  free(borders);
  return same;
}

/* Knots beyond the parent's last start from that one. */
static bool inherit(const Sampler *sampler, LanesRow *weights, const Sampler *parent,
                    const LanesRow *parent_weights, LanesError *error) {
  const Frontier *frontier = (const Frontier *)sampler;
  const size_t rows = frontier->net.weight_rows;
  if (!sampler_matches_parent(sampler, parent, true, error))
    return false;
  if (!lends(&parent->model, &sampler->model))
    return LANES_FAIL(
        error, LANES_BAD_INPUT,
        "its net has other inputs, as its model has other clusters or orders in another way");
  const int last = ((const Frontier *)parent)->set_count - 1;
  for (int set = 0; set < frontier->set_count; set++)
    memcpy(weights + set * rows, parent_weights + MIN(set, last) * rows, rows * sizeof *weights);

  return true;
}

static void draw_rest(const Sampler *sampler, const LanesRow *weights, const LanesStream *stream,
                      const bool *held, LanesTile *tile, void *work) {
  const FrontierTask task = {weights, stream, held, tile, .range = {.end = sampler->slabs.count}};
  SIMD(frontier_walk)((const Frontier *)sampler, &task, work);
}

static void draw_slabs(const Sampler *sampler, const LanesRow *weights, const LanesStream *stream,
                       SlabRange range, LanesTile *tile, void *work) {
  const FrontierTask task = {weights, stream, .tile = tile, .range = range};
  SIMD(frontier_walk)((const Frontier *)sampler, &task, work);
}

/* Walks again: keeping every site's record would take a hundred times the tile's memory. */
static void differentiate(const Sampler *sampler, FrontierTask task, LanesRow *sites, void *work) {
  LanesTile again = {.sites = sites};
  task.tile = &again;
  SIMD(frontier_walk)((const Frontier *)sampler, &task, work);
}

static void add_gradient(const Sampler *sampler, const LanesRow *weights, const LanesTile *tile,
                         const Coefficients *c, LanesRow *gradient, void *work) {
  differentiate(
      sampler,
      (FrontierTask){weights, .c = c, .gradient = gradient, .range = {.end = sampler->slabs.count}},
      tile->sites, work);
}

static void add_floor_gradient(const Sampler *sampler, const LanesRow *weights,
                               const LanesTile *tile, const Coefficients *c, LanesRow *gradient,
                               void *work) {
  differentiate(
      sampler,
      (FrontierTask){weights, .c = c, .gradient = gradient, .range = {.end = sampler->slabs.depth}},
      tile->sites, work);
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
    .draw_slabs = draw_slabs,
    .add_floor_gradient = add_floor_gradient,
    .describe_face = frontier_describe_face,
    .describe_gap = frontier_describe_gap,
};

static bool takes(const Model *model) {
  if (model->graph)
    return model_sites(model) <= MOST_SITE_NETS;
  return model_is_field(model) ? field_grid_suits(model) : model_has_terms(model);
}

/* Biases let the net settle in one ordered state. That is of use where the flip gives the other. */
static Wish wants_bias(const Model *model) {
  const Order waves = model_waves(model);
  return !model->graph && waves.count == 1 && wave_is_real(waves.k[0]) ? WISH_BY_SURVEY : WISH_NO;
}

/* Colours and fields have the lattice's bonds, and need only to know where they lead. */
static Model model_of_terms(const Model *model) {
  if (model->sites != SITES_COLOURS && !model_is_field(model))
    return *model;
  Model bonds = {.lattice = model->lattice, .beta = 1, .values = {2, {1, -1}}};
  terms_add_bonds(&bonds.terms, "", 1, &bonds.lattice);
  return bonds;
}

static void find_kinds_of_site(const Model *given, Frontier *frontier) {
  const Model model = model_of_terms(given);
  Lattice *kinds = &frontier->kinds;
  *kinds = model.lattice;
  for (int axis = 0; axis < kinds->dimensions; axis++)
    kinds->side[axis] = MIN(kinds->side[axis], 2 * terms_reach(&model.terms, axis) + 1);
  const int count = lattice_sites(kinds);
  int *places = NEW(int, count);
  frontier->terms = site_terms_create(&model, count);
  for (int kind = 0; kind < count; kind++) {
    site_terms_add(&frontier->terms, kinds, kind, kind, places);
    places[kind] = kind + 1;
  }
  free(places);
}

static void choose_head(const Model *model, bool bias, Frontier *frontier) {
  Border *border = &frontier->border;
  ScalarChannels *channels = &frontier->channels;
  border->stack = stack_of(model);
  if (model->sites == SITES_COLOURS) {
    frontier->coupling = (float)(model->beta * model_neighbour_cost(model));
    frontier->head = SIMD(frontier_colours_head)(model, border);
  } else if (model_is_field(model)) {
    *channels = scalar_windows_choose(model, border);
    frontier->grid = field_grid_create(model, bias);
    channels->centre = frontier->grid->centre;
    channels->scale = 1 / frontier->grid->unit;
    frontier->head = SIMD(frontier_field_head)(frontier->grid, border);
  } else {
    *channels = scalar_windows_choose(model, border);
    frontier->head = SIMD(frontier_spins_head)(model, border);
  }
  border_add_strips(border);
  const int waves = channels->waves.count;
  frontier->column_phases = NEW(Phase, border->stack.columns * waves);
  for (int i = 0; i < border->stack.columns * waves; i++)
    frontier->column_phases[i] = phase_at(&channels->waves, i % waves, (Offset){{i / waves}});
}

static void count_sets(Frontier *frontier) {
  const Stack *stack = &frontier->border.stack;
  int knots = 2;
  while (frontier_knot(knots - 1) < stack->slabs - 1)
    knots++;
  frontier->set_row_seam = SET_FIRST_SLABS + stack->depth;
  frontier->set_floor_rows = frontier->set_row_seam + (stack->rows > 1 ? SEAM_SETS : 0);
  frontier->set_knots =
      frontier->set_floor_rows + (stack->rows > 1 ? FLOOR_ROW_KNOTS + SEAM_BEFORE : 0);
  frontier->set_count = frontier->set_knots + knots;
}

static Sampler *create(const Model *model, const SamplerOptions *options) {
  if (model->graph)
    return site_nets_create(model, options);
  Frontier *frontier = NEW(Frontier, 1);
  find_kinds_of_site(model, frontier);
  choose_head(model, options->bias, frontier);
  count_sets(frontier);
  frontier->position_inputs = 1 + PLACE_INPUTS * (frontier->border.stack.rows > 1 ? 2 : 1);
  frontier->net = shared_net_create(options, frontier->position_inputs + frontier->head.inputs,
                                    2 * frontier->head.outputs + frontier->head.more_outputs);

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
      .symmetric_by_construction =
          model->sites == SITES_COLOURS || (model->has_flip && !options->bias),
      .draw_fmas = model_sites(model) * net->forward_fmas,
      .train_fmas = model_sites(model) * (2 * net->forward_fmas + net->backward_fmas),
  };
  frontier_choose_features(frontier);
  return &frontier->sampler;
}

const SamplerType frontier_type = {"frontier",
                                   "a model whose terms are known, a glass of up to 100000 sites, "
                                   "or phi4 with a field that is not nearly massless",
                                   takes,
                                   create,
                                   .lends_from_side = 3,
                                   .has_control = true,
                                   .has_slabs = true,
                                   .lends = lends,
                                   .wants_bias = wants_bias};
