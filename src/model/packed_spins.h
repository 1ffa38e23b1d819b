/* Spins of +-1 as bits: 1 for +1, with the first site in the highest bit of the first byte. That is
 * the order of numpy.unpackbits. */
#ifndef LANES_MODEL_PACKED_SPINS_H
#define LANES_MODEL_PACKED_SPINS_H

#include "kernel/simd.h"

#include <stddef.h>

static inline size_t packed_spins_bytes(int sites) {
  return ((size_t)sites + 7) / 8;
}

static inline bool packed_spin_is_up(const uint8_t *spins, unsigned site) {
  return spins[site / 8] >> (7 - site % 8) & 1;
}

/* The `count` lanes from `first` on, one configuration after another. */
SIMD_DECLARE(void, pack_spins,
             (const LanesRow *rows, int sites, int first, int count, uint8_t *spins));

#endif
