#include "chain/scout.h"

#include "base/base.h"
#include "chain/cluster.h"

#include <string.h>

void chain_start(const LanesModel *model, ChainStart start, const LanesStream *stream,
                 uint8_t *colours) {
  const int L = model->L, count = model->type->colour_count(model);
  const int hot_rows = start == START_COLD ? 0 : start == START_HOT ? L : L / 2;
  RandomBlock random;
  memset(colours, 0, lanes_site_count(model));
  for (int site = 0; site < hot_rows * L; site++) {
    if (site % RANDOM_WORDS == 0)
      SIMD(random_block)(stream, site / RANDOM_WORDS, &random);
    colours[site] = random_below(random.flat[site % RANDOM_WORDS], count);
  }
}

void scout_run(const LanesModel *model, ChainStart start, uint64_t seed, LanesPurpose purpose,
               int number, uint8_t *colours) {
  const LanesChainType *chain = &swendsen_wang_type;
  void *work = allocate(1, chain->work_bytes(model));
  chain->start_work(model, work);
  LanesStream stream = {seed, purpose, (uint64_t)number << 32};
  chain_start(model, start, &stream, colours);
  for (int sweep = 0; sweep < SCOUT_SWEEPS; sweep++) {
    stream.first += LANES_TILE;
    chain->sweep(model, NULL, &stream, colours, NULL, work);
  }
  free(work);
}

void scout_place(const LanesModel *model, const uint8_t *colours, int dx, int dy, int lane,
                 LanesRow *sites) {
  const int L = model->L;
  float values[LANES_MAX_COLOURS];
  for (int colour = 0; colour < model->type->colour_count(model); colour++)
    values[colour] = (float)model->type->colour_value(colour);
  for (int y = 0; y < L; y++) {
    const uint8_t *line = colours + (y + dy) % L * L;
    for (int x = 0; x < L; x++)
      sites[y * L + x].lane[lane] = values[line[x + dx < L ? x + dx : x + dx - L]];
  }
}
