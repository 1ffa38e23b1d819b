/* What the cluster algorithms share. Equal colours bond with probability 1 - exp(-beta cost). */
#ifndef LANES_UPDATE_CLUSTER_H
#define LANES_UPDATE_CLUSTER_H

#include "kernel/random.h"
#include "model/bonds.h"

/* Bonds are decided in groups. A pattern says which of a group are made. */
enum { GROUP_BONDS = 4, PATTERNS = 1 << GROUP_BONDS, PATTERNS_AT_ONCE = 2 * RANDOM_WORDS };

extern const char cluster_needs[];
bool cluster_takes(const Model *model);

static inline Offset step_reversed(Offset step) {
  return (Offset){{-step.of[0], -step.of[1], -step.of[2]}};
}

/* The model's bonds, with every step turned towards lower site numbers. A field has the lattice's
 * steps and no costs. */
Bonds cluster_bonds(const Model *model);

/* The chances of a group's patterns, so that one random word decides all its bonds. */
typedef struct {
  int count;
  int32_t ends[PATTERNS]; /* the distribution function, over signed words */
} BondLaw;

BondLaw bond_law(double beta, const double *costs, int bonds);

/* Bit k of a pattern is bond k. Spends the stream's blocks `block` and `block` + 2^31. */
SIMD_DECLARE(void, bond_patterns,
             (const BondLaw *law, const LanesStream *stream, uint32_t block, uint8_t *patterns));

#endif
