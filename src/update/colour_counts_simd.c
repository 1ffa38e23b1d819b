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

void SIMD(count_colours)(const Model *model, const uint8_t *colours, int *counts) {
  const int sites = model_sites(model), last = model->values.count - 1;
  if (last < FEW_COLOURS)
    count_colour_by_colour(colours, sites, last, counts);
  else
    count_site_by_site(colours, sites, last, counts);
}

int SIMD(count_equal_bonds)(const Helix *helix, const uint8_t *colours) {
  int equal = 0;
  for (const HelixPart *part = helix->parts; part < helix->parts + 2; part++)
    equal += count_equal(colours + part->first, colours + part->first + part->shift,
                         part->end - part->first);
  for (const Seam *seam = helix->seams; seam < helix->seams + helix->seam_count; seam++) {
    const uint8_t colour = colours[seam->site];
    equal -= colour == colours[seam->assumed];
    if (seam->actual != OUTSIDE)
      equal += colour == colours[seam->actual];
  }
  return equal;
}
