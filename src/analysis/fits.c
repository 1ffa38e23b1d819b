#include "analysis/fits.h"
#include "base/base.h"

int area_law_partition(const AreaLaw *law, const Results *run) {
  const Model *model = &law->first->job.model;
  return model_same_family(&run->job.model, model) && run->job.model.beta == model->beta
             ? results_find_partition(run, law->partition)
             : -1;
}

static bool is_repeat(const AreaLaw *law, const Results *runs, int count, const Results *run) {
  for (const Results *other = runs; run->repeats && other < runs + count; other++)
    if (is_repeated_by(run, other) && area_law_partition(law, other) >= 0)
      return true;
  return false;
}

/* Only the first run of each series gives its fit. */
static void add_area_law(const Results *runs, int count, const Results *first, const char *name,
                         Fits *fits) {
  AreaLaw law = {first, name, .smallest = INT_MAX};
  for (const Results *run = runs; run < first; run++)
    if (area_law_partition(&law, run) >= 0)
      return;

  double *bonds = NEW(double, count);
  Estimate *values = NEW(Estimate, count);
  for (const Results *run = first; run < runs + count; run++) {
    const int k = area_law_partition(&law, run), L = lattice_side(&run->job.model.lattice);
    if (k < 0 || is_repeat(&law, runs, count, run))
      continue;
    bonds[law.points] =
        partition_bonds_cut(&run->job.measure.partitions.of[k], &run->job.model.lattice);
    values[law.points++] = run->information[k].best;
    law.smallest = MIN(law.smallest, L);
    law.largest = MAX(law.largest, L);
  }
  law.line = fit_line(bonds, values, law.points);
  if (law.smallest < law.largest && isfinite(law.line.slope.error)) {
    fits->area_laws = resize(fits->area_laws, fits->area_law_count + 1, sizeof law);
    int place = fits->area_law_count++;
    for (; place > 0 && fits->area_laws[place - 1].first->job.model.beta > first->job.model.beta;
         place--)
      fits->area_laws[place] = fits->area_laws[place - 1];
    fits->area_laws[place] = law;
  }
  free(values);
  free(bonds);
}

/* Crossings near beta_c at least as fast as 1 / L^2, which bounds what is left by the last move. */
static void extrapolate(Scaling *before, Scaling *last) {
  const double ratio = (double)lattice_side(&last->model->lattice) * last->smaller /
                       ((double)lattice_side(&before->model->lattice) * before->smaller);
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
    while (before >= 0 && !model_same_family(scaling->model, fits->scalings[before].model))
      before--;
    if (before >= 0) {
      scaling->smaller = lattice_side(&fits->scalings[before].model->lattice);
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
