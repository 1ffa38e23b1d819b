#include "train/anchors.h"

#include "base/base.h"
#include "kernel/random.h"
#include "survey/short_chain.h"

#include <math.h>
#include <string.h>

uint8_t *anchors_create(const Model *model, double second_beta, uint64_t seed, const Team *team) {
  const size_t sites = model_sites(model);
  const int first = (int)team_share(team, team->rank, ANCHOR_COUNT);
  const int end = (int)team_share(team, team->rank + 1, ANCHOR_COUNT);
  uint8_t *anchors = allocate(ANCHOR_COUNT, sites);
#pragma omp parallel for schedule(static) num_threads(team->threads)
  for (int k = first; k < end; k++) {
    Model own = *model;
    own.beta = k % 2 ? fmin(model->beta, second_beta) : fmax(model->beta, second_beta);
    short_chain_run(&own, k % 2 ? START_HOT : START_COLD, seed, LANES_FOR_ANCHORS, k,
                    anchors + (k - first) * sites);
  }
  team_move_shares(team, TEAM_TO_RANK_0, anchors, sites, ANCHOR_COUNT);
  team_broadcast(team, anchors, ANCHOR_COUNT * sites);
  return anchors;
}

/* A symmetric net takes the ordered colour from its first sites, and would lose the rare
 * configurations in which those are the odd ones out. So some anchors are made such, at a site
 * whose number is uniform in its logarithm. */
static void recolour_early_site(const Model *model, uint32_t word, int lane, LanesRow *sites) {
  const int colours = model->type->colour_count(model);
  const int site = (int)pow(model_sites(model) + 1, random_uniform(word)) - 1;
  int colour = (int)(word % (colours - 1));
  colour += (float)model->type->colour_value(colour) >= sites[site].lane[lane];
  sites[site].lane[lane] = (float)model->type->colour_value(colour);
}

void anchors_fill(const Model *model, const uint8_t *anchors, const LanesStream *stream,
                  LanesRow *sites) {
  RandomBlock random, defects;
  SIMD(random_block)(stream, 0, &random);
  SIMD(random_block)(stream, 1, &defects);
  for (int l = 0; l < LANES_TILE; l++) {
    const size_t chosen = 2 * random_below(random.word[0][l], ANCHOR_COUNT / 2) + l % 2;
    short_chain_place(model, anchors + chosen * model_sites(model),
                      (int)random_below(random.word[1][l], lattice_side(&model->lattice)),
                      (int)random_below(random.word[2][l], lattice_side(&model->lattice)), l,
                      sites);
    for (int k = 0; lanes_is_ordered(model) && k < l / 2 % 3; k++)
      recolour_early_site(model, defects.word[k][l], l, sites);
  }
}

void anchors_fill_groups(const Model *model, const uint8_t *anchors, const LanesStream *stream,
                         LanesRow *sites) {
  const size_t count = model_sites(model);
  uint8_t *colours = allocate(count, 1);
  RandomBlock random;
  SIMD(random_block)(stream, 0, &random);
  for (int l = 0; l < LANES_TILE; l += BORDER_GROUP) {
    memcpy(colours, anchors + random_below(random.word[0][l], ANCHOR_COUNT) * count, count);
    short_chain_advance(
        model, (LanesStream){stream->seed, LANES_FOR_BORDERS, (stream->first + l) * LANES_TILE}, 1,
        colours);
    short_chain_place(
        model, colours, (int)random_below(random.word[1][l], lattice_side(&model->lattice)),
        (int)random_below(random.word[2][l], lattice_side(&model->lattice)), l, sites);
  }
  for (size_t site = 0; site < count; site++) {
    for (int first = 0; first < LANES_TILE; first += BORDER_GROUP) {
      const float value = sites[site].lane[first];
      for (int l = first; l < first + BORDER_GROUP; l++)
        sites[site].lane[l] = value;
    }
  }
  free(colours);
}
