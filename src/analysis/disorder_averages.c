/* Every instance counts the same, whatever its error: hard ones differ from easy ones. The scatter
 * between them includes the noise of each, so it alone gives the error. */
#include "analysis/disorder_averages.h"

#include <string.h>

enum { FEWEST_INSTANCES = 10 };

typedef struct {
  const Results *run;
  int ensemble;
} Listed;

static int compare_numbers(double a, double b) {
  return (a > b) - (a < b);
}

static int by_place(const void *first, const void *second) {
  const Listed *a = first, *b = second;
  const Model *one = &a->run->job.model, *other = &b->run->job.model;
  int order = a->ensemble - b->ensemble;
  order = order ? order : model_sites(one) - model_sites(other);
  order = order ? order : compare_numbers(one->beta, other->beta);
  order = order ? order
                : compare_numbers((double)one->disorder.instance, (double)other->disorder.instance);
  order = order ? order : (a->run->verdict.count > 0) - (b->run->verdict.count > 0);
  order = order ? order
                : compare_numbers(a->run->wide[OBSERVABLE_ENERGY].error,
                                  b->run->wide[OBSERVABLE_ENERGY].error);
  return order ? order : (int)(a->run - b->run);
}

/* Of several runs of one instance, the best comes first. */
static int list_runs(const Results *runs, int count, Listed *listed) {
  const Model **ensembles = NEW(const Model *, count);
  int kept = 0;
  for (const Results *run = runs; run < runs + count; run++) {
    if (!disorder_is_drawn(&run->job.model.disorder))
      continue;
    int k = 0;
    while (ensembles[k] && !model_same_ensemble(ensembles[k], &run->job.model))
      k++;
    ensembles[k] = &run->job.model;
    listed[kept++] = (Listed){run, k};
  }
  free((void *)ensembles);
  qsort(listed, kept, sizeof *listed, by_place);
  return kept;
}

/* The error is at least what the instances' own errors give, for a few may agree by chance. */
static Estimate mean_of(const Estimate *estimates, int count) {
  double mean = 0, scatter = 0, own = 0;
  for (int i = 0; i < count; i++)
    mean += estimates[i].value / count;
  for (int i = 0; i < count; i++) {
    scatter += pow(estimates[i].value - mean, 2) / (count - 1);
    own += pow(estimates[i].error, 2) / count;
  }
  return (Estimate){mean, isnan(mean) ? NAN : sqrt(fmax(scatter, own) / count)};
}

void average_overlap_values(const DisorderAverage *average, int64_t left_out, int64_t blocks,
                            double values[OVERLAP_VALUES]) {
  double moments[OVERLAP_MOMENTS] = {0}, count = 0;
  for (int i = 0; i < average->count; i++) {
    const Results *run = average->runs[i];
    if (run->job.model.disorder.instance % blocks == left_out)
      continue;
    count++;
    for (int k = 0; k < OVERLAP_MOMENTS; k++)
      moments[k] += (run->overlaps.of[k].value - moments[k]) / count;
  }
  overlap_values(average_model(average), moments, values);
}

/* By the jackknife. */
static void average_overlap_functions(DisorderAverage *average, Estimate *scratch) {
  const int count = average->count;
  double rest[OVERLAP_MOMENTS], whole[OVERLAP_VALUES], values[OVERLAP_VALUES];
  average_overlap_values(average, -1, 1, whole);
  for (int which = OVERLAP_MOMENTS; which < OVERLAP_VALUES; which++) {
    for (int i = 0; i < count; i++) {
      for (int k = 0; k < OVERLAP_MOMENTS; k++)
        rest[k] = (count * whole[k] - average->runs[i]->overlaps.of[k].value) / (count - 1);
      overlap_values(average_model(average), rest, values);
      scratch[i] = (Estimate){(count - 1) * values[which], 0};
    }
    const double error = mean_of(scratch, count).error;
    average->overlaps.of[which] =
        isfinite(error) ? (Estimate){whole[which], error} : (Estimate){NAN, NAN};
  }
}

static void average_overlaps(DisorderAverage *average, Estimate *scratch) {
  Overlaps *overlaps = &average->overlaps;
  *overlaps = average->runs[0]->overlaps;
  for (int i = 0; i < average->count; i++)
    overlaps->bins = MIN(overlaps->bins, average->runs[i]->overlaps.bins);
  for (int k = 0; k < OVERLAP_MOMENTS; k++) {
    for (int i = 0; i < average->count; i++)
      scratch[i] = average->runs[i]->overlaps.of[k];
    overlaps->of[k] = mean_of(scratch, average->count);
  }
  for (int bin = 0; bin < overlaps->bins; bin++) {
    for (int i = 0; i < average->count; i++)
      scratch[i] = average->runs[i]->overlaps.density[bin];
    overlaps->density[bin] = mean_of(scratch, average->count);
  }
  average_overlap_functions(average, scratch);
}

static void estimate(DisorderAverage *average) {
  Estimate *scratch = NEW(Estimate, average->count);
  average_overlaps(average, scratch);
  for (int k = 0; k < QUANTITY_OVERLAPS; k++) {
    for (int i = 0; i < average->count; i++)
      scratch[i] = results_for_averaging(average->runs[i], k);
    average->of[k] = mean_of(scratch, average->count);
  }
  for (int k = QUANTITY_OVERLAPS; k < QUANTITY_LENGTH; k++)
    average->of[k] = average->overlaps.of[SHOWN_OVERLAPS[k - QUANTITY_OVERLAPS]];
  for (int i = 0; i < average->count; i++)
    scratch[i] = (Estimate){average->runs[i]->lowest.energy, 0};
  average->lowest_energy = mean_of(scratch, average->count);
  free(scratch);
}

static void conclude(DisorderAverage *average, bool has_gaps, bool force) {
  for (int i = 0; i < average->count; i++)
    average->unreliable += average->runs[i]->verdict.count > 0;
  if (average->unreliable > 0 && !force)
    average->withheld = "some instances are unreliable, and leaving them out would bias it; run "
                        "them harder in another folder, and give analyze both";
  else if (has_gaps && !force)
    average->withheld = "some runs are missing, and they may be the hard instances";
  else if (average->count < FEWEST_INSTANCES && !force)
    average->withheld = "its error needs at least 10 instances";
  else
    estimate(average);
}

bool averages_share_curve(const DisorderAverage *a, const DisorderAverage *b) {
  const Model *one = average_model(a), *other = average_model(b);
  return model_same_ensemble(one, other) && lattice_same(&one->lattice, &other->lattice);
}

DisorderAverages disorder_averages_of(const Results *runs, int count, bool has_gaps, bool force) {
  Listed *listed = NEW(Listed, count);
  const Listed *end = listed + list_runs(runs, count, listed);
  DisorderAverages all = {.runs = NEW(const Results *, count)};
  const Results **next = all.runs;
  for (const Listed *first = listed, *one = listed; first < end; first = one) {
    const Model *model = &first->run->job.model;
    DisorderAverage average = {.runs = next};
    for (;
         one < end && one->ensemble == first->ensemble && one->run->job.model.beta == model->beta &&
         model_sites(&one->run->job.model) == model_sites(model);
         one++)
      if (one == first ||
          one->run->job.model.disorder.instance != next[-1]->job.model.disorder.instance)
        *next++ = one->run;
    average.count = (int)(next - average.runs);
    if (average.count < 2)
      continue;
    conclude(&average, has_gaps, force);
    all.of = resize(all.of, all.count + 1, sizeof *all.of);
    all.of[all.count++] = average;
  }
  free(listed);
  disorder_find_crossings(&all);
  return all;
}

void disorder_averages_release(DisorderAverages *all) {
  free(all->of);
  free(all->crossings);
  free((void *)all->runs);
}
