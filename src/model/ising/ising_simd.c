#include "model/ising/ising.h"

#include <stddef.h>

void SIMD(ising_measure)(int L, double J, const LanesRow *spins, Measurement *result) {
  EACH_LANE (l)
    result->energy[l] = result->magnetization[l] = 0;
  for (ptrdiff_t y = 0; y < L; y++) {
    const LanesRow *line = spins + y * L, *above = spins + (y ? y - 1 : L - 1) * L;
    LanesRow bonds = {0}, total = {0}; /* small integers, so float is exact */
    for (int x = 0, left = L - 1; x < L; left = x++) {
      EACH_LANE (l) {
        bonds.lane[l] += line[x].lane[l] * (line[left].lane[l] + above[x].lane[l]);
        total.lane[l] += line[x].lane[l];
      }
    }
    EACH_LANE (l) {
      result->energy[l] -= bonds.lane[l];
      result->magnetization[l] += total.lane[l];
    }
  }
  EACH_LANE (l) {
    result->energy[l] *= J;
    result->magnetization[l] /= (double)L * L;
  }
}
