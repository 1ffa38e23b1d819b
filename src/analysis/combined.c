#include "analysis/combined.h"

#include "measure/correlator.h"

#include <string.h>

enum { CURVE_POINTS = 81 };
static const double SMALLEST_P_VALUE = 1e-3;

static bool have_one_source(const Job *a, const Job *b) {
  return a->source == b->source && a->update == b->update;
}

/* All nets turn the same random numbers into much the same samples. */
static bool share_numbers(const Results *a, const Results *b) {
  return a->job.seed == b->job.seed && have_one_source(&a->job, &b->job) &&
         model_same(&a->job.model, &b->job.model);
}

bool is_repeated_by(const Results *run, const Results *other) {
  const double error = run->wide[OBSERVABLE_ENERGY].error,
               rival = other->wide[OBSERVABLE_ENERGY].error;
  return other->shows_estimates && share_numbers(run, other) &&
         (rival < error || (rival == error && other < run));
}

static void mark_repeats(Results *runs, int count) {
  for (Results *run = runs; run < runs + count; run++)
    for (const Results *other = runs; other < runs + count; other++)
      run->repeats |= is_repeated_by(run, other);
}

/* Two masks may share a name. */
static const Information *information_of(const Results *run, const Partition *wanted) {
  const int k = results_find_partition(run, wanted->name);
  const bool same = k >= 0 && memcmp(run->job.measure.partitions.of[k].lines, wanted->lines,
                                     sizeof wanted->lines) == 0;
  return same ? &run->information[k] : NULL;
}

static bool have_one_method(const Job *a, const Job *b) {
  return a->update ? have_one_source(a, b) : job_same_but_for_seed(a, b);
}

/* All but their estimates. Release with free(). */
static Replica *describe(const Replicas *replicas) {
  Replica *all = NEW(Replica, replicas->count);
  for (int i = 0; i < replicas->count; i++) {
    const Results *run = replicas->runs[i];
    all[i].samples = (double)run->samples.count *
                     (run->sampling.is_weighted ? weights_ess(&run->nis.weights) : 1);
    while (!have_one_method(&replicas->runs[all[i].method]->job, &run->job))
      all[i].method++;
  }
  return all;
}

/* A length is averaged through its ratio. */
static void take_estimate(const Replicas *replicas, const Results *run, int which, Replica *one) {
  const Correlations *c = &run->correlations;
  one->estimate = (Estimate){NAN, NAN};
  if (which >= QUANTITY_KINDS) {
    const Information *information =
        information_of(run, &replicas->runs[0]->job.measure.partitions.of[which - QUANTITY_KINDS]);
    if (information) {
      one->estimate = information->best;
      one->doubt = information->doubt;
    }
  } else if (which < QUANTITY_LENGTH) {
    one->estimate = results_for_averaging(run, which);
    one->doubt = results_quantity(run, which).doubt;
  } else if (which == QUANTITY_LENGTH || c->has_plateau) {
    const MomentumRatio *ratio = which == QUANTITY_LENGTH ? &c->ratio : &c->connected_ratio;
    one->estimate = ratio->estimate;
    one->doubt = ratio->doubt;
  }
}

/* Of the runs that have it. */
static Average average_of(const Replicas *replicas, const Replica *described, int which) {
  Replica *all = NEW(Replica, replicas->count);
  int kept = 0;
  for (int i = 0; i < replicas->count; i++) {
    all[kept] = described[i];
    take_estimate(replicas, replicas->runs[i], which, &all[kept]);
    kept += isfinite(all[kept].estimate.value) && all[kept].estimate.error > 0;
  }
  const Average average = kept >= 2
                              ? replicas_average(all, kept)
                              : (Average){kept ? all->estimate : (Estimate){NAN, NAN}, NAN, NAN};
  free(all);
  return average;
}

static void average_replicas(Replicas *replicas) {
  const Job *job = &replicas->runs[0]->job;
  Replica *described = describe(replicas);
  int tests = 0;
  replicas->p_value = 1;
  for (int k = 0; k < QUANTITY_KINDS + job->measure.partitions.count; k++) {
    const Average average = average_of(replicas, described, k);
    *(k < QUANTITY_KINDS ? &replicas->quantities[k] : &replicas->information[k - QUANTITY_KINDS]) =
        average;
    replicas->p_value = fmin(replicas->p_value, average.p_value);
    tests += !isnan(average.p_value);
  }
  for (int k = QUANTITY_LENGTH; k <= QUANTITY_CONNECTED_LENGTH; k++)
    replicas->quantities[k].mean =
        correlation_length_of(replicas->quantities[k].mean, correlator_side(&job->model.lattice));
  replicas->p_value = fmin(replicas->p_value * MAX(tests, 1), 1);
  replicas->agree = replicas->p_value >= SMALLEST_P_VALUE;
  free(described);
}

static bool is_replica(const Results *run, const Results *of) {
  return run->shows_estimates && model_same(&run->job.model, &of->job.model);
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
  const Model *model = &run->job.model;
  Sweep *sweep = combined->sweeps, *end = sweep + combined->sweep_count;
  while (sweep < end && !(model_same_family(model, &sweep->first->job.model) &&
                          lattice_same(&model->lattice, &sweep->first->job.model.lattice)))
    sweep++;
  if (sweep == end)
    combined->sweeps[combined->sweep_count++].first = run;
  Curve *curve = &sweep->curve;
  curve->sources = resize(curve->sources, curve->count + 1, sizeof *curve->sources);
  curve->sources[curve->count++] =
      (CurveSource){run->level_sums, results_tau_int(run), run->sampling.is_weighted};
}

static int by_size(const void *first, const void *second) {
  const Results *a = ((const Sweep *)first)->first, *b = ((const Sweep *)second)->first;
  const int more = model_sites(&a->job.model) - model_sites(&b->job.model);
  return more ? more : (int)(a - b);
}

static bool is_worth_tracing(const Sweep *sweep, const Combined *combined) {
  const Model *model = &sweep->first->job.model;
  bool worth = false;
  for (int k = 0; k < sweep->curve.count; k++)
    worth |= level_sums_levels(sweep->curve.sources[k].level_sums)->model.beta != model->beta;
  for (const Sweep *other = combined->sweeps; other < combined->sweeps + combined->sweep_count;
       other++)
    worth |= other != sweep && model_same_family(model, &other->first->job.model);
  return worth;
}

static void trace(Sweep *sweep, const AnalysisOptions *options) {
  const CurveRange range = curve_range(&sweep->curve);
  const Targets betas =
      options->betas.count ? options->betas : (Targets){range.low, range.high, CURVE_POINTS};
  sweep->point_count = betas.count;
  sweep->points = NEW(CurvePoint, sweep->point_count);
#pragma omp parallel for schedule(dynamic)
  for (int i = 0; i < sweep->point_count; i++) {
    CurvePoint *point = &sweep->points[i];
    point->beta = target_at(betas, i);
    const ReweightedBlocks all = curve_at(&sweep->curve, point->beta);
    for (int k = 0; k < REWEIGHTED_COUNT; k++)
      point->of[k] = reweighted_estimate(&all, k);
  }
}

Combined combined_of(Results *runs, int count, const AnalysisOptions *options) {
  Combined combined = {NEW(Replicas, count / 2), .sweeps = NEW(Sweep, count)};
  mark_repeats(runs, count);
  for (const Results *run = runs; run < runs + count; run++) {
    if (run->shows_estimates)
      add_replicas(runs, count, run, &combined);
    if (run->shows_estimates && !run->repeats && run->level_sums &&
        !model_is_field(&run->job.model))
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
