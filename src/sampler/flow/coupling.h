/* A flow's coupling layer. It transforms the sites of one colour of the checkerboard, with
 * parameters that a convolutional net computes from the others.
 *
 * The net has no biases and an odd activation. Odd parameters come from its last hidden layer, and
 * even ones from that layer's squares and a bias. So the layer commutes with phi -> -phi. */
#ifndef LANES_SAMPLER_FLOW_COUPLING_H
#define LANES_SAMPLER_FLOW_COUPLING_H

#include "kernel/convolution.h"
#include "kernel/log_product.h"
#include "sampler/flow/transform.h"

typedef struct {
  int parity;          /* of the sites that it transforms */
  int sites;           /* how many those are */
  int hidden;          /* layers */
  bool has_odd_biases; /* which give up that symmetry; they follow the even ones */
  Transform transform;
  Convolution first, inner, odd, even;
  size_t weights; /* its first row. They are those of the convolutions in turn, then the biases. */
} CouplingLayer;

/* Where a layer's weights start, from its first row; `hidden` gives the odd parameters'. */
static inline size_t coupling_layer_start(const CouplingLayer *coupling, int layer) {
  return layer ? convolution_weight_rows(&coupling->first) +
                     (layer - 1) * convolution_weight_rows(&coupling->inner)
               : 0;
}

static inline size_t coupling_even_start(const CouplingLayer *coupling) {
  return coupling_layer_start(coupling, coupling->hidden) + convolution_weight_rows(&coupling->odd);
}

static inline size_t coupling_bias_row(const CouplingLayer *coupling) {
  return coupling_even_start(coupling) + convolution_weight_rows(&coupling->even);
}

/* What a pass leaves for the derivatives. `x` is the transformed half, on the prior's side. */
typedef struct {
  LanesRow *frozen, *x, *hidden, *odd, *even;
} CouplingRecord;

/* Two hidden layers' worth, and room for the parameters. */
typedef struct {
  LanesRow *wide[2], *odd, *even;
} CouplingScratch;

/* `halves` are the field's two colours. Multiplies `jacobian` by that of the way out. */
SIMD_DECLARE(void, coupling_apply,
             (const CouplingLayer *coupling, FlowDirection direction, const LanesRow *weights,
              LanesRow *const *halves, LogProduct *jacobian, const CouplingRecord *record,
              const CouplingScratch *scratch));

/* What is differentiated: F, which holds `jacobian` x the logarithm of the Jacobian. */
typedef struct {
  FlowDirection direction;
  const LanesRow *weights, *jacobian;
  LanesRow *gradient; /* F's is added to it, unless it is NULL */
} Backprop;

/* Carries `adjoints`, F's derivatives by the two halves, across the layer. */
SIMD_DECLARE(void, coupling_differentiate,
             (const CouplingLayer *coupling, const Backprop *pass, LanesRow *const *adjoints,
              const CouplingRecord *record, const CouplingScratch *scratch));

#endif
