/* The layout of frontier's net and its starting weights. */
#include "sampler/frontier/shared_net.h"

#include "base/base.h"
#include "kernel/random.h"

#include <math.h>

SharedNet shared_net_create(const SamplerOptions *options, int inputs, int outputs) {
  SharedNet net = {.depth = options->depth};
  int from = 0, sources = inputs;
  for (int k = 0; k < net.depth; k++) {
    const bool hidden = k < net.depth - 1;
    const int units = !hidden ? outputs : k == 0 ? options->width : options->inner_width;
    const int panels = CEIL_DIV(units, LANES_TILE);
    net.layers[k] = (SharedLayer){sources, units, from, from + sources + hidden, net.weight_rows};
    net.weight_rows += panels * sources;
    net.matrix_count += panels;
    net.forward_fmas += sources * units;
    net.backward_fmas += (k == 0 ? 1 : 2) * sources * units;
    from += sources;
    sources = 1 + units;
  }
  net.outputs_at = from;
  net.record_rows = from + outputs;
  return net;
}

void shared_net_matrices(const SharedNet *net, size_t first, Matrix *matrices) {
  for (const SharedLayer *layer = net->layers; layer < net->layers + net->depth; layer++)
    for (int p = 0; p * LANES_TILE < layer->units; p++)
      *matrices++ = (Matrix){first + layer->weights + p * layer->sources, layer->sources};
}

static int row_of(const SharedLayer *layer, int source, int unit) {
  return layer->weights + unit / LANES_TILE * layer->sources + source;
}

void shared_net_set_scales(const SharedNet *net, float scale, LanesRow *scales) {
  for (const SharedLayer *layer = net->layers; layer < net->layers + net->depth; layer++)
    for (int source = 0; source < layer->sources; source++)
      for (int unit = 0; unit < layer->units; unit++)
        scales[row_of(layer, source, unit)].lane[unit % LANES_TILE] = scale;
}

void shared_net_initialize(const SharedNet *net, uint64_t seed, LanesRow *weights) {
  for (const SharedLayer *layer = net->layers; layer < net->layers + net->depth - 1; layer++) {
    for (int source = 0; source < layer->sources; source++) {
      LanesRow random;
      for (int unit = 0; unit < layer->units; unit++) {
        const int row = row_of(layer, source, unit), l = unit % LANES_TILE;
        if (l == 0)
          SIMD(random_weights)(seed, row, &random);
        weights[row].lane[l] = random.lane[l] / sqrtf((float)layer->sources);
      }
    }
  }
}

void shared_net_start_record(const SharedNet *net, LanesRow *record) {
  for (int k = 0; k < net->depth; k++)
    for (int l = 0; l < LANES_TILE; l++)
      record[net->layers[k].from].lane[l] = 1;
}
