#include "analysis/fits.h"
#include "base/base.h"

#include <string.h>

static bool same_but_for_size(const LanesModel *a, const LanesModel *b) {
  LanesModel resized = *b;
  resized.L = a->L;
  return lanes_same_model(a, &resized);
}

/* -1 if the run has no such estimate, or is of another model. */
static int partition_in(const Results *run, const Results *like, const char *name) {
  const Partitions *partitions = &run->job.measure.partitions;
  for (int k = 0; run->shows_estimates && k < partitions->count; k++)
    if (strcmp(partitions->of[k].name, name) == 0 &&
        same_but_for_size(&run->job.model, &like->job.model))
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

Fits fits_of(const Results *runs, int count) {
  Fits fits = {0};
  for (const Results *run = runs; run < runs + count; run++)
    for (int k = 0; run->shows_estimates && k < run->job.measure.partitions.count; k++)
      add_area_law(runs, count, run, run->job.measure.partitions.of[k].name, &fits);
  return fits;
}

void fits_release(Fits *fits) {
  free(fits->area_laws);
}
