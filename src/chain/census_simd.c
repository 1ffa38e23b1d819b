#include "chain/census.h"

#include <stddef.h>

static int count_equal(const uint8_t *a, const uint8_t *b, int count) {
  int equal = 0;
  for (int i = 0; i < count; i++)
    equal += a[i] == b[i];
  return equal;
}

void SIMD(take_census)(const LanesModel *model, const uint8_t *colours, LanesCensus *census) {
  const int L = model->L, sites = L * L, last = model->type->colour_count(model) - 1;
  int equal = count_equal(colours, colours + 1, sites - 1) +
              count_equal(colours, colours + L, sites - L) +
              count_equal(colours, colours + sites - L, L);
  /* The end of a row touches its own start, not that of the next. */
  for (const uint8_t *line = colours; line < colours + sites; line += L)
    equal += (line[L - 1] == line[0]) - (line + L < colours + sites && line[L - 1] == line[L]);
  census->equal_bonds = equal;
  census->sites[last] = sites;
  for (int colour = 0; colour < last; colour++) {
    int count = 0;
    for (int i = 0; i < sites; i++)
      count += colours[i] == (uint8_t)colour;
    census->sites[colour] = count;
    census->sites[last] -= count;
  }
}
