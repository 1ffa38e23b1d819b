#include "model/phi4/phi4.h"

#include <stddef.h>

void SIMD(phi4_measure)(const LanesModel *model, const LanesRow *sites, LanesMeasurement *result) {
  const Phi4Action s = phi4_action(model);
  const int L = model->L;
  LanesMeasurement sums = {0};
  for (ptrdiff_t y = 0; y < L; y++) {
    const LanesRow *line = sites + y * L, *above = sites + (y ? y - 1 : L - 1) * L;
    for (int x = 0, left = L - 1; x < L; left = x++) {
      EACH_LANE (l) {
        const double phi = line[x].lane[l];
        sums.energy[l] += phi4_site_action(s, phi, line[left].lane[l], above[x].lane[l]);
        sums.magnetization[l] += phi;
        sums.square[l] += phi * phi;
      }
    }
  }
  EACH_LANE (l) {
    sums.magnetization[l] /= (double)L * L;
    sums.square[l] /= (double)L * L;
  }
  *result = sums;
}

void SIMD(phi4_force)(const LanesModel *model, const LanesRow *sites, LanesRow *restrict force) {
  const Phi4Action s = phi4_action(model);
  const int L = model->L;
  for (ptrdiff_t y = 0; y < L; y++) {
    const LanesRow *line = sites + y * L, *above = sites + (y + L - 1) % L * L,
                   *below = sites + (y + 1) % L * L;
    for (int left = L - 2, x = L - 1, right = 0; right < L; left = x, x = right++) {
      EACH_LANE (l) {
        const float phi = line[x].lane[l];
        force[y * L + x].lane[l] =
            phi4_site_force(s, phi,
                            (line[left].lane[l] - phi) + (line[right].lane[l] - phi) +
                                (above[x].lane[l] - phi) + (below[x].lane[l] - phi));
      }
    }
  }
}
