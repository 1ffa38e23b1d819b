#include "source/annealing_run.h"

#include <math.h>
#include <string.h>

/* Adds that of the work done to `*variance`. */
static bool advance_watched(Population *population, double t, int64_t sweeps, double *variance) {
  const int size = population->size;
  double *work = NEW(double, size), mean = 0;
  memcpy(work, population->log_w, size * sizeof *work);
  const bool is_whole = population_advance(population, t, sweeps);
  for (int i = 0; i < size; i++) {
    work[i] -= population->log_w[i];
    mean += work[i] / size;
  }
  for (int i = 0; i < size; i++)
    *variance += pow(work[i] - mean, 2) / size;
  free(work);
  return is_whole;
}

/* But for the resampling at its end. */
static bool run_stretch(Population *population, Knot knot, double *variance) {
  const double parts = fmax(knot.stops, 1), span = knot.t - population->t;
  double left = knot.sweeps;
  for (int64_t part = (int64_t)parts; part-- > 0;) {
    const double later = floor(knot.sweeps * (double)part / parts);
    const double t = knot.t - span * later / knot.sweeps;
    const int64_t sweeps = (int64_t)(left - later);
    if (!(variance ? advance_watched(population, t, sweeps, variance)
                   : population_advance(population, t, sweeps)))
      return false;
    if (part > 0)
      population_resample(population);
    left = later;
  }
  return true;
}

bool annealing_run(Population *population, const AnnealingSchedule *schedule,
                   KnotSums sums[MAX_KNOTS], double *variances) {
  if (variances)
    memset(variances, 0, MAX_KNOTS * sizeof *variances);
  sums[0] = knot_sums_measure(population);
  for (int k = 1; k < schedule->knot_count; k++) {
    if (!run_stretch(population, schedule->knots[k], variances ? &variances[k] : NULL))
      return false;
    sums[k] = knot_sums_measure(population);
    if (schedule->knots[k].stops > 0)
      population_resample(population);
  }
  return schedule->final_sweeps == 0 ||
         population_advance(population, population->t, (int64_t)schedule->final_sweeps);
}
