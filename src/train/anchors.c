#include "train/anchors.h"

#include "base/base.h"
#include "kernel/random.h"
#include "model/bonds.h"
#include "survey/configuration.h"
#include "survey/trail.h"

#include <math.h>
#include <string.h>

enum { USUAL_PERIOD = 4 };
/* Two phases need few, and valleys many. */
enum { ANCHOR_COUNT = 2 * LANES_TILE, VALLEY_ANCHORS = 4096, COLD_EVERY = 8 };
/* States of a trail become anchors as often as this power of their mass. */
static const double FLATTENING = 0.4;

static int count_for(const Model *model) {
  return short_chains_may_stick(model) ? VALLEY_ANCHORS : ANCHOR_COUNT;
}

double anchors_bytes(const Model *model) {
  return (double)count_for(model) * model_sites(model) +
         (short_chains_may_stick(model) ? trail_bytes(model) : 0);
}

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
    const float *values = state_values(chain.reader, chain.state);
    for (size_t site = 0; site < sites; site++)
      anchors[(k - first) * sites + site] = (uint8_t)colour_of(model, values[site]);
    short_chain_release(&chain);
  }
  team_move_shares(team, TEAM_TO_RANK_0, anchors, sites, ANCHOR_COUNT);
  team_broadcast(team, anchors, ANCHOR_COUNT * sites);
}

/* Every rank makes all. Annealing can pass by a first-order transition, so some start cold. */
static void take_from_trail(const Model *model, double second_beta, uint64_t seed, const Team *team,
                            uint8_t *anchors) {
  const size_t sites = model_sites(model);
  const Model cold = model_of(model, second_beta, 0), hot = model_of(model, second_beta, 1);
  Trail *trail = trail_create(&hot, seed, LANES_FOR_ANCHORS, team->threads);
  int picked[VALLEY_ANCHORS];
  for (int i = 0; i < TRAIL_STATES; i++)
    trail->log_mass[i] *= FLATTENING;
  comb_pick(trail->log_mass, TRAIL_STATES, VALLEY_ANCHORS, picked);
  LanesRow *ends = NEW(LanesRow, sites);
  float *lowest = NEW(float, sites);
  survey_lowest_state(model, lowest);
  short_chains_in_tile(&cold, lowest, START_COLD, seed, LANES_FOR_ANCHORS, ends);
  for (int k = 0; k < VALLEY_ANCHORS; k++) {
    if (k % COLD_EVERY == 0)
      colours_from_lane(model, ends, k / COLD_EVERY % LANES_TILE, anchors + k * sites);
    else
      memcpy(anchors + k * sites, trail->colours + picked[k] * sites, sites);
  }
  free(lowest);
  free(ends);
  trail_destroy(trail);
}

uint8_t *anchors_create(const Model *model, const Survey *survey, double second_beta, uint64_t seed,
                        const Team *team) {
  uint8_t *anchors = allocate(count_for(model), model_sites(model));
  if (short_chains_may_stick(model))
    take_from_trail(model, second_beta, seed, team, anchors);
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
  colours_to_lane(model, anchor, shift, l, sites);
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
    const size_t chosen = 2 * random_below(random.word[0][l], count_for(model) / 2) + l % 2;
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
    memcpy(chain.state, anchors + random_below(random.word[0][l], count_for(model)) * count, count);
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
