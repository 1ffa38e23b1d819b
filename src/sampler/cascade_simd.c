/* The forward and backward passes of masked nets. A record holds one use's units; after the
 * forward pass its logits' rows hold d log q / d logit. */
#include "sampler/cascade.h"

#include "base/base.h"
#include "kernel/dense.h"
#include "kernel/spin_head.h"

#include <string.h>

/* Sums the link's part of the units from `first` to `end`, which have the same reach. What a panel
 * shares is one matrix product, done on entering it; the rest is a short tail. */
ALWAYS_INLINE void sum_units(const MaskedLink *link, int first, int end, int reach,
                             const LanesRow *weights, const LanesRow *sources, LanesRow *sums,
                             bool add) {
  for (int unit = first; unit < end;) {
    const MaskedPanel *panel = &link->panels[unit / LANES_TILE];
    const LanesRow *w = weights + panel->weights;
    const int column = unit % LANES_TILE, count = MIN(end - unit, LANES_TILE - column);
    const int shared = panel->shared;
    if (column == 0)
      SIMD(multiply_transposed)(panel->units, shared, w, 0, sources, sums + unit, add);
    if (reach > shared)
      SIMD(multiply_transposed)
    (count, reach - shared, w + shared, column, sources + shared, sums + unit, true);
    unit += count;
  }
}

static float slope_of(const MaskedLayer *layer, const LanesRow *weights, int unit) {
  return weights[layer->slopes + unit / LANES_TILE].lane[unit % LANES_TILE];
}

ALWAYS_INLINE void activate(const MaskedNet *net, const MaskedLayer *layer, int first, int end,
                            const LanesRow *weights, LanesRow *record) {
  for (int unit = first; unit < end; unit++) {
    float *value = record[layer->values + unit].lane;
    if (net->activation == LANES_TANH) {
      EACH_LANE (l)
        value[l] = odd_tanh(value[l]);
    } else {
      const float *sum = record[layer->sums + unit].lane, slope = slope_of(layer, weights, unit);
      EACH_LANE (l)
        value[l] = sum[l] > 0 ? sum[l] : slope * sum[l];
    }
  }
}

static void set_constant(const MaskedNet *net, LanesRow *row) {
  EACH_LANE (l)
    row->lane[l] = net->constant;
}

/* Computes the units of `site` in every layer; site -1 is the leading units. */
ALWAYS_INLINE void advance(const MaskedNet *net, int site, const LanesRow *weights,
                           LanesRow *record) {
  for (int k = 0; k < net->link_count; k++) {
    const MaskedLink *link = &net->links[k];
    const MaskedLayer *to = &net->layers[link->to];
    const int end = to->leading + (site + 1) * to->per_site;
    const int first = site < 0 ? 0 : end - to->per_site;
    const bool is_skip = k >= net->depth;
    sum_units(link, first, end, masked_reach(net, link, site), weights,
              record + net->layers[link->from].values, record + to->sums, is_skip);
    if (link->to == net->depth)
      continue;
    activate(net, to, first, end, weights, record);
    if (site < 0 && net->biased)
      set_constant(net, record + to->values);
  }
}

static void net_forward(const MaskedNet *net, const int *lattice_sites, const LanesRow *weights,
                        const bool *held, SpinHead *head, LanesRow *lattice, LanesRow *record) {
  LanesRow *spins = record + net->biased, *logits = record + net->layers[net->depth].values;
  if (net->biased)
    set_constant(net, record);
  for (int i = 0; i < net->context; i++)
    spins[i] = lattice[lattice_sites[i]];
  advance(net, -1, weights, record);
  for (int site = 0; site < net->sites; site++) {
    advance(net, site, weights, record);
    LanesRow field = {0};
    const int *neighbours = net->drawn_neighbours[site];
    int drawn = 0;
    for (; drawn < 4 && neighbours[drawn] >= 0; drawn++) {
      EACH_LANE (l)
        field.lane[l] += record[neighbours[drawn]].lane[l];
    }
    const int here = lattice_sites[net->context + site];
    if (net->link_count == 0)
      logits[site] = (LanesRow){0};
    if (held && held[here])
      logits[site] = (LanesRow){0};
    else if (net->uses_neighbours)
      spin_head_step_among(head, net->coupling, &field, 4 - drawn, &logits[site], &lattice[here]);
    else
      spin_head_step(head, &logits[site], &lattice[here]);
    spins[net->context + site] = lattice[here];
  }
}

void SIMD(cascade_forward)(const Cascade *cascade, const LanesRow *weights,
                           const LanesStream *stream, const bool *held, LanesTile *tile,
                           CascadeWork *work) {
  SpinHead head;
  spin_head_start(&head, stream);
  LanesRow *kept = work->rows + cascade->largest_record;
  for (int k = 0; k < cascade->level_count; k++) {
    const CascadeLevel *level = &cascade->levels[k];
    const MaskedNet *net = &level->net;
    const bool keep = work->keeps_records && net->link_count > 0;
    for (ptrdiff_t use = 0; use < level->uses; use++) {
      net_forward(net, level->lattice_sites + use * (net->context + net->sites), weights, held,
                  &head, tile->sites, keep ? kept : work->rows);
      kept += keep ? net->record_rows : 0;
    }
  }
  spin_head_finish(&head, tile->log_q);
}

/* Turns derivatives with respect to a layer's values into ones with respect to its sums. */
static void activate_backward(const MaskedNet *net, const MaskedLayer *layer,
                              const LanesRow *weights, const LanesRow *record, LanesRow *deltas,
                              LanesRow *gradient) {
  for (int unit = 0; unit < layer->units; unit++) {
    float *delta = deltas[layer->values + unit].lane;
    if (net->activation == LANES_TANH) {
      const float *value = record[layer->values + unit].lane;
      EACH_LANE (l)
        delta[l] *= 1 - value[l] * value[l];
    } else {
      const float *sum = record[layer->sums + unit].lane, slope = slope_of(layer, weights, unit);
      float total = 0;
#pragma omp simd reduction(+ : total)
      for (int l = 0; l < LANES_TILE; l++) {
        total += delta[l] * (sum[l] > 0 ? 0 : sum[l]);
        delta[l] *= sum[l] > 0 ? 1 : slope;
      }
      gradient[layer->slopes + unit / LANES_TILE].lane[unit % LANES_TILE] += total;
    }
  }
}

/* `deltas` is laid out as a record. */
static void net_backward(const MaskedNet *net, const LanesRow *weights, const LanesRow *record,
                         const LanesRow *c, LanesRow *deltas, LanesRow *gradient) {
  const size_t logits = net->layers[net->depth].values;
  for (size_t row = logits; row < logits + net->sites; row++) {
    EACH_LANE (l)
      deltas[row].lane[l] = c->lane[l] * record[row].lane[l];
  }
  for (int k = net->link_count - 1; k >= 0; k--) {
    const MaskedLink *link = &net->links[k];
    const MaskedLayer *from = &net->layers[link->from];
    /* The last panel reaches every hidden source, so it goes first and overwrites. */
    for (ptrdiff_t p = link->panel_count - 1; p >= 0; p--) {
      const MaskedPanel *panel = &link->panels[p];
      const LanesRow *delta = deltas + net->layers[link->to].values + p * LANES_TILE;
      SIMD(add_outer)
      (panel->reach, panel->units, record + from->values, delta, gradient + panel->weights);
      if (link->from > 0)
        SIMD(multiply)
      (panel->reach, panel->units, weights + panel->weights, delta, deltas + from->values,
       p < link->panel_count - 1);
    }
    if (link->from > 0)
      activate_backward(net, from, weights, record, deltas, gradient);
  }
}

void SIMD(cascade_backward)(const Cascade *cascade, const LanesRow *weights, const LanesRow *c,
                            LanesRow *gradient, CascadeWork *work) {
  const LanesRow *record = work->rows + cascade->largest_record;
  for (int k = 0; k < cascade->level_count; k++) {
    const MaskedNet *net = &cascade->levels[k].net;
    for (int use = 0; net->link_count > 0 && use < cascade->levels[k].uses; use++) {
      net_backward(net, weights, record, c, work->rows, gradient);
      record += net->record_rows;
    }
  }
}
