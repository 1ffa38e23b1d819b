/* Single-cluster updates (Wolff, Phys. Rev. Lett. 62, 361). */
#include "update/wolff.h"

/* One sweep's random numbers, made a block at a time. */
typedef struct {
  RandomBlock words;
  int words_used, patterns_used;
  uint32_t blocks;
  const LanesStream *stream;
} Supply;

static uint32_t next_word(Supply *supply) {
  if (supply->words_used == RANDOM_WORDS) {
    SIMD(random_block)(supply->stream, supply->blocks++, &supply->words);
    supply->words_used = 0;
  }
  return supply->words.flat[supply->words_used++];
}

static void draw_patterns(Supply *supply, WolffWork *work) {
  for (int g = 0; g * GROUP_BONDS < work->directions; g++)
    SIMD(bond_patterns)(&work->groups[g].law, supply->stream, supply->blocks++,
                        work->groups[g].patterns);
}

/* A cluster while it grows. */
typedef struct {
  int32_t *head, *tail;
  int size;
  uint8_t before, after;
} Growth;

/* Goes on until the queue is empty or the patterns from `used` on are spent, and returns where they
 * stand. A site changes colour as it leaves the queue, and does nothing if it comes up again. That
 * takes one store and no branch. */
ALWAYS_INLINE ptrdiff_t grow(int directions, Growth *growth, ptrdiff_t used,
                             uint8_t *restrict colours, const WolffWork *restrict work) {
  const int group_count = CEIL_DIV(directions, GROUP_BONDS);
  const uint8_t before = growth->before, after = growth->after, *edges = work->edges;
  int32_t *head = growth->head, *tail = growth->tail;
  int size = growth->size;
  for (; head < tail && used < PATTERNS_AT_ONCE; head++, used++) {
    const int32_t site = *head;
    uint8_t *here = colours + site;
    const int fresh = *here == before;
    *here = after;
    for (int g = 0; g < group_count; g++) {
      const WolffGroup *group = &work->groups[g];
      const Steps *steps = group->steps[edges[(ptrdiff_t)site * group_count + g]];
      const int32_t *all = (const int32_t *)&steps[PATTERNS - 1];
      unsigned equal = (here[all[0]] == before) + 2 * (here[all[1]] == before);
      if (g * GROUP_BONDS + 2 < directions)
        equal += 4 * ((here[all[2]] == before) + 2 * (here[all[3]] == before));
      const unsigned joined = equal & (group->patterns[used] & -fresh);
      *(Steps *)tail = steps[joined] + site;
      tail += 0x4332322132212110 >> 4 * joined & 7; /* the number of its bits */
    }
    size += fresh;
  }
  *growth = (Growth){head, tail, size, before, after};
  return used;
}

/* The common numbers of directions become constants, so that their loops unroll. Without a call in
 * it, the loop keeps its variables in registers. */
__attribute__((noinline)) static ptrdiff_t grow_any(Growth *growth, ptrdiff_t used,
                                                    uint8_t *colours, const WolffWork *work) {
  switch (work->directions) {
  case 4:
    return grow(4, growth, used, colours, work);
  case 6:
    return grow(6, growth, used, colours, work);
  default:
    return grow(work->directions, growth, used, colours, work);
  }
}

/* Returns the cluster's size. */
static int flip_cluster(int32_t seed, uint8_t after, uint8_t *colours, Supply *supply,
                        WolffWork *work) {
  Growth growth = {work->queue, work->queue + 1, 0, colours[seed], after};
  for (*work->queue = seed; growth.head < growth.tail;) {
    if (supply->patterns_used == PATTERNS_AT_ONCE) {
      draw_patterns(supply, work);
      supply->patterns_used = 0;
    }
    supply->patterns_used = (int)grow_any(&growth, supply->patterns_used, colours, work);
  }
  return growth.size;
}

/* A fair sample follows a fixed number of clusters, not of flips. The number is odd, or at beta = 0
 * the magnetisation's parity would never change. */
void SIMD(wolff_sweep)(const Model *model, const Tally *tuning, const LanesStream *stream,
                       uint8_t *colours, Tally *tally, WolffWork *work) {
  const int sites = model_sites(model), others = model->values.count - 1;
  const int wanted = tuning ? (int)round(sites * tuning->updates / tuning->total) | 1 : 0;
  Supply supply = {.words_used = RANDOM_WORDS, .patterns_used = PATTERNS_AT_ONCE, .stream = stream};
  int64_t clusters = 0, flips = 0;
  for (; tuning ? clusters < wanted : flips < sites; clusters++) {
    const int32_t seed = (int32_t)random_below(next_word(&supply), sites);
    const uint32_t other = others > 1 ? random_below(next_word(&supply), others) : 0;
    flips += flip_cluster(seed, other + (other >= colours[seed]), colours, &supply, work);
  }
  if (!tuning) {
    tally->updates += (double)clusters;
    tally->total += (double)flips;
  }
}
