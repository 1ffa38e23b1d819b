#include "update/colour_counts.h"

#include <stddef.h>
#include <string.h>

static int count_equal(const uint8_t *a, const uint8_t *b, int count) {
  int equal = 0;
  for (int i = 0; i < count; i++)
    equal += a[i] == b[i];
  return equal;
}

/* Up to this many, a vector pass for each colour is faster. */
enum { FEW_COLOURS = 4 };

static void count_colour_by_colour(const uint8_t *colours, int sites, int last, int *counts) {
  counts[last] = sites;
  for (int colour = 0; colour < last; colour++) {
    int count = 0;
    for (int i = 0; i < sites; i++)
      count += colours[i] == (uint8_t)colour;
    counts[colour] = count;
    counts[last] -= count;
  }
}

static void count_site_by_site(const uint8_t *colours, int sites, int last, int *restrict counts) {
  memset(counts, 0, (last + 1) * sizeof *counts);
  for (int i = 0; i < sites; i++)
    counts[colours[i]]++;
}

void SIMD(count_colours)(const Model *model, const uint8_t *colours, LanesCensus *counts) {
  const int L = lattice_side(&model->lattice), sites = L * L,
            last = model->type->colour_count(model) - 1;
  int equal = count_equal(colours, colours + 1, sites - 1) +
              count_equal(colours, colours + L, sites - L) +
              count_equal(colours, colours + sites - L, L);
  /* The end of a row touches its own start, not that of the next. */
  for (const uint8_t *line = colours; line < colours + sites; line += L)
    equal += (line[L - 1] == line[0]) - (line + L < colours + sites && line[L - 1] == line[L]);
  counts->equal_bonds = equal;
  if (last < FEW_COLOURS)
    count_colour_by_colour(colours, sites, last, counts->sites);
  else
    count_site_by_site(colours, sites, last, counts->sites);
}
