/* Each member draws several floors, keeps one by its weight, and takes their mean weight. */
#include "kernel/random.h"
#include "source/resampling/cohort.h"

#include <string.h>

void resampler_draw_floors(const Resampler *resampler, const LanesRow *weights,
                           const LanesStream *stream, LanesRow *state, size_t rows, Member *members,
                           StackWork *work) {
  StackDrawer drawer = resampler->drawer;
  const int depth = drawer.sampler->slabs.depth;
  drawer.drawing_weights = weights;
  memset(state, 0, rows * sizeof *state);
  memset(members, 0, LANES_TILE * sizeof *members);
  stack_draw(&drawer, stream, 0, depth, state, rows, members, work);
  stack_describe_border(&drawer, depth, state, members, resampler->parting, work);
  resampler_steer(resampler, 0, work, members);
}

void cohort_choose_floors(const Cohort *cohort, int tile, StackWork *work) {
  const Resampler *resampler = cohort->resampler;
  const StackDrawer *drawer = &resampler->drawer;
  const Slabs *slabs = &drawer->sampler->slabs;
  const size_t rows =
      MIN(cohort->rows, drawer->layout.configuration + (size_t)slabs->depth * slabs->area);
  const LanesStream choices = cohort_stream(cohort, LANES_FOR_RESAMPLING, tile, 0);
  const uint64_t number = cohort->first * cohort->tiles + tile;
  LanesRow *kept = cohort_state(cohort, tile), *state = NEW(LanesRow, rows);
  Member *members = cohort->members + tile * LANES_TILE;
  WeightSums candidates[LANES_TILE] = {0};
  for (int k = 0; k < resampler->plan.floors; k++) {
    const LanesStream stream = {choices.seed, LANES_FOR_FLOORS,
                                (number * MAX_FLOORS + k) * LANES_TILE};
    Member drawn[LANES_TILE];
    RandomBlock random;
    resampler_draw_floors(resampler, resampler->floor_weights, &stream, state, rows, drawn, work);
    SIMD(random_block)(&choices, k, &random);
    for (int l = 0; l < LANES_TILE; l++) {
      if (!weights_add_candidate(&candidates[l], drawn[l].log_w, random_uniform(random.word[0][l])))
        continue;
      drawn[l].family = members[l].family;
      members[l] = drawn[l];
      for (size_t row = 0; row < rows; row++)
        kept[row].lane[l] = state[row].lane[l];
    }
  }
  for (int l = 0; l < LANES_TILE; l++)
    members[l].log_w = weights_log_mean(&candidates[l]);
  free(state);
}
