#include "survey/configuration.h"

void configuration_to_all_lanes(const Model *model, const float *values, LanesRow *sites) {
  for (int site = 0; site < model_sites(model); site++)
    for (int l = 0; l < LANES_TILE; l++)
      sites[site].lane[l] = values[site];
}

void configuration_from_lane(const Model *model, const LanesRow *sites, int lane, float *values) {
  for (int site = 0; site < model_sites(model); site++)
    values[site] = sites[site].lane[lane];
}

void colours_from_lane(const Model *model, const LanesRow *sites, int lane, uint8_t *colours) {
  for (int site = 0; site < model_sites(model); site++)
    colours[site] = (uint8_t)colour_of(model, sites[site].lane[lane]);
}

void colours_to_lane(const Model *model, const uint8_t *colours, Offset shift, int lane,
                     LanesRow *sites) {
  for (Stretch s = stretch_start(&model->lattice, &shift, 1); stretch_next(&s);)
    for (int x = 0; x < s.length; x++)
      sites[s.first + x].lane[lane] = (float)model->values.of[colours[s.starts[0] + x]];
}

/* The sites that differ from the commonest value come first, for they tell images apart soonest. */
static int *telling_order(const Model *model, const float *values) {
  const int sites = model_sites(model);
  int counts[MAX_VALUES] = {0}, commonest = 0, *order = NEW(int, sites);
  for (int site = 0; site < sites; site++) {
    const int colour = colour_of(model, values[site]);
    commonest = ++counts[colour] > counts[commonest] ? colour : commonest;
  }
  for (int site = 0, front = 0, back = sites; site < sites; site++)
    order[colour_of(model, values[site]) == commonest ? --back : front++] = site;
  return order;
}

typedef struct {
  const Lattice *lattice;
  const float *values;
  const int *order;
} Pattern;

static bool is_kept(Pattern pattern, const PointSymmetry *symmetry, Offset shift, float sign) {
  for (int k = 0; k < lattice_sites(pattern.lattice); k++) {
    const int site = pattern.order[k];
    const int image =
        symmetry_image(pattern.lattice, symmetry, shift, lattice_place(pattern.lattice, site));
    if (pattern.values[image] != sign * pattern.values[site])
      return false;
  }
  return true;
}

/* Translations by whole periods change nothing, so only those within one cell are tried. */
double configuration_images(const Model *model, const float *values) {
  if (model_is_field(model))
    return values[0] == 0 ? 1 : 2;
  int *order = telling_order(model, values);
  const Pattern pattern = {&model->lattice, values, order};
  PointSymmetry symmetries[MAX_POINT_SYMMETRIES];
  const int count = model_point_symmetries(model, symmetries);
  const int signs = 1 + (model->has_flip && model->sites != SITES_COLOURS);
  Lattice cell = model->lattice;
  for (int axis = 0; axis < cell.dimensions; axis++) {
    Offset period = {0};
    do
      period.of[axis]++;
    while (model_translates_along(model, axis) && period.of[axis] < cell.side[axis] &&
           (cell.side[axis] % period.of[axis] || !is_kept(pattern, symmetries, period, 1)));
    cell.side[axis] = period.of[axis];
  }
  int kept = 0;
  for (int shift = 0; shift < lattice_sites(&cell); shift++)
    for (int k = 0; k < count * signs; k++)
      kept +=
          is_kept(pattern, &symmetries[k % count], lattice_place(&cell, shift), k < count ? 1 : -1);
  free(order);
  const int colours = model->sites == SITES_COLOURS ? model->values.count : 1;
  return (double)colours * lattice_sites(&cell) * count * signs / kept;
}

Measured measured_unsigned(const Model *model, const Measurement *measurement, int lane) {
  Measured one = measured_in_lane(model, measurement, lane);
  one.magnetization = fabs(one.magnetization);
  return one;
}

Measured configuration_measure(const Model *model, const float *values) {
  LanesRow *sites = NEW(LanesRow, model_sites(model));
  Measurement measurement;
  configuration_to_all_lanes(model, values, sites);
  model_measure(model, sites, &measurement);
  free(sites);
  return measured_unsigned(model, &measurement, 0);
}

void measured_add(Measured *sum, double factor, const Measured *term) {
  sum->energy += factor * term->energy;
  sum->magnetization += factor * term->magnetization;
  for (int k = 0; k < MAX_MEASURED; k++)
    sum->columns[k] += factor * term->columns[k];
}
