/* Finished populations become samples. */
#include "kernel/random.h"
#include "model/columns.h"
#include "source/recorder.h"
#include "source/resampling/cohort.h"

#include <string.h>

static RandomBlock final_random(const Cohort *cohort, int tile) {
  const int slabs = cohort->resampler->drawer.sampler->slabs.count;
  const LanesStream stream = cohort_stream(cohort, LANES_FOR_RESAMPLING, tile, slabs);
  RandomBlock random;
  SIMD(random_block)(&stream, 0, &random);
  return random;
}

/* Where q is averaged with its flip, half of the members are flipped. */
static void flip(const Cohort *cohort, int tile, int lane, Measurement *measured) {
  const StackDrawer *drawer = &cohort->resampler->drawer;
  LanesRow *state = cohort_state(cohort, tile);
  if (order_is_uniform(&drawer->job->model.order))
    measured->magnetization[lane] = 0 - measured->magnetization[lane];
  for (size_t row = drawer->layout.configuration; row < drawer->layout.rows; row++)
    state[row].lane[lane] = 0 - state[row].lane[lane];
}

static bool record_lanes(const Cohort *cohort, int tile, int first, int count, Recorder *recorder,
                         const SampleTable *table, int64_t row) {
  const StackDrawer *drawer = &cohort->resampler->drawer;
  const Model *model = &drawer->job->model;
  const RandomBlock random = final_random(cohort, tile);
  Correlator planes = *drawer->correlator;
  planes.sums = cohort_state(cohort, tile) + drawer->layout.plane_sums;
  LanesTile sites = {.sites = cohort_state(cohort, tile) + drawer->layout.configuration};
  Measurement *measured = &recorder->measured;
  correlator_find_order(&planes, measured->magnetization);
  bool is_finite = true;
  for (int l = first; l < first + count; l++) {
    const Member *member = &cohort->members[tile * LANES_TILE + l];
    measured->energy[l] = member->energy;
    for (int k = 0; k < model_column_count(model); k++)
      measured->columns[k][l] = member->columns[k] / model_sites(model);
    if (drawer->flips && random.word[1][l] >> 31)
      flip(cohort, tile, l, measured);
    sites.log_q[l] = -model->beta * member->energy - member->log_w;
    *(double *)table_at(table, COLUMN_NET_LOG_Q, row + l - first) = member->log_q;
    *(int64_t *)table_at(table, COLUMN_FAMILY, row + l - first) = (int64_t)member->family;
    is_finite &= isfinite(sites.log_q[l]) != 0;
  }
  if (recorder->correlator)
    memcpy(recorder->correlator->sums, planes.sums,
           correlator_sum_rows(&planes) * sizeof(LanesRow));
  recorder_put_measured(recorder, &sites, first, count, table, row);
  return is_finite;
}

/* A population's samples go round its members from a random one on, so each is a fair sample,
 * wherever a run ends. */
bool cohort_hand_out(const Cohort *cohort, int64_t first, int64_t end, const SampleTable *table,
                     int64_t row) {
  const int size = cohort->size;
  bool is_finite = true;
#pragma omp parallel num_threads(cohort->resampler->threads) reduction(& : is_finite)
  {
    Recorder recorder = recorder_create(cohort->resampler->drawer.job);
#pragma omp for schedule(dynamic)
    for (int population = 0; population < cohort->count; population++) {
      const int64_t own = (cohort->first + population) * size, last = MIN(own + size, end);
      const int tile = population * cohort->tiles;
      const int start = (int)random_below(final_random(cohort, tile).word[0][0], size);
      for (int64_t sample = MAX(own, first), count = 0; sample < last; sample += count) {
        const int member = (int)((start + sample - own) % size), lane = member % LANES_TILE;
        count = MIN(last - sample, MIN(LANES_TILE - lane, size - member));
        is_finite &= record_lanes(cohort, tile + member / LANES_TILE, lane, (int)count, &recorder,
                                  table, row + sample - first);
      }
    }
    recorder_destroy(&recorder);
  }
  return is_finite;
}
