/* Updates of all clusters at once (Swendsen and Wang, Phys. Rev. Lett. 58, 86). Clusters are trees
 * in which a parent always comes before its children. */
#include "update/cluster.h"

/* Keeps the bonds between equal colours. */
static void keep_equal(int L, const uint8_t *restrict colours, uint8_t *restrict bonds) {
  for (ptrdiff_t y = 0; y < L; y++) {
    const uint8_t *line = colours + y * L, *above = colours + (y ? y - 1 : L - 1) * L;
    uint8_t *kept = bonds + y * L;
    const uint8_t first =
        kept[0] & (BOND_LEFT * (line[0] == line[L - 1]) | BOND_UP * (line[0] == above[0]));
    for (int x = 1; x < L; x++)
      kept[x] &= (line[x] == line[x - 1] ? BOND_LEFT : 0) | (line[x] == above[x] ? BOND_UP : 0);
    kept[0] = first;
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

/* A run of left bonds hangs from its first site. An up bond that closes a square adds nothing. */
static void join_row(int L, int32_t start, const uint8_t *restrict bonds, int32_t *restrict parents,
                     int32_t *restrict joins) {
  int32_t run = start;
  int count = 0, linked = 0;
  for (int32_t site = start; site < start + L; site++) {
    const int left = bonds[site] & BOND_LEFT, up = bonds[site] >> 1;
    run += (site - run) & (left - 1);
    parents[site] = run;
    linked &= left & bonds[start ? site - L : site];
    joins[count] = site;
    count += up & ~linked;
    linked |= up;
  }
  for (int k = 0; start > 0 && k < count; k++)
    unite(parents, parents[joins[k]], parents[joins[k] - L]);
  if (bonds[start] & BOND_LEFT)
    unite(parents, start, start + L - 1);
}

void SIMD(recolour_clusters)(int L, int colour_count, const LanesStream *stream, uint32_t block,
                             uint8_t *colours, SwendsenWangWork *work) {
  const int sites = L * L;
  int32_t *parents = work->parents;
  uint8_t *fresh = work->fresh;
  keep_equal(L, colours, work->bonds);
  for (int32_t start = 0; start < sites; start += L)
    join_row(L, start, work->bonds, parents, work->joins);
  for (int x = 0; x < L; x++)
    if (work->bonds[x] & BOND_UP)
      unite(parents, x, sites - L + x);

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
  uint32_t block = 0;
  for (int site = 0; site < model_sites(model); site += PATTERNS_AT_ONCE)
    SIMD(bond_patterns)(&work->law, stream, block++, work->bonds + site);
  SIMD(recolour_clusters)(lattice_side(&model->lattice), model->type->colour_count(model), stream,
                          block, colours, work);
}
