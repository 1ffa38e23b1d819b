#include "update/state.h"
#include "update/colour_counts.h"
#include "update/hmc.h"

#include <string.h>

const UpdateType *const update_types[] = {&wolff_type, &swendsen_wang_type, &hmc_type, NULL};

/* A field starts at its usual size, with some noise: from a flat one no trajectory is accepted. */
void state_start(const Model *model, ChainStart start, const LanesStream *stream, void *state) {
  const int L = lattice_side(&model->lattice), hot_sites = L * (start == START_COLD  ? 0
                                                                : start == START_HOT ? L
                                                                                     : L / 2);
  const bool is_field = model_is_field(model);
  const FieldScales scales = is_field ? model->scales : (FieldScales){0};
  RandomBlock random;
  for (int site = 0; site < L * L; site++) {
    if (site % RANDOM_WORDS == 0)
      SIMD(random_block)(stream, site / RANDOM_WORDS, &random);
    const uint32_t word = random.flat[site % RANDOM_WORDS];
    if (is_field)
      ((float *)state)[site] = (float)((site < hot_sites && word % 2 ? -1 : 1) * scales.rms +
                                       scales.width * (2 * random_uniform(word) - 1));
    else
      ((uint8_t *)state)[site] =
          site < hot_sites ? random_below(word, model->type->colour_count(model)) : 0;
  }
}

void state_measure(const Model *model, const void *state, int lane, Measurement *result) {
  if (model_is_field(model)) {
    const FieldTotals totals = SIMD(field_totals)(model, state);
    result->energy[lane] = totals.action;
    result->magnetization[lane] = totals.sum / model_sites(model);
    result->square[lane] = totals.squares / model_sites(model);
  } else {
    LanesCensus counts;
    SIMD(count_colours)(model, state, &counts);
    model->type->measure_counts(model, &counts, &result->energy[lane],
                                &result->magnetization[lane]);
  }
}
