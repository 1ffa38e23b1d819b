#include "train/anchors.h"

#include "base/base.h"
#include "kernel/random.h"
#include "model/bonds.h"
#include "survey/configuration.h"
#include "survey/short_chain.h"

#include <math.h>
#include <string.h>

enum { USUAL_PERIOD = 4 };

int anchors_usual_period(const Model *model, const Survey *survey) {
  const bool has_phases = survey_is_first_order(survey) || short_chains_may_stick(model) ||
                          (model->sites == SITES_COLOURS && survey->is_ordered);
  return has_phases ? USUAL_PERIOD : 0;
}

static ChainStart start_of(int anchor) {
  return anchor % 2 ? START_HOT : START_COLD;
}

static Model model_of(const Model *model, double second_beta, int anchor) {
  Model own = *model;
  own.beta = (start_of(anchor) == START_HOT ? fmin : fmax)(model->beta, second_beta);
  return own;
}

static void keep(const Model *model, const float *values, size_t stride, uint8_t *anchor) {
  for (int site = 0; site < model_sites(model); site++)
    anchor[site] = (uint8_t)colour_of(model, values[site * stride]);
}

/* Ranks share the chains. */
static void run_singly(const Model *model, const Survey *survey, double second_beta, uint64_t seed,
                       const Team *team, uint8_t *anchors) {
  const size_t sites = model_sites(model);
  const int first = (int)team_share(team, team->rank, ANCHOR_COUNT);
  const int end = (int)team_share(team, team->rank + 1, ANCHOR_COUNT);
#pragma omp parallel for schedule(static) num_threads(team->threads)
  for (int k = first; k < end; k++) {
    const Model own = model_of(model, second_beta, k);
    ShortChain chain = short_chain_run(&own, survey, start_of(k), seed, LANES_FOR_ANCHORS, k);
    keep(model, state_values(chain.reader, chain.state), 1, anchors + (k - first) * sites);
    short_chain_release(&chain);
  }
  team_move_shares(team, TEAM_TO_RANK_0, anchors, sites, ANCHOR_COUNT);
  team_broadcast(team, anchors, ANCHOR_COUNT * sites);
}

/* Every rank runs both tiles. */
static void run_in_tiles(const Model *model, double second_beta, uint64_t seed, uint8_t *anchors) {
  const size_t sites = model_sites(model);
  LanesRow *ends = NEW(LanesRow, sites);
  float *lowest = NEW(float, sites);
  survey_lowest_state(model, lowest);
  for (int k = 0; k < 2; k++) {
    const Model own = model_of(model, second_beta, k);
    short_chains_in_tile(&own, lowest, start_of(k), seed, LANES_FOR_ANCHORS, ends);
    for (int l = 0; l < LANES_TILE; l++)
      keep(model, ends->lane + l, LANES_TILE, anchors + (2 * l + k) * sites);
  }
  free(lowest);
  free(ends);
}

uint8_t *anchors_create(const Model *model, const Survey *survey, double second_beta, uint64_t seed,
                        const Team *team) {
  uint8_t *anchors = allocate(ANCHOR_COUNT, model_sites(model));
  if (short_chains_may_stick(model))
    run_in_tiles(model, second_beta, seed, anchors);
  else
    run_singly(model, survey, second_beta, seed, team, anchors);
  return anchors;
}

/* Into lane l, moved by the lane's last three random words. */
static void place(const Model *model, const uint8_t *anchor, const RandomBlock *random, int l,
                  LanesRow *sites) {
  Offset shift = {0};
  for (int axis = 0; axis < model->lattice.dimensions; axis++)
    if (model_translates_along(model, axis))
      shift.of[axis] = (int)random_below(random->word[axis + 1][l], model->lattice.side[axis]);
  for (Stretch s = stretch_start(&model->lattice, &shift, 1); stretch_next(&s);)
    for (int x = 0; x < s.length; x++)
      sites[s.first + x].lane[l] = (float)model->values.of[anchor[s.starts[0] + x]];
}

/* A symmetric net takes the ordered colour from its first sites, and would lose the rare
 * configurations in which those are the odd ones out. So some anchors are made such, at a site
 * whose number is uniform in its logarithm. */
static void recolour_early_site(const Model *model, uint32_t word, int lane, LanesRow *sites) {
  const int colours = model->values.count;
  const int site = (int)pow(model_sites(model) + 1, random_uniform(word)) - 1;
  int colour = (int)(word % (colours - 1));
  colour += colour >= colour_of(model, sites[site].lane[lane]);
  sites[site].lane[lane] = (float)model->values.of[colour];
}

void anchors_fill(const Model *model, const Survey *survey, const uint8_t *anchors,
                  const LanesStream *stream, LanesRow *sites) {
  RandomBlock random, defects;
  SIMD(random_block)(stream, 0, &random);
  SIMD(random_block)(stream, 1, &defects);
  for (int l = 0; l < LANES_TILE; l++) {
    const size_t chosen = 2 * random_below(random.word[0][l], ANCHOR_COUNT / 2) + l % 2;
    place(model, anchors + chosen * model_sites(model), &random, l, sites);
    for (int k = 0; survey->is_ordered && k < l / 2 % 3; k++)
      recolour_early_site(model, defects.word[k][l], l, sites);
  }
}

static void copy_within_groups(const Model *model, LanesRow *sites) {
  for (int site = 0; site < model_sites(model); site++) {
    for (int first = 0; first < LANES_TILE; first += BORDER_GROUP) {
      const float value = sites[site].lane[first];
      for (int l = first; l < first + BORDER_GROUP; l++)
        sites[site].lane[l] = value;
    }
  }
}

/* An anchor is a neighbour ferromagnet's state as it stands. Other models are swept in the tile. */
void anchors_fill_groups(const Model *model, const uint8_t *anchors, const LanesStream *stream,
                         LanesRow *sites) {
  const size_t count = model_sites(model);
  const bool is_state = model_is_neighbour_ferromagnet(model);
  ShortChain chain = short_chain_create(model);
  RandomBlock random;
  SIMD(random_block)(stream, 0, &random);
  for (int l = 0; l < LANES_TILE; l += BORDER_GROUP) {
    memcpy(chain.state, anchors + random_below(random.word[0][l], ANCHOR_COUNT) * count, count);
    chain.stream = (LanesStream){stream->seed, LANES_FOR_BORDERS, (stream->first + l) * LANES_TILE};
    short_chain_advance(&chain, is_state ? 1 : 0);
    place(model, chain.state, &random, l, sites);
  }
  copy_within_groups(model, sites);
  if (!is_state) {
    void *work = update_work(&metropolis_type, model);
    metropolis_type.sweep(model, &(UpdateCall){.stream = chain.stream, .sweeps = 1}, sites, work);
    copy_within_groups(model, sites);
    free(work);
  }
  short_chain_release(&chain);
}
