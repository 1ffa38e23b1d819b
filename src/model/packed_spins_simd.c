#include "model/packed_spins.h"

void SIMD(pack_spins)(const LanesRow *rows, int sites, int first, int count, uint8_t *spins) {
  const size_t bytes = packed_spins_bytes(sites);
  for (int site = 0; site < sites; spins++) {
    _Alignas(64) int32_t byte[LANES_TILE] = {0};
    for (int bit = 128; bit > 0 && site < sites; bit /= 2, site++) {
      EACH_LANE (l)
        byte[l] |= rows[site].lane[l] > 0 ? bit : 0;
    }
    for (int k = 0; k < count; k++)
      spins[k * bytes] = (uint8_t)byte[first + k];
  }
}
