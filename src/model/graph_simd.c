#include "model/graph.h"

#include <string.h>

void SIMD(graph_energy)(const Graph *graph, const SiteRows *rows, int end,
                        double energy[LANES_TILE]) {
  _Alignas(64) double sum[LANES_TILE] = {0};
  const Bond *last = graph->bonds + graph->starts[end];
  for (const Bond *bond = graph->bonds + graph->starts[rows->first]; bond < last; bond++) {
    const float *own = site_row(rows, bond->later)->lane,
                *other = site_row(rows, bond->earlier)->lane;
    const double J = bond->J;
    if (own == other) {
      EACH_LANE (l)
        sum[l] -= J * own[l];
    } else {
      EACH_LANE (l)
        sum[l] -= J * (own[l] * other[l]);
    }
  }
  memcpy(energy, sum, sizeof sum);
}
