/* A flow's passes through its layers. */
#include "base/base.h"
#include "kernel/random.h"
#include "sampler/flow/flow.h"

#include <string.h>

/* Copies, times `factor`, from the field into its halves or back. */
ALWAYS_INLINE void move_halves(int L, bool into_halves, float factor, LanesRow *field,
                               LanesRow *const *halves) {
  for (int y = 0, site = 0; y < L; y++) {
    for (int x = 0; x < L; x++, site++) {
      LanesRow *half = &halves[(x + y) % 2][site / 2];
      LanesRow *to = into_halves ? half : &field[site];
      const LanesRow *from = into_halves ? &field[site] : half;
      EACH_LANE (l)
        to->lane[l] = factor * from->lane[l];
    }
  }
}

static void split(const Flow *flow, float factor, LanesRow *field, FlowWork *work) {
  move_halves(lattice_side(&flow->sampler.model.lattice), true, factor, field, work->halves);
}

static void join(const Flow *flow, float factor, FlowWork *work, LanesRow *field) {
  move_halves(lattice_side(&flow->sampler.model.lattice), false, factor, field, work->halves);
}

static void shift(int count, const LanesRow *from, float offset, LanesRow *to) {
  for (int site = 0; site < count; site++) {
    EACH_LANE (l)
      to[site].lane[l] = from[site].lane[l] + offset;
  }
}

static void draw(const Flow *flow, const LanesRow *weights, const LanesStream *stream,
                 LanesRow *sites, LogProduct *jacobian, FlowWork *work) {
  const int count = model_sites(&flow->sampler.model);
  for (int site = 0; site < count; site += 4)
    SIMD(random_normals)(stream, site / 4, work->noise + site);
  memcpy(work->field, work->noise, count * sizeof(LanesRow));
  if (flow->spectral)
    SIMD(spectral_apply)(flow->spectral, FLOW_OUT, weights, work->field, jacobian, &work->spectral);
  split(flow, 1, work->field, work);
  for (int k = 0; k < flow->layer_count; k++)
    SIMD(coupling_apply)(&flow->layers[k], FLOW_OUT, weights, work->halves, jacobian,
                         &work->records[k], &work->scratch);
  join(flow, flow->unit, work, sites);
  shift(count, sites, flow->centre, sites);
}

static void invert(const Flow *flow, const LanesRow *weights, LanesRow *sites, LogProduct *jacobian,
                   FlowWork *work) {
  shift(model_sites(&flow->sampler.model), sites, -flow->centre, work->field);
  split(flow, 1 / flow->unit, work->field, work);
  for (int k = flow->layer_count - 1; k >= 0; k--)
    SIMD(coupling_apply)(&flow->layers[k], FLOW_IN, weights, work->halves, jacobian,
                         &work->records[k], &work->scratch);
  join(flow, 1, work, work->noise);
  if (flow->spectral)
    SIMD(spectral_apply)(flow->spectral, FLOW_IN, weights, work->noise, jacobian, &work->spectral);
}

void SIMD(flow_run)(const Flow *flow, const LanesRow *weights, const LanesStream *stream,
                    LanesTile *tile, FlowWork *work) {
  const int count = model_sites(&flow->sampler.model);
  LogProduct jacobian;
  log_product_start(&jacobian);
  if (stream)
    draw(flow, weights, stream, tile->sites, &jacobian, work);
  else
    invert(flow, weights, tile->sites, &jacobian, work);
  double squares[LANES_TILE] = {0};
  for (int site = 0; site < count; site++) {
    EACH_LANE (l)
      squares[l] += (double)work->noise[site].lane[l] * work->noise[site].lane[l];
  }
  const double normalisation = count * log(sqrt(2 * M_PI) * flow->unit);
  for (int l = 0; l < LANES_TILE; l++)
    tile->log_q[l] = -squares[l] / 2 - normalisation - log_product_of(&jacobian, l);
}

/* Leaves c d log q / d phi in work->field, and adds the gradient of c log q at a fixed phi. */
static void differentiate_log_q(const Flow *flow, const LanesRow *weights, const LanesRow *c,
                                LanesRow *gradient, FlowWork *work) {
  LanesRow minus_c;
  EACH_LANE (l)
    minus_c.lane[l] = -c->lane[l];
  for (int site = 0; site < model_sites(&flow->sampler.model); site++) {
    EACH_LANE (l)
      work->field[site].lane[l] = minus_c.lane[l] * work->noise[site].lane[l];
  }
  const Backprop pass = {FLOW_OUT, weights, &minus_c, gradient};
  if (flow->spectral)
    SIMD(spectral_differentiate)(flow->spectral, &pass, work->field, &work->spectral);
  split(flow, 1, work->field, work);
  for (int k = 0; k < flow->layer_count; k++)
    SIMD(coupling_differentiate)(&flow->layers[k], &pass, work->halves, &work->records[k],
                                 &work->scratch);
  join(flow, 1 / flow->unit, work, work->field);
}

/* The path gradient takes d log q / d phi from the records, with no inverse pass (Vaitl et al.,
 * arXiv:2403.15881). */
void SIMD(flow_differentiate)(const Flow *flow, const LanesRow *weights, Estimator estimator,
                              const LanesRow *c, LanesRow *force, LanesRow *gradient,
                              FlowWork *work) {
  static const LanesRow none;
  const bool path = estimator == GRADIENT_PATH;
  if (estimator != GRADIENT_REPARAMETERIZATION)
    differentiate_log_q(flow, weights, c, path ? NULL : gradient, work);
  if (estimator == GRADIENT_REINFORCE)
    return;
  for (int site = 0; site < model_sites(&flow->sampler.model); site++) {
    const LanesRow *of_q = path ? &work->field[site] : &none;
    EACH_LANE (l)
      force[site].lane[l] = c->lane[l] * force[site].lane[l] - of_q->lane[l];
  }
  const Backprop pass = {FLOW_IN, weights, path ? &none : c, gradient};
  split(flow, flow->unit, force, work);
  for (int k = flow->layer_count - 1; k >= 0; k--)
    SIMD(coupling_differentiate)(&flow->layers[k], &pass, work->halves, &work->records[k],
                                 &work->scratch);
  if (flow->spectral) {
    join(flow, 1, work, work->field);
    SIMD(spectral_differentiate)(flow->spectral, &pass, work->field, &work->spectral);
  }
}
