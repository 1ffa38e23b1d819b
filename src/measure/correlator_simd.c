#include "kernel/vector.h"
#include "measure/correlator.h"

#include <string.h>

static int span_of(const Correlator *c) {
  return c->axes.side * c->channels;
}

/* The sums that one line of sites adds to: a plane for each axis but x, and the planes along x. */
typedef struct {
  LanesRow *across[MAX_DIMENSIONS - 1], *along;
  int count;
} Targets;

ALWAYS_INLINE Targets targets_of(const Correlator *c, int y, int z, int channel) {
  Targets targets = {0};
  for (int k = 0; k < c->axes.count; k++) {
    LanesRow *sums = c->sums + k * span_of(c) + channel;
    if (c->axes.of[k] == 0)
      targets.along = sums;
    else
      targets.across[targets.count++] = sums + (c->axes.of[k] == 1 ? y : z) * c->channels;
  }
  return targets;
}

ALWAYS_INLINE void clear_lanes(const Correlator *c, int first, int end) {
  for (int i = 0; i < c->axes.count * span_of(c); i++)
    for (int l = first; l < end; l++)
      c->sums[i].lane[l] = 0;
}

/* Each site has the lanes from `first` up to `end`. */
ALWAYS_INLINE void sum_colours(const Correlator *c, const float *sites, int first_line,
                               int end_line, int first, int end) {
  const int *side = c->model->lattice.side, Q = c->channels;
  for (int line = first_line; line < end_line; line++) {
    const Targets to = targets_of(c, line % side[1], line / side[1], 0);
    for (int x = 0; x < side[0]; x++, sites += end - first) {
      LanesRow *rows[MAX_DIMENSIONS] = {to.across[0], to.across[1]};
      rows[to.count] = to.along ? to.along + x * Q : NULL;
      for (int k = 0; k < c->axes.count; k++)
        for (int l = first; l < end; l++)
          rows[k][(int)sites[l - first] - 1].lane[l]++;
    }
  }
}

ALWAYS_INLINE void add_tile_line(const Correlator *c, Targets to, const LanesRow *sites,
                                 const float *phases) {
  LanesRow line = {0};
  for (int x = 0; x < c->model->lattice.side[0]; x++) {
    EACH_VECTOR (v) {
      const Vector value = VECTORS_OF(sites + x)[v] * (phases ? phases[x] : 1);
      VECTORS_OF(&line)[v] += value;
      if (to.along)
        VECTORS_OF(to.along + x * c->channels)[v] += value;
    }
  }
  for (int k = 0; k < MIN(to.count, MAX_DIMENSIONS - 1); k++) {
    EACH_LANE (l)
      to.across[k]->lane[l] += line.lane[l];
  }
}

void SIMD(correlator_add_sites)(const Correlator *correlator, const LanesRow *sites, int first,
                                int end) {
  const Correlator c = *correlator;
  const int *side = c.model->lattice.side;
  if (c.model->sites == SITES_COLOURS) {
    sum_colours(&c, (const float *)sites, first / side[0], end / side[0], 0, LANES_TILE);
    return;
  }
  for (ptrdiff_t channel = 0; channel < c.channels; channel++) {
    for (int line = first / side[0], at = first; at < end; line++, at += side[0]) {
      const Targets to = targets_of(&c, line % side[1], line / side[1], (int)channel);
      if (c.phases)
        add_tile_line(&c, to, sites + at - first, c.phases + channel * model_sites(c.model) + at);
      else
        add_tile_line(&c, to, sites + at - first, NULL);
    }
  }
}

void SIMD(correlator_take_tile)(Correlator *correlator, const LanesRow *sites) {
  clear_lanes(correlator, 0, LANES_TILE);
  SIMD(correlator_add_sites)(correlator, sites, 0, model_sites(correlator->model));
}

/* The sites from x = `from` on, `count` in each line. */
ALWAYS_INLINE void add_columns(const Correlator *c, const float *sites, const float *phases,
                               int channel, int lane, int from, int count,
                               float *restrict columns) {
  const int *side = c->model->lattice.side;
  const Targets start = targets_of(c, 0, 0, channel);
  memset(columns, 0, count * sizeof *columns);
  for (int z = 0, first = from; z < side[2]; z++) {
    for (int y = 0; y < side[1]; y++, first += side[0]) {
      float line = 0;
#pragma omp simd reduction(+ : line)
      for (int x = 0; x < count; x++) {
        const float value = sites[first + x] * (phases ? phases[first + x] : 1);
        line += value;
        columns[x] += value;
      }
      for (int k = 0; k < start.count; k++)
        start.across[k][(c->axes.of[k] == 1 ? y : z) * c->channels].lane[lane] += line;
    }
  }
  for (int x = 0; start.along && x < count; x++)
    start.along[(from + x) * c->channels].lane[lane] = columns[x];
}

void SIMD(correlator_take_one)(Correlator *correlator, const float *sites, int lane) {
  enum { PIECE = 256 };
  const Correlator c = *correlator;
  const int side = c.model->lattice.side[0];
  if (lane == 0)
    clear_lanes(&c, 0, LANES_TILE);
  if (c.model->sites == SITES_COLOURS) {
    sum_colours(&c, sites, 0, model_sites(c.model) / side, lane, lane + 1);
    return;
  }
  for (int channel = 0; channel < c.channels; channel++) {
    for (int from = 0; from < side; from += PIECE) {
      float columns[PIECE];
      const int count = MIN(side - from, PIECE);
      if (c.phases)
        add_columns(&c, sites, c.phases + (ptrdiff_t)channel * model_sites(c.model), channel, lane,
                    from, count, columns);
      else
        add_columns(&c, sites, NULL, channel, lane, from, count, columns);
    }
  }
}

ALWAYS_INLINE void add_products(int count, const LanesRow *a, const LanesRow *b,
                                LanesRow *restrict sum) {
  for (int i = 0; i < count; i++) {
    EACH_VECTOR (v)
      VECTORS_OF(sum)[v] += VECTORS_OF(a + i)[v] * VECTORS_OF(b + i)[v];
  }
}

/* Colour counts lose the whole part of their mean first, and the rest at the end. So the sums are
 * of small whole numbers. */
void SIMD(correlator_finish)(Correlator *correlator, float *const results[LANES_TILE]) {
  const Model *model = correlator->model;
  const int L = correlator->axes.side, axes = correlator->axes.count, span = span_of(correlator);
  const int Q = model->sites == SITES_COLOURS ? model->values.count : 0,
            plane = model_sites(model) / L;
  const int whole = Q ? plane / Q : 0;
  const double scale = (Q ? Q / (Q - 1.0) : 1) / ((double)axes * model_sites(model));
  const double rest = Q ? (double)axes * L * (plane % Q) * (plane % Q) / Q : 0;
  LanesRow *rows = correlator->sums;
  for (int i = 0; whole && i < axes * span; i++) {
    EACH_LANE (l)
      rows[i].lane[l] -= (float)whole;
  }
  for (int t = 0; t <= L / 2; t++) {
    const int shift = t * correlator->channels;
    LanesRow sum = {0};
    for (const LanesRow *planes = rows; planes < rows + axes * span; planes += span) {
      add_products(span - shift, planes, planes + shift, &sum);
      add_products(shift, planes + span - shift, planes, &sum);
    }
    for (int l = 0; l < LANES_TILE; l++)
      if (results[l])
        results[l][t] = (float)(scale * (sum.lane[l] - rest));
  }
}
