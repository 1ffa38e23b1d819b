#include "analysis/fits.h"
#include "base/base.h"

#include <string.h>

/* -1 if the run has no such estimate, or is of another model. */
static int partition_in(const Results *run, const Results *like, const char *name) {
  const Partitions *partitions = &run->job.measure.partitions;
  for (int k = 0; run->shows_estimates && k < partitions->count; k++)
    if (strcmp(partitions->of[k].name, name) == 0 &&
        same_family(&run->job.model, &like->job.model) &&
        run->job.model.beta == like->job.model.beta)
      return k;
  return -1;
}

/* Only the first run of each series gives its fit. */
static void add_area_law(const Results *runs, int count, const Results *first, const char *name,
                         Fits *fits) {
  for (const Results *run = runs; run < first; run++)
    if (partition_in(run, first, name) >= 0)
      return;
  AreaLaw law = {first, name, .smallest = INT_MAX};
  double *bonds = NEW(double, count);
  Estimate *values = NEW(Estimate, count);
  for (const Results *run = first; run < runs + count; run++) {
    const int k = partition_in(run, first, name), L = run->job.model.L;
    if (k < 0 || run->repeats)
      continue;
    bonds[law.points] = partition_bonds_cut(&run->job.measure.partitions.of[k], L);
    values[law.points++] = run->information[k].best;
    law.smallest = MIN(law.smallest, L);
    law.largest = MAX(law.largest, L);
  }
  law.line = fit_line(bonds, values, law.points);
  if (law.smallest < law.largest && isfinite(law.line.slope.error)) {
    fits->area_laws = resize(fits->area_laws, fits->area_law_count + 1, sizeof law);
    fits->area_laws[fits->area_law_count++] = law;
  }
  free(values);
  free(bonds);
}

/* Crossings near beta_c at least as fast as 1 / L^2, which bounds what is left by the last move. */
static void extrapolate(Scaling *before, Scaling *last) {
  const double ratio =
      (double)last->model->L * last->smaller / ((double)before->model->L * before->smaller);
  const Estimate beta = last->crossing.beta;
  if (before->smaller == 0 || !isfinite(beta.value + before->crossing.beta.value))
    return;
  last->drift = fabs(beta.value - before->crossing.beta.value) / (ratio - 1);
  last->critical_beta = (Estimate){beta.value, hypot(beta.error, last->drift)};
  before->critical_beta = (Estimate){NAN, NAN};
}

static void add_scalings(const Combined *combined, Fits *fits) {
  fits->scalings = NEW(Scaling, combined->sweep_count);
  fits->scaling_count = combined->sweep_count;
  for (int k = 0; k < combined->sweep_count; k++) {
    const Sweep *sweep = &combined->sweeps[k];
    const Estimate none = {NAN, NAN};
    Scaling *scaling = &fits->scalings[k];
    *scaling = (Scaling){&sweep->first->job.model, 0, {none, none}, {none, none}, none, NAN};
    if (sweep->point_count > 0)
      scaling->peak = curve_peak(&sweep->curve);
    int before = k - 1;
    while (before >= 0 && !same_family(scaling->model, fits->scalings[before].model))
      before--;
    if (before >= 0) {
      scaling->smaller = fits->scalings[before].model->L;
      scaling->crossing = curve_crossing(&combined->sweeps[before].curve, &sweep->curve);
      extrapolate(&fits->scalings[before], scaling);
    }
  }
}

Fits fits_of(const Results *runs, int count, const Combined *combined) {
  Fits fits = {0};
  add_scalings(combined, &fits);
  for (const Results *run = runs; run < runs + count; run++)
    for (int k = 0; run->shows_estimates && k < run->job.measure.partitions.count; k++)
      add_area_law(runs, count, run, run->job.measure.partitions.of[k].name, &fits);
  return fits;
}

void fits_release(Fits *fits) {
  free(fits->area_laws);
  free(fits->scalings);
}
