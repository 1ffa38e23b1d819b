/* Single-cluster updates (Wolff, Phys. Rev. Lett. 62, 361). */
#include "update/cluster.h"

#include <math.h>

/* One sweep's random numbers, made a block at a time. */
typedef struct {
  RandomBlock words;
  uint8_t patterns[PATTERNS_AT_ONCE];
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

/* A site changes colour as it leaves the queue, and does nothing if it comes up again. That takes
 * one store and no branch. Returns the cluster's size. */
static int flip_cluster(int32_t seed, uint8_t after, uint8_t *restrict colours, Supply *supply,
                        WolffWork *restrict work) {
  const uint8_t before = colours[seed], *edges = work->edges;
  int32_t *head = work->queue, *tail = head + 1;
  int used = supply->patterns_used, size = 0;
  for (*head = seed; head < tail; head++) {
    if (used == PATTERNS_AT_ONCE) {
      SIMD(bond_patterns)(&work->law, supply->stream, supply->blocks++, supply->patterns);
      used = 0;
    }
    const Steps *steps = work->steps[edges[*head]];
    const int32_t *all = (const int32_t *)&steps[PATTERNS - 1];
    uint8_t *here = colours + *head;
    const int fresh = *here == before;
    const int equal = (here[all[0]] == before) + 2 * (here[all[1]] == before) +
                      4 * ((here[all[2]] == before) + 2 * (here[all[3]] == before));
    const int joined = equal & supply->patterns[used++] & -fresh;
    *here = after;
    *(Steps *)tail = steps[joined] + *head;
    tail += 0x4332322132212110 >> 4 * joined & 7; /* the number of its bits */
    size += fresh;
  }
  supply->patterns_used = used;
  return size;
}

/* A fair sample follows a fixed number of clusters, not of flips. The number is odd, or at beta = 0
 * the magnetisation's parity would never change. */
void SIMD(wolff_sweep)(const Model *model, const Tally *tuning, const LanesStream *stream,
                       uint8_t *colours, Tally *tally, WolffWork *work) {
  const int sites = model_sites(model), others = model->type->colour_count(model) - 1;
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
