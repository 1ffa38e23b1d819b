#include "source/annealing_sums.h"

#include "model/columns.h"

#include <math.h>
#include <string.h>

KnotSums knot_sums_measure(Population *population) {
  const Model *model = population->model;
  const int columns = model_column_count(model);
  const bool is_field = model_is_field(model);
  KnotSums all = {0};
  for (int first = 0; first < population->size; first += LANES_TILE) {
    const int count = MIN(population->size - first, LANES_TILE);
    const double *log_w = population->log_w + first;
    double *h = population->h + first, w[LANES_TILE], total = 0;
    Measurement measured;
    model_measure(model, population_tile(population, first / LANES_TILE), &measured);
    for (int l = 0; l < count; l++) {
      if (is_field)
        measured.energy[l] -= (1 - population->t) * h[l];
      else
        h[l] = measured.energy[l];
      total += w[l] = log_w[l] == 0 ? 1 : exp(log_w[l]);
    }
    if (!(total > 1e-200))
      continue;
    KnotSums tile = {.populations = 1, .log_z = log(total)};
    for (int l = 0; l < count; l++) {
      const double m = fabs(measured.magnetization[l]);
      w[l] /= total;
      tile.energy += w[l] * measured.energy[l];
      tile.m += w[l] * m;
      tile.m2 += w[l] * m * m;
      tile.m4 += w[l] * m * m * m * m;
      for (int k = 0; k < columns; k++)
        tile.columns[k] += w[l] * measured.columns[k][l];
    }
    for (int l = 0; l < count; l++)
      tile.variance += w[l] * pow(measured.energy[l] - tile.energy, 2);
    knot_sums_add(&all, &tile);
  }
  all.populations = 1;
  all.log_z = population->log_z;
  return all;
}

void knot_sums_add(KnotSums *sums, const KnotSums *more) {
  if (sums->populations == 0 || more->populations == 0) {
    *sums = more->populations > 0 ? *more : *sums;
    return;
  }
  const double log_odds = more->log_z - sums->log_z, smaller = exp(-fabs(log_odds));
  const double share = (log_odds > 0 ? 1 : smaller) / (1 + smaller);
  const double gap = more->energy - sums->energy;
  sums->populations += more->populations;
  sums->log_z = fmax(sums->log_z, more->log_z) + log1p(smaller);
  sums->energy += share * gap;
  sums->variance += share * (more->variance - sums->variance + (1 - share) * gap * gap);
  sums->m += share * (more->m - sums->m);
  sums->m2 += share * (more->m2 - sums->m2);
  sums->m4 += share * (more->m4 - sums->m4);
  for (int k = 0; k < MAX_MEASURED; k++)
    sums->columns[k] += share * (more->columns[k] - sums->columns[k]);
}

static size_t width_of(const Model *model) {
  return offsetof(KnotSums, columns) / sizeof(double) + model_column_count(model);
}

size_t curve_row_bytes(const Model *model) {
  return MAX_KNOTS * width_of(model) * sizeof(double);
}

CurveRows curve_rows_create(const Model *model, int64_t count) {
  return (CurveRows){width_of(model), allocate(count, curve_row_bytes(model))};
}

static double *place_of(const CurveRows *rows, int64_t row, int knot) {
  return rows->values + (row * MAX_KNOTS + knot) * rows->width;
}

KnotSums curve_rows_get(const CurveRows *rows, int64_t row, int knot) {
  KnotSums sums = {0};
  memcpy(&sums, place_of(rows, row, knot), rows->width * sizeof(double));
  return sums;
}

void curve_rows_add(const CurveRows *rows, int64_t row, int knot, const KnotSums *more) {
  KnotSums sums = curve_rows_get(rows, row, knot);
  knot_sums_add(&sums, more);
  memcpy(place_of(rows, row, knot), &sums, rows->width * sizeof(double));
}

StateArrays curve_state_arrays(AnnealingSchedule *schedule, const CurveRows *blocks) {
  return (StateArrays){
      2,
      {{"annealing/schedule", {.type = STORE_DOUBLE}, sizeof *schedule / sizeof(double), schedule},
       {"annealing/curve",
        {STORE_DOUBLE, blocks->width, .height = MAX_KNOTS},
        CURVE_BLOCKS,
        blocks->values}}};
}
