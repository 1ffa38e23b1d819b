#include "update/state.h"

#include "kernel/random.h"
#include "model/bonds.h"
#include "model/columns.h"
#include "model/sums.h"
#include "update/colour_counts.h"
#include "update/state_sums.h"

#include <string.h>

static int hot_site_count(const Lattice *lattice, ChainStart start) {
  const int layers = lattice->side[lattice->dimensions - 1];
  const int hot_layers = start == START_COLD ? 0 : start == START_HOT ? layers : layers / 2;
  return lattice_sites(lattice) / layers * hot_layers;
}

/* A field starts at its usual size, with some noise: from a flat one no trajectory is accepted. */
void state_start(const Model *model, ChainStart start, const LanesStream *stream, void *state) {
  const int hot_sites = hot_site_count(&model->lattice, start);
  const FieldScales scales = model->scales;
  RandomBlock random;
  for (int site = 0; site < model_sites(model); site++) {
    if (site % RANDOM_WORDS == 0)
      SIMD(random_block)(stream, site / RANDOM_WORDS, &random);
    const uint32_t word = random.flat[site % RANDOM_WORDS];
    if (model_is_field(model))
      ((float *)state)[site] = (float)((site < hot_sites && word % 2 ? -1 : 1) * scales.rms +
                                       scales.width * (2 * random_uniform(word) - 1));
    else
      ((uint8_t *)state)[site] = site < hot_sites ? random_below(word, model->values.count) : 0;
  }
}

struct StateReader {
  const Model *model;
  Offset stagger;
  bool counts;                 /* whether counting colours and equal bonds is enough */
  Helix helices[MAX_CLUSTERS]; /* of each bond if it counts, or of a field's neighbours */
  int placements[MAX_CLUSTERS];
  float *values;
  Seam seams[];
};

/* Bond k is then the terms' cluster k, and every sum is a whole number. */
static bool counting_is_enough(const Model *model, Bonds *bonds) {
  if (!model_bonds(model, bonds)) {
    *bonds = (Bonds){0};
    return false;
  }
  const int *odd = bonds->stagger.of;
  return bonds->count == model->terms.cluster_count && model->values.of[0] == 1 &&
         !(odd[0] || odd[1] || odd[2]) && order_is_uniform(&model->order);
}

static size_t seam_bytes(const Model *model) {
  Bonds bonds;
  if (model_is_field(model))
    return neighbour_helices_seam_bytes(&model->lattice);
  return counting_is_enough(model, &bonds)
             ? helices_seam_bytes(&model->lattice, bonds.steps, bonds.count)
             : 0;
}

double state_reader_bytes(const Model *model) {
  return (double)(sizeof(StateReader) + seam_bytes(model) + model_sites(model) * sizeof(float));
}

StateReader *state_reader_create(const Model *model) {
  StateReader *reader = allocate(1, sizeof(StateReader) + seam_bytes(model));
  Bonds bonds;
  reader->model = model;
  reader->counts = counting_is_enough(model, &bonds);
  reader->stagger = bonds.stagger;
  if (model_is_field(model))
    neighbour_helices_wind(&model->lattice, reader->helices, reader->seams);
  if (reader->counts)
    helices_wind(&model->lattice, bonds.steps, bonds.count, reader->helices, reader->seams);
  for (int k = 0; reader->counts && k < bonds.count; k++) {
    const Cluster cluster = terms_cluster(&model->terms, k);
    reader->placements[k] = cluster_placements(&cluster, &model->lattice);
  }
  return reader;
}

void state_reader_destroy(StateReader *reader) {
  if (reader)
    free(reader->values);
  free(reader);
}

const float *state_values(StateReader *reader, const void *state) {
  const Model *model = reader->model;
  if (!reader->values) /* most readers never need them */
    reader->values = NEW(float, model_sites(model));
  if (model_is_field(model))
    memcpy(reader->values, state, state_bytes(model));
  else
    SIMD(state_colour_values)(model, reader->stagger, state, reader->values);
  return reader->values;
}

static void measure_field(const StateReader *reader, const float *field, int lane,
                          Measurement *result) {
  const Model *model = reader->model;
  const FieldMoments moments = SIMD(state_moments)(model, field);
  result->energy[lane] = SIMD(state_action)(model, reader->helices, field);
  result->magnetization[lane] = moments.sum / model_sites(model);
  result->columns[0][lane] = moments.squares / model_sites(model);
}

static void measure_by_counting(const StateReader *reader, const uint8_t *colours, int lane,
                                Measurement *result) {
  const Model *model = reader->model;
  const Terms *terms = &model->terms;
  const bool has_signs = model->sites == SITES_SIGNS;
  const double sites = model_sites(model);
  int counts[MAX_VALUES];
  SIMD(count_colours)(model, colours, counts);
  result->magnetization[lane] =
      has_signs ? (counts[0] - counts[1]) / sites : colour_order(model, counts);
  int sums[MAX_TERMS] = {0};
  for (int k = 0; k < terms->cluster_count; k++) {
    const int equal = SIMD(count_equal_bonds)(&reader->helices[k], colours);
    sums[terms->term_of[k]] += has_signs ? 2 * equal - reader->placements[k] : equal;
  }
  result->energy[lane] = 0;
  for (int term = 0; term < terms->count; term++)
    result->energy[lane] -= terms->J[term] * sums[term];
  for (int term = 0; term < model_column_count(model); term++)
    result->columns[term][lane] = sums[term] / sites;
}

void state_measure(StateReader *reader, const void *state, int lane, Measurement *result) {
  if (model_is_field(reader->model))
    measure_field(reader, state, lane, result);
  else if (reader->counts)
    measure_by_counting(reader, state, lane, result);
  else
    SIMD(sums_measure_one)(reader->model, state_values(reader, state), lane, result);
}
