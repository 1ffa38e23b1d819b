#include "estimate/annealing_curve.h"

#include "estimate/unseen.h"
#include "model/columns.h"
#include "source/annealing_sums.h"
#include "stats/rare_events.h"

enum { LOG_Z, FIRST_OBSERVABLE, FIRST_COLUMN = FIRST_OBSERVABLE + OBSERVABLE_COUNT };
enum { QUANTITIES = FIRST_COLUMN + MAX_MEASURED };

/* Of all blocks but one, which may be none of them. */
static KnotSums sums_without(const CurveRows *blocks, int knot, int left_out) {
  KnotSums sums = {0};
  for (int block = 0; block < CURVE_BLOCKS; block++) {
    const KnotSums more = curve_rows_get(blocks, block, knot);
    if (block != left_out)
      knot_sums_add(&sums, &more);
  }
  return sums;
}

static Moments moments_in(const MomentBasis *basis, const KnotSums *sums) {
  const double e = sums->energy - basis->origin;
  return (Moments){{e, sums->variance + e * e, sums->m, sums->m2, sums->m4}};
}

static void evaluate(const MomentBasis *basis, const KnotSums *sums, double values[QUANTITIES]) {
  const Moments means = moments_in(basis, sums);
  values[LOG_Z] = sums->log_z - log(sums->populations);
  for (Observable which = 0; which < OBSERVABLE_COUNT; which++)
    values[FIRST_OBSERVABLE + which] = observable_value(which, basis, &means, NULL);
  for (int k = 0; k < MAX_MEASURED; k++)
    values[FIRST_COLUMN + k] = sums->columns[k];
}

static void jackknife(const MomentBasis *basis, const CurveRows *blocks, int knot,
                      const KnotSums *all, Estimate estimates[QUANTITIES]) {
  const int count = (int)fmin(all->populations, CURVE_BLOCKS);
  double values[QUANTITIES], partial[QUANTITIES];
  Scatter scatters[QUANTITIES] = {0};
  evaluate(basis, all, values);
  for (int block = 0; count > 1 && block < count; block++) {
    const KnotSums rest = sums_without(blocks, knot, block);
    evaluate(basis, &rest, partial);
    for (int q = 0; q < QUANTITIES; q++)
      scatter_add(&scatters[q], (partial[q] - values[q]) * sqrt(1 - 1.0 / count));
  }
  for (int q = 0; q < QUANTITIES; q++)
    estimates[q] = (Estimate){values[q], count > 1 ? scatter_error(&scatters[q]) : NAN};
}

static AnnealingPoint point_at(const SampleSet *set, const CurveRows *blocks, int knot, double t) {
  const KnotSums all = sums_without(blocks, knot, -1);
  MomentBasis basis = {set->record.job.model, all.energy};
  if (!model_is_field(&basis.model))
    basis.model.beta = t;
  Estimate estimates[QUANTITIES];
  jackknife(&basis, blocks, knot, &all, estimates);

  const Moments means = moments_in(&basis, &all);
  const Unseen unseen = unseen_of(&basis, &means,
                                  (Draws){.beta = basis.model.beta,
                                          .count = (double)set->totals.count,
                                          .lifetime = ANNEALING_LIFETIME,
                                          .survey = &set->record.survey});
  AnnealingPoint point = {t, .log_z = with_doubt(estimates[LOG_Z], unseen_doubt_of_log_z(&unseen))};
  for (Observable which = 0; which < OBSERVABLE_COUNT; which++)
    point.observables[which] =
        with_doubt(estimates[FIRST_OBSERVABLE + which], unseen_doubt(&unseen, which));
  for (int k = 0; k < model_column_count(&basis.model); k++)
    point.columns[k] = with_doubt(estimates[FIRST_COLUMN + k], unseen_doubt_of_column(&unseen, k));
  return point;
}

bool annealing_curve_read(const SampleSet *set, AnnealingCurve *curve, LanesError *error) {
  AnnealingSchedule schedule = {0};
  const CurveRows blocks = curve_rows_create(&set->record.job.model, CURVE_BLOCKS);
  const StateArrays arrays = curve_state_arrays(&schedule, &blocks);
  const bool ok = samples_read_state(set, &arrays, error);
  *curve = (AnnealingCurve){0};
  if (ok) {
    curve->points = NEW(AnnealingPoint, MAX_KNOTS);
    for (int k = 0; k < fmin(schedule.knot_count, MAX_KNOTS); k++)
      curve->points[curve->count++] = point_at(set, &blocks, k, schedule.knots[k].t);
  }
  free(blocks.values);
  return ok;
}
