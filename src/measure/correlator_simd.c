#include "base/base.h"
#include "kernel/vector.h"
#include "measure/correlator.h"

#include <string.h>

/* The sums lie as [direction][line][colour]. `sites` are `step` floats apart. */
ALWAYS_INLINE void sum_colours(const Model *model, const float *sites, int step, int first, int end,
                               LanesRow *rows) {
  const int L = lattice_side(&model->lattice), Q = model->states;
  for (int i = 0; i < 2 * L * Q; i++)
    for (int l = first; l < end; l++)
      rows[i].lane[l] = 0;
  for (int y = 0; y < L; y++) {
    for (int x = 0; x < L; x++, sites += step) {
      for (int l = first; l < end; l++) {
        const int colour = (int)sites[l - first] - 1;
        rows[y * Q + colour].lane[l]++;
        rows[(L + x) * Q + colour].lane[l]++;
      }
    }
  }
}

void SIMD(correlator_take_tile)(const Model *model, const LanesRow *sites,
                                LanesRow *restrict rows) {
  const int L = lattice_side(&model->lattice);
  if (model->states) {
    sum_colours(model, (const float *)sites, LANES_TILE, 0, LANES_TILE, rows);
    return;
  }
  memset(rows + L, 0, L * sizeof *rows);
  for (int y = 0; y < L; y++) {
    LanesRow line = {0};
    for (int x = 0; x < L; x++) {
      EACH_LANE (l) {
        line.lane[l] += sites[y * L + x].lane[l];
        rows[L + x].lane[l] += sites[y * L + x].lane[l];
      }
    }
    rows[y] = line;
  }
}

void SIMD(correlator_take_one)(const Model *model, const float *sites, int lane, LanesRow *rows) {
  enum { STRETCH = 256 };
  const int L = lattice_side(&model->lattice);
  if (model->states) {
    sum_colours(model, sites, 1, lane, lane + 1, rows);
    return;
  }
  for (int first = 0; first < L; first += STRETCH) {
    const int count = MIN(L - first, STRETCH);
    float columns[STRETCH];
    memset(columns, 0, count * sizeof *columns);
    for (int y = 0; y < L; y++) {
      float line = first ? rows[y].lane[lane] : 0;
#pragma omp simd reduction(+ : line)
      for (int x = 0; x < count; x++) {
        line += sites[y * L + first + x];
        columns[x] += sites[y * L + first + x];
      }
      rows[y].lane[lane] = line;
    }
    for (int x = 0; x < count; x++)
      rows[L + first + x].lane[lane] = columns[x];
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
 * of small whole numbers, and are exact up to an L of 200. */
void SIMD(correlator_finish)(const Model *model, LanesRow *rows, int count, float *const *results) {
  const int L = lattice_side(&model->lattice), Q = model->states, channels = MAX(Q, 1),
            span = L * channels;
  const int whole = Q ? L / Q : 0;
  const double scale = (Q ? Q / (Q - 1.0) : 1) / (2.0 * L * L);
  const double rest = Q ? 2.0 * L * (L % Q) * (L % Q) / Q : 0;
  for (int i = 0; whole && i < 2 * span; i++) {
    EACH_LANE (l)
      rows[i].lane[l] -= (float)whole;
  }
  for (int t = 0; t < correlator_length(model); t++) {
    const int shift = t * channels;
    LanesRow sum = {0};
    for (const LanesRow *lines = rows; lines < rows + 2 * span; lines += span) {
      add_products(span - shift, lines, lines + shift, &sum);
      add_products(shift, lines + span - shift, lines, &sum);
    }
    for (int l = 0; l < count; l++)
      results[l][t] = (float)(scale * (sum.lane[l] - rest));
  }
}
