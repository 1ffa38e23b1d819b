/* The forward and backward passes of masked nets. A record holds one pass's units; after the
 * forward pass its logits' rows hold d log q / d logit. */
#include "sampler/masked/cascade.h"

#include "base/base.h"
#include "kernel/colour_head.h"
#include "kernel/dense.h"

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
      SIMD(multiply_transposed)(count, reach - shared, w + shared, column, sources + shared,
                                sums + unit, true);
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
    if (net->activation == ACTIVATION_TANH) {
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

/* One use of a net. Its channels' records follow one another. */
typedef struct {
  const MaskedNet *net;
  const int *lattice_sites;
  LanesRow *lattice, *records;
  int channels;
  size_t colour_rows;
  ColourLaw law; /* its count is 0 for spins */
} Use;

/* A colour's input has mean zero, and is +-1 if there are two. */
ALWAYS_INLINE void show_site(const Use *use, int place) {
  const LanesRow *site = &use->lattice[use->lattice_sites[place]];
  LanesRow *input = use->records + use->net->biased + place;
  const float other = use->law.count ? -2 / (float)use->law.count : 0;
  if (!use->law.count)
    *input = *site;
  for (int c = 0; c < use->law.count; c++, input += use->net->record_rows) {
    EACH_LANE (l)
      input->lane[l] = site->lane[l] == (float)(c + 1) ? 2 + other : other;
  }
}

ALWAYS_INLINE void decide(const Use *use, int site, SpinHead *head, LanesRow *logit) {
  const MaskedNet *net = use->net;
  LanesRow *value = &use->lattice[use->lattice_sites[net->context + site]];
  const LanesRow *drawn[4];
  int count = 0;
  for (; count < 4 && net->drawn_neighbours[site][count] >= 0; count++)
    drawn[count] = &use->lattice[use->lattice_sites[net->drawn_neighbours[site][count]]];
  if (use->law.count) {
    LanesRow logits[MAX_VALUES];
    for (int c = 0; c < use->channels; c++)
      logits[c] = logit[c * net->record_rows];
    SIMD(colour_head_step)(head, &use->law, drawn, count, logits, value);
    for (int c = 0; c < use->channels; c++)
      logit[c * net->record_rows] = logits[c];
  } else if (net->uses_neighbours) {
    spin_head_step_among(head, net->coupling, drawn, count, logit, value);
  } else {
    spin_head_step(head, logit, value);
  }
}

static void net_forward(const Use *use, const LanesRow *weights, const bool *held, SpinHead *head) {
  const MaskedNet *net = use->net;
  for (int place = 0; net->link_count > 0 && place < net->context; place++)
    show_site(use, place);
  for (int c = 0; net->link_count > 0 && c < use->channels; c++) {
    set_constant(net, use->records + c * net->record_rows);
    advance(net, -1, weights + c * use->colour_rows, use->records + c * net->record_rows);
  }
  for (int site = 0; site < net->sites; site++) {
    const size_t logit = net->layers[net->depth].values + site;
    const bool is_held = held && held[use->lattice_sites[net->context + site]];
    for (int c = 0; c < use->channels; c++) {
      LanesRow *record = use->records + c * net->record_rows;
      advance(net, site, weights + c * use->colour_rows, record);
      if (net->link_count == 0 || is_held)
        record[logit] = (LanesRow){0};
    }
    if (!is_held)
      decide(use, site, head, use->records + logit);
    show_site(use, net->context + site);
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
    Use use = {net,
               level->lattice_sites + level->starts[work->region] * (net->context + net->sites),
               tile->sites,
               work->rows,
               cascade->channels,
               cascade->colour_rows,
               colour_law(&cascade->sampler.model, net->uses_neighbours)};
    for (int i = 0; i < cascade_uses(level, work->region);
         i++, use.lattice_sites += net->context + net->sites) {
      if (keep) {
        use.records = kept;
        kept += cascade->channels * net->record_rows;
      }
      net_forward(&use, weights, held, &head);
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
    if (net->activation == ACTIVATION_TANH) {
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
      SIMD(add_outer)(panel->reach, panel->units, record + from->values, delta,
                      gradient + panel->weights);
      if (link->from > 0)
        SIMD(multiply)(panel->reach, panel->units, weights + panel->weights, delta,
                       deltas + from->values, p < link->panel_count - 1);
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
    const int passes = net->link_count > 0
                           ? cascade->channels * cascade_uses(&cascade->levels[k], work->region)
                           : 0;
    for (int pass = 0; pass < passes; pass++) {
      const size_t own = pass % cascade->channels * cascade->colour_rows;
      net_backward(net, weights + own, record, c, work->rows, gradient + own);
      record += net->record_rows;
    }
  }
}
