/* The forward and backward passes of frontier's net. */
#include "sampler/frontier/shared_net.h"

#include "base/base.h"
#include "kernel/dense.h"

/* x / (1 + x^2 / 4). It costs one division, and nets learn faster with it than with a sigmoid or a
 * smooth rectifier. The first unit of a layer stays linear, as a path from inputs to outputs. */
ALWAYS_INLINE void activate(int count, LanesRow *restrict values, LanesRow *restrict slopes) {
  for (int l = 0; slopes && l < LANES_TILE; l++)
    slopes[0].lane[l] = 1;
  for (int i = 1; i < count; i++) {
    EACH_LANE (l) {
      const float x = values[i].lane[l], fall = 4 / (4 + x * x), y = x * fall;
      values[i].lane[l] = y;
      if (slopes)
        slopes[i].lane[l] = fall - 0.5F * y * y;
    }
  }
}

void SIMD(shared_net_forward)(const SharedNet *net, const LanesRow *weights, LanesRow *record,
                              LanesRow *slopes) {
  for (int k = 0; k < net->depth; k++) {
    const SharedLayer *layer = &net->layers[k];
    const LanesRow *panel = weights + layer->weights;
    for (int unit = 0; unit < layer->units; unit += LANES_TILE, panel += layer->sources) {
      const int count = MIN(layer->units - unit, LANES_TILE);
      LanesRow *sums = record + layer->to + unit;
      SIMD(multiply_transposed)(count, layer->sources, panel, 0, record + layer->from, sums, false);
    }
    if (k < net->depth - 1 && slopes)
      activate(layer->units, record + layer->to, slopes + layer->to);
    else if (k < net->depth - 1)
      activate(layer->units, record + layer->to, NULL);
  }
}

/* Once a layer's gradient is taken, its sources' values make way for their derivatives. */
void SIMD(shared_net_backward)(const SharedNet *net, const LanesRow *weights, LanesRow *record,
                               const LanesRow *slopes, LanesRow *gradient) {
  for (int k = net->depth - 1; k >= 0; k--) {
    const SharedLayer *layer = &net->layers[k];
    LanesRow *sources = record + layer->from;
    const LanesRow *deltas = record + layer->to;
    for (int unit = 0, row = layer->weights; unit < layer->units; unit += LANES_TILE) {
      const int count = MIN(layer->units - unit, LANES_TILE);
      SIMD(add_outer)(layer->sources, count, sources, deltas + unit, gradient + row);
      row += layer->sources;
    }
    for (int unit = 0, row = layer->weights; k > 0 && unit < layer->units; unit += LANES_TILE) {
      const int count = MIN(layer->units - unit, LANES_TILE);
      SIMD(multiply)(layer->sources - 1, count, weights + row + 1, deltas + unit, sources + 1,
                     unit);
      row += layer->sources;
    }
    for (int i = 1; k > 0 && i < layer->sources; i++) {
      EACH_LANE (l)
        sources[i].lane[l] *= slopes[layer->from + i].lane[l];
    }
  }
}
