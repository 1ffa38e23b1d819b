/* The features of a border, from which resampling estimates ln Z of the undrawn rest.
 *
 * The net has learnt most of that already. Its q for the first slabs is their Boltzmann factor
 * times Z of all that lies on both sides of them. So a face is scored as if it came first. The sums
 * of the net's inputs and hidden units along the way serve to mend what it has not learnt. */
#include "sampler/frontier/frontier.h"

#include <string.h>

static void add_row(FeatureRows *rows, int row, bool is_weighted) {
  rows->of[rows->count].row = row;
  rows->of[rows->count++].is_weighted = is_weighted;
}

/* Times the site in the own column, a window is a sum of products of two sites. */
static void add_inputs(const Frontier *frontier, bool of_floor, FeatureRows *rows) {
  const bool has_colours = frontier->sampler.model.sites == SITES_COLOURS;
  for (int k = 0; k < frontier->head.inputs; k++) {
    const Window *window = &frontier->border.windows[k];
    if (has_colours || window->on_floor == of_floor)
      add_row(rows, frontier->position_inputs + k,
              !has_colours && window->channel < frontier->channels.odd_count);
  }
}

static void add_units(const SharedLayer *layer, FeatureRows *rows) {
  for (int unit = 0; unit < MIN(layer->units, MOST_FEATURE_UNITS); unit++)
    add_row(rows, layer->to + unit, false);
}

static int input_at(const Frontier *frontier, int column) {
  for (int k = 0; k < frontier->border.window_count; k++) {
    const Window *window = &frontier->border.windows[k];
    if (window_is_one_site(window) && !window->on_floor && window->rows.from == 0 &&
        window->columns.from == column)
      return frontier->position_inputs + k;
  }
  return 0;
}

void frontier_choose_features(Frontier *frontier) {
  const SharedNet *net = &frontier->net;
  FeatureRows *face = &frontier->face, *gap = &frontier->gap;
  face->weight = input_at(frontier, -1);
  gap->weight = input_at(frontier, 0);
  add_inputs(frontier, false, face);
  add_row(face, face->weight, false);
  add_inputs(frontier, true, gap);
  if (net->depth > 2)
    add_units(&net->layers[0], face);
  if (net->depth > 1) {
    add_units(&net->layers[net->depth - 2], face);
    add_units(&net->layers[net->depth - 2], gap);
  }
  const Stack *stack = &frontier->border.stack;
  frontier->sampler.slabs = (Slabs){stack->slabs,   stack->columns * stack->rows,
                                    stack->depth,   face->count + 1,
                                    gap->count + 1, stack->depth + 1};
}

static void describe(const Sampler *sampler, FrontierTask task, LanesRow *sites, void *work) {
  LanesTile tile = {.sites = sites};
  task.tile = &tile;
  memset(task.features, 0, task.feature_rows->count * sizeof *task.features);
  SIMD(frontier_walk)((const Frontier *)sampler, &task, work);
  memcpy(task.features[task.feature_rows->count], tile.log_q, sizeof tile.log_q);
}

void frontier_describe_face(const Sampler *sampler, const LanesRow *weights, int first,
                            LanesRow *sites, double (*features)[LANES_TILE], void *work) {
  describe(sampler,
           (FrontierTask){weights, .range = {0, sampler->slabs.depth, sites}, .phase_slabs = first,
                          .feature_rows = &((const Frontier *)sampler)->face, .features = features},
           sites, work);
}

/* The last slab is scored once more, as the next. */
void frontier_describe_gap(const Sampler *sampler, const LanesRow *weights, SlabRange next,
                           LanesRow *sites, double (*features)[LANES_TILE], void *work) {
  memcpy(sites, sites - sampler->slabs.area, sampler->slabs.area * sizeof *sites);
  describe(sampler,
           (FrontierTask){weights, .range = next, .feature_rows = &((const Frontier *)sampler)->gap,
                          .features = features},
           sites, work);
}
