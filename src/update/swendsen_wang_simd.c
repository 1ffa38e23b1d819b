/* Updates of all clusters at once (Swendsen and Wang, Phys. Rev. Lett. 58, 86). Clusters are trees
 * in which a parent always comes before its children. */
#include "update/swendsen_wang.h"

#include <string.h>

/* Where the bonds along one step are: a bit in a byte for each site. */
typedef struct {
  uint8_t *bytes;
  int bit;
} BondBits;

static BondBits bits_of(const SwendsenWangWork *work, int step) {
  return (BondBits){work->bonds + step / GROUP_BONDS * work->padded_sites, step % GROUP_BONDS};
}

/* Keeps the bonds between equal colours. Those at seams move to the upper half of their byte, so
 * that the lower half has only bonds along the helix. */
static void keep_equal(const Helix *helix, const uint8_t *restrict colours, BondBits bonds) {
  uint8_t *restrict bytes = bonds.bytes;
  const uint8_t mask = (uint8_t)(1 << bonds.bit), others = (uint8_t)~mask;
  for (const Seam *seam = helix->seams; seam < helix->seams + helix->seam_count; seam++) {
    const int site = seam->site;
    const int equal = seam->actual != OUTSIDE && colours[site] == colours[seam->actual];
    bytes[site] = (uint8_t)((bytes[site] & others) | (bytes[site] & mask & -equal) << GROUP_BONDS);
  }
  for (int k = 0; k < 2; k++) {
    const HelixPart part = helix->parts[k];
#pragma omp simd
    for (int i = part.first; i < part.end; i++)
      bytes[i] &= colours[i] == colours[i + part.shift] ? UINT8_MAX : others;
  }
}

/* Trees are shallow, so two steps without a test nearly always reach the root. */
ALWAYS_INLINE int32_t root_of(const int32_t *parents, int32_t site) {
  site = parents[parents[parents[site]]];
  while (parents[site] != site)
    site = parents[site];
  return site;
}

ALWAYS_INLINE void unite(int32_t *parents, int32_t a, int32_t b) {
  const int32_t first = root_of(parents, a), second = root_of(parents, b);
  const int32_t root = first < second ? first : second;
  parents[a] = parents[b] = parents[first] = parents[second] = root;
}

/* A run of sites, each bonded to the one before it, hangs from its first. */
static void hang_runs(int sites, const uint8_t *restrict bonds, bool has_runs,
                      int32_t *restrict parents) {
  int32_t run = 0;
  for (int32_t site = 0; site < sites; site++) {
    const int32_t start = site & ((bonds[site] & has_runs) - 1);
    run = MAX(run, start);
    parents[site] = run;
  }
}

/* One bit of each of 64 bytes. The product moves those of eight bytes into its highest one. */
ALWAYS_INLINE uint64_t gather_bits(const uint8_t *bytes, int bit) {
  uint64_t bits = 0;
  for (ptrdiff_t k = 0; k < 8; k++) {
    uint64_t eight = 0;
    memcpy(&eight, bytes + 8 * k, sizeof eight);
    bits |= (eight >> bit & 0x0101010101010101U) * 0x0102040810204080U >> 56 << 8 * k;
  }
  return bits;
}

/* Of the bonds between two runs, only the first counts. A sum's carry finds the later ones. */
ALWAYS_INLINE void join_part(HelixPart part, BondBits bonds, bool has_runs,
                             SwendsenWangWork *work) {
  int32_t *parents = work->parents;
  for (int first = part.first; first < part.end; first += 64) {
    uint64_t made = gather_bits(bonds.bytes + first, bonds.bit);
    if (part.end - first < 64)
      made &= ((uint64_t)1 << (part.end - first)) - 1;
    if (has_runs) {
      const uint64_t both_run =
          gather_bits(work->bonds + first, 0) & gather_bits(work->bonds + first + part.shift, 0);
      const uint64_t second = both_run & made << 1;
      made &= ~(both_run & (((both_run + second) ^ both_run) | second));
    }
    for (; made; made &= made - 1) {
      const int32_t site = first + __builtin_ctzll(made);
      unite(parents, parents[site], parents[site + part.shift]);
    }
  }
}

static void join_seams(const Helix *helix, BondBits bonds, int32_t *parents) {
  for (const Seam *seam = helix->seams; seam < helix->seams + helix->seam_count; seam++)
    if (bonds.bytes[seam->site] >> (GROUP_BONDS + bonds.bit) & 1)
      unite(parents, seam->site, seam->actual);
}

static void find_clusters(int sites, const uint8_t *colours, SwendsenWangWork *work) {
  const bool has_runs = work->helices[0].delta == -1;
  for (int step = 0; step < work->count; step++)
    keep_equal(&work->helices[step], colours, bits_of(work, step));
  hang_runs(sites, work->bonds, has_runs, work->parents);
  for (int step = has_runs; step < work->count; step++)
    join_part(work->helices[step].parts[0], bits_of(work, step), has_runs, work);
  for (int step = 0; step < work->count; step++) {
    join_part(work->helices[step].parts[1], bits_of(work, step), false, work);
    join_seams(&work->helices[step], bits_of(work, step), work->parents);
  }
}

void SIMD(recolour_clusters)(int sites, int colour_count, const LanesStream *stream, uint32_t block,
                             uint8_t *colours, SwendsenWangWork *work) {
  find_clusters(sites, colours, work);
  const int32_t *parents = work->parents;
  uint8_t *fresh = work->fresh;
  int roots = 0;
  for (int32_t site = 0; site < sites; site++)
    roots += parents[site] == site;
  for (int k = 0; k < roots; k += RANDOM_WORDS) {
    RandomBlock random;
    SIMD(random_block)(stream, block++, &random);
    for (int i = 0; i < RANDOM_WORDS; i++)
      fresh[k + i] = (uint8_t)random_below(random.flat[i], colour_count);
  }
  for (int32_t site = 0; site < sites; site++) {
    const int32_t parent = parents[site];
    colours[site] = *fresh;
    colours[site] = colours[parent];
    fresh += parent == site;
  }
}

void SIMD(swendsen_wang_sweep)(const Model *model, const LanesStream *stream, uint8_t *colours,
                               SwendsenWangWork *work) {
  const int sites = model_sites(model);
  uint32_t block = 0;
  for (int step = 0; step < work->count; step += GROUP_BONDS)
    for (int site = 0; site < sites; site += PATTERNS_AT_ONCE)
      SIMD(bond_patterns)(&work->laws[step / GROUP_BONDS], stream, block++,
                          bits_of(work, step).bytes + site);
  SIMD(recolour_clusters)(sites, model->values.count, stream, block, colours, work);
}
