#include "measure/correlator.h"

#include "model/sums.h"

#include <float.h>

static int first_longest_axis(const Lattice *lattice) {
  int longest = 0;
  for (int axis = 1; lattice_wraps(lattice, axis); axis++)
    longest = lattice->side[axis] > lattice->side[longest] ? axis : longest;
  return longest;
}

int correlator_side(const Lattice *lattice) {
  return lattice->side[first_longest_axis(lattice)];
}

CorrelatorAxes correlator_axes(const Model *model) {
  PointSymmetry symmetries[MAX_POINT_SYMMETRIES];
  const int count = model_point_symmetries(model, symmetries),
            first = first_longest_axis(&model->lattice);
  CorrelatorAxes axes = {.side = model->lattice.side[first]};
  for (int axis = MAX_DIMENSIONS - 1; axis >= 0; axis--) {
    bool is_equivalent = false;
    for (int k = 0; k < count; k++)
      is_equivalent |=
          symmetries[k].to[first] == axis && order_has_symmetry(&model->order, &symmetries[k]);
    if (is_equivalent)
      axes.of[axes.count++] = axis;
  }
  return axes;
}

/* Sums of small whole numbers are exact, and beyond them rounding grows with the terms. Those of
 * colours were not exact in format version 1. */
double correlator_rounding(const Model *model, int64_t format_version) {
  const double L = correlator_side(&model->lattice), sites = model_sites(model);
  bool is_whole = order_is_uniform(&model->order);
  for (int c = 0; model->sites != SITES_COLOURS && c < model->values.count; c++)
    is_whole &= fabs(model->values.of[c]) == 1 || model->values.of[c] == 0;
  if (model->sites == SITES_COLOURS && format_version < 2)
    return FLT_EPSILON * (1 + L * model->values.count / 8);
  if (is_whole && model->lattice.dimensions * sites * sites / L <= 0x1p24)
    return FLT_EPSILON;
  return FLT_EPSILON * fmax(L / 32, 6);
}

static int phase_count(const Model *model) {
  return order_is_uniform(&model->order) ? 0 : 2 * model->order.count;
}

static int channel_count(const Model *model) {
  return model->sites == SITES_COLOURS ? model->values.count : MAX(phase_count(model), 1);
}

static size_t sum_rows(const Model *model) {
  return (size_t)model->lattice.dimensions * correlator_side(&model->lattice) *
         channel_count(model);
}

double correlator_bytes(const Model *model) {
  return (double)(sum_rows(model) * sizeof(LanesRow)) +
         (double)phase_count(model) * model_sites(model) * sizeof(float);
}

Correlator *correlator_create(const Model *model) {
  const ptrdiff_t sites = model_sites(model);
  float *phases = phase_count(model) ? NEW(float, (phase_count(model) * sites)) : NULL;
  for (int channel = 0; phases && channel < phase_count(model); channel++) {
    for (int site = 0; site < sites; site++) {
      const double angle =
          order_angle(&model->order, channel / 2, lattice_place(&model->lattice, site));
      phases[channel * sites + site] = (float)(channel % 2 ? sin(angle) : cos(angle));
    }
  }
  Correlator *correlator = NEW(Correlator, 1);
  *correlator = (Correlator){model, correlator_axes(model), channel_count(model), phases,
                             NEW(LanesRow, sum_rows(model))};
  return correlator;
}

void correlator_find_order(const Correlator *correlator, double order[LANES_TILE]) {
  const Model *model = correlator->model;
  for (int l = 0; l < LANES_TILE; l++) {
    double total = 0, squares = 0;
    int counts[MAX_VALUES] = {0};
    for (int channel = 0; channel < correlator->channels; channel++) {
      total = 0;
      for (int plane = 0; plane < correlator->axes.side; plane++)
        total += correlator->sums[plane * correlator->channels + channel].lane[l];
      squares += total * total;
      counts[channel] = (int)fmin(fabs(total), MAX_SITES);
    }
    order[l] = model->sites == SITES_COLOURS
                   ? colour_order(model, counts)
                   : (correlator->phases ? sqrt(squares) : total) / model_sites(model);
  }
}

void correlator_destroy(Correlator *correlator) {
  if (!correlator)
    return;
  free(correlator->phases);
  free(correlator->sums);
  free(correlator);
}
