#include "model/potts/potts.h"

#include <stddef.h>
#include <string.h>

void SIMD(potts_count_colours)(int L, const LanesRow *sites, LanesCensus *counts) {
  _Alignas(64) int equal[LANES_TILE] = {0};
  memset(counts, 0, LANES_TILE * sizeof *counts);
  for (ptrdiff_t y = 0; y < L; y++) {
    const LanesRow *line = sites + y * L, *above = sites + (y ? y - 1 : L - 1) * L;
    for (int x = 0, left = L - 1; x < L; left = x++) {
      EACH_LANE (l)
        equal[l] += (line[x].lane[l] == line[left].lane[l]) + (line[x].lane[l] == above[x].lane[l]);
      for (int l = 0; l < LANES_TILE; l++)
        counts[l].sites[(int)line[x].lane[l] - 1]++;
    }
  }
  for (int l = 0; l < LANES_TILE; l++)
    counts[l].equal_bonds = equal[l];
}
