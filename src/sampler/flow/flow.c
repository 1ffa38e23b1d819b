/* The flow sampler behind the common interface: its layout, memory and starting weights. */
#include "sampler/flow/flow.h"
#include "base/base.h"
#include "kernel/random.h"
#include "model/field.h"

#include <string.h>

static void destroy(Sampler *sampler) {
  spectral_destroy(((Flow *)sampler)->spectral);
  free((void *)sampler->matrices);
  free(sampler);
}

/* Shares out rows from `base`, which may be NULL if they are only counted. */
typedef struct {
  LanesRow *base;
  size_t used;
} Arena;

static LanesRow *take(Arena *arena, size_t rows) {
  arena->used += rows;
  return arena->base ? arena->base + arena->used - rows : NULL;
}

/* Returns the rows needed. */
static size_t lay_out(const Flow *flow, bool for_training, LanesRow *base, FlowWork *work) {
  const CouplingLayer *layer = flow->layers;
  const size_t sites = model_sites(&flow->sampler.model), half = CEIL_DIV(sites, 2),
               wide = sites * layer->first.wide;
  const size_t modes = flow->spectral ? 2 * flow->spectral->mode_count : 0;
  Arena arena = {base, 0};
  work->noise = take(&arena, sites + 3); /* random numbers come in fours */
  work->field = take(&arena, sites);
  work->spectral.zero_mode = take(&arena, 1);
  work->spectral.modes = take(&arena, modes);
  work->spectral.scratch = take(&arena, modes);
  for (int k = 0; k < 2; k++) {
    work->halves[k] = take(&arena, half);
    work->scratch.wide[k] = take(&arena, wide);
  }
  work->scratch.odd = take(&arena, half * layer->transform.odd);
  work->scratch.even = take(&arena, half * layer->transform.even);
  for (int k = 0; k < flow->layer_count; k++) {
    CouplingRecord *record = &work->records[k];
    *record = work->records[0];
    if (k > 0 && !for_training)
      continue;
    record->frozen = take(&arena, half);
    record->x = take(&arena, half);
    record->hidden = take(&arena, wide * layer->hidden);
    record->odd = take(&arena, half * layer->transform.odd);
    record->even = take(&arena, half * layer->transform.even);
  }
  return arena.used;
}

static size_t work_bytes(const Sampler *sampler, bool for_training) {
  return sizeof(FlowWork) +
         lay_out((const Flow *)sampler, for_training, NULL, &(FlowWork){0}) * sizeof(LanesRow);
}

static void start_work(const Sampler *sampler, bool for_training, void *memory) {
  FlowWork *work = memory;
  lay_out((const Flow *)sampler, for_training, work->rows, work);
}

static void set_scales(size_t rows, int lanes, double scale, LanesRow *scales) {
  for (size_t row = 0; row < rows; row++)
    for (int l = 0; l < lanes; l++)
      scales[row].lane[l] = (float)scale;
}

/* Random hidden layers, and parameters of zero. A weight learns in proportion to its natural size.
 */
static void initialize_layer(const CouplingLayer *layer, double pace, uint64_t seed,
                             LanesRow *weights, LanesRow *scales) {
  const int width = layer->first.wide;
  const size_t inner = layer->weights + coupling_layer_start(layer, 1);
  const size_t outputs = layer->weights + coupling_layer_start(layer, layer->hidden),
               biases = layer->weights + coupling_bias_row(layer);
  const double size = 1 / sqrt(TAPS * width);
  set_scales(inner - layer->weights, width, 1 / sqrt(TAPS), scales + layer->weights);
  set_scales(outputs - inner, width, size, scales + inner);
  set_scales(biases - outputs, width, pace * size * 0.7, scales + outputs);
  set_scales(1, layer->transform.even, pace * 0.5, scales + biases);
  set_scales(layer->has_odd_biases, layer->transform.odd, pace * 0.2, scales + biases + 1);
  for (size_t row = layer->weights; row < outputs; row++) {
    SIMD(random_weights)(seed, row, &weights[row]);
    for (int l = 0; l < LANES_TILE; l++)
      weights[row].lane[l] *= scales[row].lane[l];
  }
}

static void initialize(const Sampler *sampler, uint64_t seed, LanesRow *weights, LanesRow *scales) {
  const Flow *flow = (const Flow *)sampler;
  set_scales(flow->layers[0].weights, LANES_TILE, 1, scales);
  /* The couplings' jitter moves a site by a share of the unit, and must stay below its width. */
  const double pace = fmin(1, 4 * sampler->model.scales.width / flow->unit);
  for (int k = 0; k < flow->layer_count; k++)
    initialize_layer(&flow->layers[k], pace, seed, weights, scales);
}

static bool inherit(const Sampler *sampler, LanesRow *weights, const Sampler *parent,
                    const LanesRow *parent_weights, LanesError *error) {
  const Flow *flow = (const Flow *)sampler, *source = (const Flow *)parent;
  if (!sampler_matches_parent(sampler, parent, false, error))
    return false;
  memcpy(weights, parent_weights, sampler->weight_rows * sizeof *weights);
  if (flow->spectral)
    spectral_extend(flow->spectral, source->spectral, weights);
  return true;
}

static void draw(const Sampler *sampler, const LanesRow *weights, const LanesStream *stream,
                 LanesTile *tile, void *work) {
  SIMD(flow_run)((const Flow *)sampler, weights, stream, tile, work);
}

static void score(const Sampler *sampler, const LanesRow *weights, LanesTile *tile, void *work) {
  draw(sampler, weights, NULL, tile, work);
}

static void add_pathwise_gradient(const Sampler *sampler, const LanesRow *weights,
                                  Estimator estimator, const LanesRow *c, LanesRow *force,
                                  LanesRow *gradient, void *work) {
  SIMD(flow_differentiate)((const Flow *)sampler, weights, estimator, c, force, gradient, work);
}

static void add_gradient(const Sampler *sampler, const LanesRow *weights, const LanesTile *tile,
                         const Coefficients *c, LanesRow *gradient, void *work) {
  (void)tile;
  add_pathwise_gradient(sampler, weights, GRADIENT_REINFORCE, &c->log_q, NULL, gradient, work);
}

static const SamplerOps flow_ops = {
    destroy, work_bytes, start_work, initialize,   inherit,
    draw,    NULL,       score,      add_gradient, .add_pathwise_gradient = add_pathwise_gradient,
};

static CouplingLayer layer_of(const Model *model, const SamplerOptions *options, int parity,
                              size_t first_row) {
  const int L = lattice_side(&model->lattice), width = options->width;
  const Transform transform =
      transform_of(options->coupling == COUPLING_SPLINE ? options->bins : 0);
  return (CouplingLayer){
      .parity = parity,
      .sites = (L * L + !parity) / 2,
      .hidden = options->depth - 1,
      .has_odd_biases = options->bias,
      .transform = transform,
      .first = {L, 1, width, !parity},
      .inner = {L, width, .wide = width},
      .odd = {L, transform.odd, width, parity},
      .even = {L, transform.even, width, parity},
      .weights = first_row,
  };
}

/* Starts another matrix, which ends at the row `end`. */
static void add_matrix(Sampler *sampler, size_t end) {
  ((Matrix *)sampler->matrices)[sampler->matrix_count++] =
      (Matrix){sampler->weight_rows, end - sampler->weight_rows};
  sampler->weight_rows = end;
}

static Sampler *create(const Model *model, const SamplerOptions *options) {
  Flow *flow = NEW(Flow, 1);
  Sampler *sampler = &flow->sampler;
  *sampler = (Sampler){
      .ops = &flow_ops,
      .model = *model,
      .matrices = NEW(Matrix, SPECTRAL_WEIGHT_ROWS + options->layers * (options->depth + 3)),
      .symmetric_by_construction = !options->bias,
  };
  const FieldScales scales = model->scales;
  const FieldAction action = model->action;
  const bool in_a_well = options->bias && scales.mean > scales.width;
  flow->centre = in_a_well ? (float)scales.mean : 0;
  flow->unit = (float)(in_a_well ? 1.3 * scales.width : scales.rms);
  const double mass = in_a_well ? fmax(action.mass + 6 * action.lambda * scales.mean * scales.mean,
                                       scales.gaussian_mass)
                                : scales.gaussian_mass;
  flow->spectral = options->spectral ? spectral_create(model, mass, flow->unit) : NULL;
  for (int row = 0; flow->spectral && row < SPECTRAL_WEIGHT_ROWS; row++)
    add_matrix(sampler, row + 1);
  for (int k = 0; k < options->layers; k++) {
    const CouplingLayer layer = layer_of(model, options, k % 2, sampler->weight_rows);
    flow->layers[flow->layer_count++] = layer;
    for (int next = 1; next <= layer.hidden; next++)
      add_matrix(sampler, layer.weights + coupling_layer_start(&layer, next));
    add_matrix(sampler, layer.weights + coupling_even_start(&layer));
    add_matrix(sampler, layer.weights + coupling_bias_row(&layer));
    for (int biases = 0; biases <= layer.has_odd_biases; biases++)
      add_matrix(sampler, sampler->weight_rows + 1);
    const double near = (layer.hidden - 1) * options->width +
                        (1 + layer.transform.odd + layer.transform.even) / 2.0;
    sampler->draw_fmas += near * TAPS * options->width * model_sites(model);
  }
  sampler->train_fmas = 3 * sampler->draw_fmas;
  return sampler;
}

static bool takes(const Model *model) {
  return model_is_field(model) && lattice_is_square_torus(&model->lattice) &&
         lattice_side(&model->lattice) <= 1024 && !field_has_spins(model);
}

/* A flow about one well is slow to learn the tail towards the other, so it is for deep wells only:
 * deep for a single site, and with a high barrier for the whole field. */
static Wish wants_bias(const Model *model) {
  const FieldScales scales = model->scales;
  return scales.mean > 8 * scales.width && field_keeps_to_a_well(model) ? WISH_YES : WISH_NO;
}

static const char *objection(const SamplerOptions *options) {
  if (options->depth < 2)
    return "sampler.depth must be at least 2";
  if (options->width > LANES_TILE)
    return "sampler.width may be at most 32";
  return options->bins % 2 ? "sampler.bins must be even" : NULL;
}

const SamplerType flow_type = {"flow",
                               "phi4 on a periodic square lattice of L x L sites, with L up to "
                               "1024, and no sites that jump between two deep wells",
                               takes,
                               create,
                               .lends_from_side = 3,
                               .wants_bias = wants_bias,
                               .objection = objection};
