#include "kernel/elementary.h"
#include "kernel/winograd.h"
#include "sampler/flow/coupling.h"

#include <string.h>

static size_t hidden_rows(const CouplingLayer *coupling) {
  return (size_t)coupling->first.L * coupling->first.L * coupling->first.wide;
}

static void square(size_t count, const LanesRow *values, LanesRow *restrict squares) {
  for (size_t i = 0; i < count; i++) {
    EACH_LANE (l)
      squares[i].lane[l] = values[i].lane[l] * values[i].lane[l];
  }
}

static void start_with_biases(int sites, int count, const LanesRow *biases,
                              LanesRow *restrict parameters) {
  for (int site = 0; site < sites; site++) {
    for (int k = 0; k < count; k++, parameters++) {
      EACH_LANE (l)
        parameters->lane[l] = biases->lane[k];
    }
  }
}

static void run_net(const CouplingLayer *coupling, const LanesRow *weights,
                    const CouplingRecord *record, LanesRow *squares) {
  const size_t rows = hidden_rows(coupling);
  const LanesRow *source = record->frozen;
  for (int layer = 0; layer < coupling->hidden; layer++) {
    LanesRow *units = record->hidden + layer * rows;
    if (layer)
      SIMD(winograd_convolve)(&coupling->inner, weights + coupling_layer_start(coupling, layer),
                              source, units);
    else
      SIMD(convolve)(&coupling->first, weights, source, units, false);
    for (size_t i = 0; i < rows; i++) {
      EACH_LANE (l)
        units[i].lane[l] = odd_tanh(units[i].lane[l]);
    }
    source = units;
  }
  const LanesRow *biases = weights + coupling_bias_row(coupling);
  if (coupling->has_odd_biases)
    start_with_biases(coupling->sites, coupling->transform.odd, biases + 1, record->odd);
  SIMD(convolve_back)(&coupling->odd, weights + coupling_layer_start(coupling, coupling->hidden),
                      source, record->odd, coupling->has_odd_biases);
  start_with_biases(coupling->sites, coupling->transform.even, biases, record->even);
  square(rows, source, squares);
  SIMD(convolve_back)(&coupling->even, weights + coupling_even_start(coupling), squares,
                      record->even, true);
}

void SIMD(coupling_apply)(const CouplingLayer *coupling, FlowDirection direction,
                          const LanesRow *weights, LanesRow *const *halves, LogProduct *jacobian,
                          const CouplingRecord *record, const CouplingScratch *scratch) {
  const Transform *transform = &coupling->transform;
  const int frozen_sites = coupling->first.L * coupling->first.L - coupling->sites;
  memcpy(record->frozen, halves[!coupling->parity], frozen_sites * sizeof(LanesRow));
  run_net(coupling, weights + coupling->weights, record, scratch->wide[0]);
  for (ptrdiff_t site = 0; site < coupling->sites; site++) {
    LanesRow *value = halves[coupling->parity] + site, before = *value, slope;
    SIMD(transform_apply)(transform, direction, record->odd + site * transform->odd,
                          record->even + site * transform->even, value, &slope);
    record->x[site] = direction == FLOW_OUT ? before : *value;
    log_product_multiply(jacobian, &slope);
  }
}

static void add_bias_gradient(const CouplingLayer *coupling, int count, const LanesRow *by,
                              LanesRow *gradient) {
  for (int k = 0; k < count; k++) {
    LanesRow sum = {0};
    for (ptrdiff_t site = 0; site < coupling->sites; site++) {
      EACH_LANE (l)
        sum.lane[l] += by[site * count + k].lane[l];
    }
    for (int l = 0; l < LANES_TILE; l++)
      gradient->lane[k] += sum.lane[l];
  }
}

/* From the derivatives by the parameters to those by the last hidden layer, in scratch->wide[0]. */
static void differentiate_outputs(const CouplingLayer *coupling, const LanesRow *weights,
                                  const LanesRow *units, const CouplingScratch *scratch,
                                  LanesRow *gradient) {
  const size_t rows = hidden_rows(coupling), odd = coupling_layer_start(coupling, coupling->hidden),
               even = coupling_even_start(coupling);
  LanesRow *deltas = scratch->wide[0];
  if (gradient) {
    square(rows, units, deltas);
    SIMD(convolution_gradient)(&coupling->even, scratch->even, deltas, gradient + even);
    SIMD(convolution_gradient)(&coupling->odd, scratch->odd, units, gradient + odd);
    add_bias_gradient(coupling, coupling->transform.even, scratch->even,
                      gradient + coupling_bias_row(coupling));
    if (coupling->has_odd_biases)
      add_bias_gradient(coupling, coupling->transform.odd, scratch->odd,
                        gradient + coupling_bias_row(coupling) + 1);
  }
  SIMD(convolve)(&coupling->even, weights + even, scratch->even, deltas, false);
  for (size_t i = 0; i < rows; i++) {
    EACH_LANE (l)
      deltas[i].lane[l] *= 2 * units[i].lane[l];
  }
  SIMD(convolve)(&coupling->odd, weights + odd, scratch->odd, deltas, true);
}

void SIMD(coupling_differentiate)(const CouplingLayer *coupling, const Backprop *pass,
                                  LanesRow *const *adjoints, const CouplingRecord *record,
                                  const CouplingScratch *scratch) {
  const Transform *transform = &coupling->transform;
  const size_t rows = hidden_rows(coupling);
  const LanesRow *weights = pass->weights + coupling->weights;
  LanesRow *gradient = pass->gradient ? pass->gradient + coupling->weights : NULL;
  for (ptrdiff_t site = 0; site < coupling->sites; site++) {
    const ptrdiff_t odd = site * transform->odd, even = site * transform->even;
    SIMD(transform_differentiate)(transform, pass->direction, record->odd + odd,
                                  record->even + even, record->x + site, pass->jacobian,
                                  adjoints[coupling->parity] + site, scratch->odd + odd,
                                  scratch->even + even);
  }
  differentiate_outputs(coupling, weights, record->hidden + (coupling->hidden - 1) * rows, scratch,
                        gradient);
  for (int layer = coupling->hidden - 1, turn = 0; layer >= 0; layer--, turn = !turn) {

    const LanesRow *units = record->hidden + layer * rows;
    const size_t start = coupling_layer_start(coupling, layer);
    LanesRow *deltas = scratch->wide[turn];
    for (size_t i = 0; i < rows; i++) {
      EACH_LANE (l)
        deltas[i].lane[l] *= 1 - units[i].lane[l] * units[i].lane[l];
    }
    if (gradient && layer)
      SIMD(winograd_gradient)(&coupling->inner, units - rows, deltas, gradient + start);
    else if (gradient)
      SIMD(convolution_gradient)(&coupling->first, record->frozen, deltas, gradient);
    if (layer)
      SIMD(winograd_convolve_back)(&coupling->inner, weights + start, deltas, scratch->wide[!turn]);
    else
      SIMD(convolve_back)(&coupling->first, weights, deltas, adjoints[!coupling->parity], true);
  }
}
