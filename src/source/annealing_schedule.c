/* A stretch of n sweeps adds length^2 / n to the variance of the work, where its length is
 * thermodynamic and includes the friction of slow updates (Sivak and Crooks, Phys. Rev. Lett. 108,
 * 190602). The total is least if each stretch gets sweeps in proportion to its length. */
#include "source/annealing_schedule.h"

#include "base/base.h"

#include <math.h>

/* Of the sweeps, so many are spread as on a geometric grid, and so many come at the end. */
static const double GEOMETRIC_SHARE = 0.25, FINAL_SHARE = 1.0 / 16;
/* Of the work between two resamplings. */
static const double STOP_VARIANCE = 0.5;
/* Copies need so many sweeps before their work differs. */
enum { FEWEST_SWEEPS_A_STOP = 2 };

/* A point on the path, by three measures that are monotonic along it. Between points all are
 * linear. */
typedef struct {
  double grid;   /* ln(1 + t / scale) */
  double length; /* thermodynamic */
  double time;   /* the share of the sweeps that comes before it */
} Milestone;

static Milestone milestone_at(const Milestone *path, int count, double time) {
  int k = 1;
  while (k < count - 1 && path[k].time < time)
    k++;
  const Milestone a = path[k - 1], b = path[k];
  const double part = (time - a.time) / (b.time - a.time);
  return (Milestone){a.grid + part * (b.grid - a.grid), a.length + part * (b.length - a.length),
                     time};
}

/* `variances` are those expected of each stretch. */
static void place_stops(AnnealingSchedule *schedule, const double *variances) {
  double waiting = 0;
  for (int k = 1; k < schedule->knot_count; k++) {
    Knot *knot = &schedule->knots[k];
    waiting += variances[k];
    if (waiting < STOP_VARIANCE - variances[k] / 2 && k < schedule->knot_count - 1)
      continue;
    const double most = floor(knot->sweeps / FEWEST_SWEEPS_A_STOP);
    knot->stops = fmax(fmin(round(variances[k] / STOP_VARIANCE), most), 1);
    waiting = 0;
  }
}

static AnnealingSchedule schedule_along(Milestone *path, int count, double end, double scale,
                                        int64_t sweeps, bool resamples) {
  AnnealingSchedule schedule = {(double)sweeps, (double)sweeps, scale, .knot_count = 1};
  if (!(end > 0))
    return schedule;
  schedule.final_sweeps = resamples ? floor(FINAL_SHARE * (double)sweeps) : 0;
  const Milestone last = path[count - 1];
  const double geometric = last.length > 0 ? GEOMETRIC_SHARE : 1;
  for (int k = 1; k < count; k++)
    path[k].time = geometric * path[k].grid / last.grid +
                   (last.length > 0 ? (1 - geometric) * path[k].length / last.length : 0);

  const double moving = schedule.sweeps - schedule.final_sweeps;
  const int stretches = (int)fmin(moving, MAX_KNOTS - 1);
  double variances[MAX_KNOTS] = {0}, done = 0, length = 0;
  for (int k = 1; k <= stretches; k++) {
    const double due = floor(moving * k / stretches);
    const Milestone here = milestone_at(path, count, due / moving);
    schedule.knots[k] = (Knot){k < stretches ? scale * expm1(here.grid) : end, due - done, 0};
    variances[k] = pow(here.length - length, 2) / (due - done);
    done = due;
    length = here.length;
  }
  schedule.knot_count += stretches;
  if (resamples)
    place_stops(&schedule, variances);
  return schedule;
}

AnnealingSchedule annealing_schedule_guess(double end, double scale, int64_t sweeps,
                                           bool resamples) {
  /* Such a length makes every stretch end in a resampling. */
  Milestone path[2] = {{0, 0, 0}, {log1p(end / scale), sqrt(MAX_KNOTS * (double)sweeps), 0}};
  return schedule_along(path, COUNT_OF(path), end, scale, sweeps, resamples);
}

AnnealingSchedule annealing_schedule_refine(const AnnealingSchedule *tried, const double *variances,
                                            int64_t sweeps, bool resamples) {
  const int count = (int)tried->knot_count;
  Milestone path[MAX_KNOTS] = {0};
  for (int k = 1; k < count; k++) {
    path[k].grid = log1p(tried->knots[k].t / tried->scale);
    path[k].length = path[k - 1].length + sqrt(variances[k] * tried->knots[k].sweeps);
  }
  return schedule_along(path, count, tried->knots[count - 1].t, tried->scale, sweeps, resamples);
}
