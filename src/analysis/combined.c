#include "analysis/combined.h"
#include <string.h>

enum { CURVE_POINTS = 81 };
static const double SMALLEST_P_VALUE = 1e-3;

/* All nets turn the same random numbers into much the same samples. */
static bool share_numbers(const Results *a, const Results *b) {
  return a->job.seed == b->job.seed && a->job.chain == b->job.chain &&
         lanes_same_model(&a->job.model, &b->job.model);
}

bool is_repeated_by(const Results *run, const Results *other) {
  const double error = results_best(run, OBSERVABLE_ENERGY).error,
               rival = results_best(other, OBSERVABLE_ENERGY).error;
  return other->shows_estimates && share_numbers(run, other) &&
         (rival < error || (rival == error && other < run));
}

static void mark_repeats(Results *runs, int count) {
  for (Results *run = runs; run < runs + count; run++)
    for (const Results *other = runs; other < runs + count; other++)
      run->repeats |= is_repeated_by(run, other);
}

/* Two masks may share a name. */
static Estimate information_of(const Results *run, const Partition *wanted) {
  const int k = results_find_partition(run, wanted->name);
  const bool same = k >= 0 && memcmp(run->job.measure.partitions.of[k].lines, wanted->lines,
                                     sizeof wanted->lines) == 0;
  return same ? run->information[k].best : (Estimate){NAN, NAN};
}

/* Leaves out what is NaN. */
static Average average_of(Estimate *estimates, int count, Replicas *replicas, int *tests) {
  int kept = 0;
  for (int i = 0; i < count; i++)
    if (isfinite(estimates[i].value) && estimates[i].error > 0)
      estimates[kept++] = estimates[i];
  if (kept < 2)
    return (Average){kept ? estimates[0] : (Estimate){NAN, NAN}, NAN, NAN};
  const Average average = fit_constant(estimates, kept);
  replicas->p_value = fmin(replicas->p_value, average.p_value);
  ++*tests;
  return average;
}

static void average_replicas(Replicas *replicas) {
  const Partitions *partitions = &replicas->runs[0]->job.measure.partitions;
  Estimate *estimates = NEW(Estimate, replicas->count);
  int tests = 0;
  replicas->p_value = 1;
  for (int k = 0; k < QUANTITY_KINDS + partitions->count; k++) {
    const int partition = k - QUANTITY_KINDS;
    for (int i = 0; i < replicas->count; i++)
      estimates[i] = partition < 0 ? results_quantity(replicas->runs[i], k).best
                                   : information_of(replicas->runs[i], &partitions->of[partition]);
    *(partition < 0 ? &replicas->quantities[k] : &replicas->information[partition]) =
        average_of(estimates, replicas->count, replicas, &tests);
  }
  replicas->p_value = fmin(replicas->p_value * MAX(tests, 1), 1);
  replicas->agree = replicas->p_value >= SMALLEST_P_VALUE;
  free(estimates);
}

static bool is_replica(const Results *run, const Results *of) {
  return run->shows_estimates && lanes_same_model(&run->job.model, &of->job.model);
}

static void add_replicas(const Results *runs, int count, const Results *first, Combined *combined) {
  for (const Results *run = runs; run < first; run++)
    if (is_replica(run, first))
      return;
  Replicas replicas = {.runs = NEW(const Results *, count)};
  for (int repeating = 0; repeating < 2; repeating++) {
    for (const Results *run = first; run < runs + count; run++) {
      if (is_replica(run, first) && run->repeats == repeating) {
        replicas.runs[replicas.count + replicas.repeats] = run;
        ++*(repeating ? &replicas.repeats : &replicas.count);
      }
    }
  }
  if (replicas.count + replicas.repeats < 2) {
    free((void *)replicas.runs);
    return;
  }
  average_replicas(&replicas);
  combined->replicas[combined->replica_count++] = replicas;
}

static void add_to_sweep(const Results *run, Combined *combined) {
  const LanesModel *model = &run->job.model;
  Sweep *sweep = combined->sweeps, *end = sweep + combined->sweep_count;
  while (sweep < end &&
         !(same_family(model, &sweep->first->job.model) && model->L == sweep->first->job.model.L))
    sweep++;
  if (sweep == end)
    combined->sweeps[combined->sweep_count++].first = run;
  Curve *curve = &sweep->curve;
  curve->sources = resize(curve->sources, curve->count + 1, sizeof *curve->sources);
  curve->sources[curve->count++] =
      (CurveSource){run->spectrum, results_tau_int(run), !run->job.chain};
}

static int by_size(const void *first, const void *second) {
  const Results *a = ((const Sweep *)first)->first, *b = ((const Sweep *)second)->first;
  return a->job.model.L != b->job.model.L ? a->job.model.L - b->job.model.L : (int)(a - b);
}

static bool is_worth_tracing(const Sweep *sweep, const Combined *combined) {
  const LanesModel *model = &sweep->first->job.model;
  bool worth = false;
  for (int k = 0; k < sweep->curve.count; k++)
    worth |= spectrum_levels(sweep->curve.sources[k].spectrum)->model.beta != model->beta;
  for (const Sweep *other = combined->sweeps; other < combined->sweeps + combined->sweep_count;
       other++)
    worth |= other != sweep && same_family(model, &other->first->job.model);
  return worth;
}

static void trace(Sweep *sweep, const AnalysisOptions *options) {
  const CurveRange range = options->beta_count
                               ? (CurveRange){options->first_beta, options->last_beta, 0}
                               : curve_range(&sweep->curve);
  sweep->point_count = options->beta_count ? options->beta_count : CURVE_POINTS;
  sweep->points = NEW(CurvePoint, sweep->point_count);
#pragma omp parallel for schedule(dynamic)
  for (int i = 0; i < sweep->point_count; i++) {
    CurvePoint *point = &sweep->points[i];
    const double along = i / fmax(sweep->point_count - 1, 1);
    point->beta = (1 - along) * range.low + along * range.high;
    const ReweightedBlocks all = curve_at(&sweep->curve, point->beta);
    for (int k = 0; k < REWEIGHTED_COUNT; k++)
      point->of[k] = curve_estimate(&all, k);
  }
}

Combined combined_of(Results *runs, int count, const AnalysisOptions *options) {
  Combined combined = {NEW(Replicas, count / 2), .sweeps = NEW(Sweep, count)};
  mark_repeats(runs, count);
  for (const Results *run = runs; run < runs + count; run++) {
    if (run->shows_estimates)
      add_replicas(runs, count, run, &combined);
    if (run->shows_estimates && !run->repeats && !lanes_is_field(&run->job.model))
      add_to_sweep(run, &combined);
  }
  qsort(combined.sweeps, combined.sweep_count, sizeof(Sweep), by_size);
  for (Sweep *sweep = combined.sweeps; sweep < combined.sweeps + combined.sweep_count; sweep++)
    if (is_worth_tracing(sweep, &combined))
      trace(sweep, options);
  return combined;
}

void combined_release(Combined *combined) {
  for (int k = 0; k < combined->replica_count; k++)
    free((void *)combined->replicas[k].runs);
  for (int k = 0; k < combined->sweep_count; k++) {
    free(combined->sweeps[k].curve.sources);
    free(combined->sweeps[k].points);
  }
  free(combined->replicas);
  free(combined->sweeps);
}
