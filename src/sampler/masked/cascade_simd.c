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
  const Cascade *cascade;
  const MaskedNet *net;
  const int *lattice_sites;
  LanesRow *lattice, *records;
  int channels;
  size_t colour_rows;
  bool converts;
} Use;

/* A colour's input has mean zero, and is +-1 if there are two. */
ALWAYS_INLINE void show_site(const Use *use, int place) {
  const LanesRow *site = &use->lattice[use->lattice_sites[place]];
  LanesRow *input = use->records + use->net->biased + place;
  if (use->channels == 1) {
    if (use->converts)
      labels_convert(&use->cascade->labels, true, site, input);
    else
      *input = *site;
    return;
  }
  const float other = -2 / (float)use->channels;
  for (int c = 0; c < use->channels; c++, input += use->net->record_rows) {
    const float value = (float)use->cascade->sampler.model.values.of[c];
    EACH_LANE (l)
      input->lane[l] = site->lane[l] == value ? 2 + other : other;
  }
}

/* Draws or scores the site's label, and replaces each output by d log q / d output. */
ALWAYS_INLINE void step(const Use *use, int site, SpinHead *head, LanesRow *outputs,
                        LanesRow *label) {
  const MaskedNet *net = use->net;
  const SiteNeighbours *near = &net->neighbours[site];
  const LanesRow *drawn[MAX_NEIGHBOURS];
  LanesRow slopes[MAX_VALUES];
  for (int k = 0; k < near->drawn_count; k++)
    drawn[k] = &use->lattice[use->lattice_sites[near->drawn[k]]];
  if (net->head == HEAD_TERMS) {
    const LanesRow *others[MAX_EXACT_OTHERS];
    site_terms_gather(&net->terms, site, use->lattice_sites, use->lattice, others);
    SIMD(site_terms_logits)(&net->terms, site, others, outputs, slopes);
  }
  if (use->channels > 1)
    SIMD(colour_head_step)(head, &net->laws[near->count], drawn, near->drawn_count, outputs, label);
  else if (net->head == HEAD_BONDS)
    spin_head_step_among(head, net->coupling, drawn, near->drawn_count,
                         near->count - near->drawn_count, outputs, label);
  else
    spin_head_step(head, outputs, label);
  for (int c = 0; net->head == HEAD_TERMS && c < use->channels; c++) {
    EACH_LANE (l)
      outputs[c].lane[l] *= slopes[c].lane[l];
  }
}

ALWAYS_INLINE void decide(const Use *use, int site, SpinHead *head, LanesRow *output) {
  const size_t apart = use->net->record_rows;
  const bool converts = use->converts, gathers = use->channels > 1;
  LanesRow *value = &use->lattice[use->lattice_sites[use->net->context + site]];
  LanesRow label, outputs[MAX_VALUES];
  if (converts)
    labels_convert(&use->cascade->labels, true, value, &label);
  for (int c = 0; gathers && c < use->channels; c++)
    outputs[c] = output[c * apart];
  step(use, site, head, gathers ? outputs : output, converts ? &label : value);
  for (int c = 0; gathers && c < use->channels; c++)
    output[c * apart] = outputs[c];
  if (converts)
    labels_convert(&use->cascade->labels, false, &label, value);
}

ALWAYS_INLINE void pass_forward(const Use *use, const LanesRow *weights, const bool *held,
                                SpinHead *head) {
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

/* Sites of +-1 get a copy of the pass with constants in it, which small nets feel. */
static void net_forward(Use use, const LanesRow *weights, const bool *held, SpinHead *head) {
  if (use.channels == 1 && !use.converts) {
    use.channels = 1;
    use.converts = false;
    pass_forward(&use, weights, held, head);
  } else {
    pass_forward(&use, weights, held, head);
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
    Use use = {cascade,
               net,
               level->lattice_sites + level->starts[work->region] * (net->context + net->sites),
               tile->sites,
               work->rows,
               cascade->channels,
               cascade->colour_rows,
               cascade->labels.differ};
    for (int i = 0; i < cascade_uses(level, work->region);
         i++, use.lattice_sites += net->context + net->sites) {
      if (keep) {
        use.records = kept;
        kept += cascade->channels * net->record_rows;
      }
      net_forward(use, weights, held, &head);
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
