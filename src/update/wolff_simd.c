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

/* As wide as a pointer, which spares the inner loop a conversion. */
static const ptrdiff_t bit_counts[PATTERNS] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};

static void draw_patterns(Supply *supply, WolffWork *work) {
  for (int g = 0; g * GROUP_BONDS < work->directions; g++)
    SIMD(bond_patterns)(&work->groups[g].law, supply->stream, supply->blocks++,
                        work->groups[g].patterns);
}

/* A site changes colour as it leaves the queue, and does nothing if it comes up again. That takes
 * one store and no branch. Returns the cluster's size. */
ALWAYS_INLINE int flip_cluster(int directions, int32_t seed, uint8_t after,
                               uint8_t *restrict colours, Supply *supply, WolffWork *work) {
  const int group_count = CEIL_DIV(directions, GROUP_BONDS);
  const uint8_t before = colours[seed], *edges = work->edges;
  int32_t *head = work->queue, *tail = head + 1;
  int used = supply->patterns_used, size = 0;
  for (*head = seed; head < tail; head++, used++) {
    if (used == PATTERNS_AT_ONCE) {
      draw_patterns(supply, work);
      used = 0;
    }
    const int32_t site = *head;
    uint8_t *here = colours + site;
    const int fresh = *here == before;
    *here = after;
    for (int g = 0; g < group_count; g++) {
      const WolffGroup *group = &work->groups[g];
      const Steps *steps = group->steps[edges[(ptrdiff_t)site * group_count + g]];
      const int32_t *all = (const int32_t *)&steps[PATTERNS - 1];
      int equal = (here[all[0]] == before) + 2 * (here[all[1]] == before);
      if (g * GROUP_BONDS + 2 < directions)
        equal += 4 * ((here[all[2]] == before) + 2 * (here[all[3]] == before));
      const size_t joined = equal & group->patterns[used] & -fresh;
      *(Steps *)tail = steps[joined] + site;
      tail += bit_counts[joined];
    }
    size += fresh;
  }
  supply->patterns_used = used;
  return size;
}

/* The common numbers of directions become constants, so that their loops unroll. */
static int flip_any_cluster(int32_t seed, uint8_t after, uint8_t *colours, Supply *supply,
                            WolffWork *work) {
  switch (work->directions) {
  case 4:
    return flip_cluster(4, seed, after, colours, supply, work);
  case 6:
    return flip_cluster(6, seed, after, colours, supply, work);
  default:
    return flip_cluster(work->directions, seed, after, colours, supply, work);
  }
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
    flips += flip_any_cluster(seed, other + (other >= colours[seed]), colours, &supply, work);
  }
  if (!tuning) {
    tally->updates += (double)clusters;
    tally->total += (double)flips;
  }
}
