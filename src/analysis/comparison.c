#include "analysis/comparison.h"

const Observable compared_observables[COMPARED_COUNT] = {
    OBSERVABLE_ENERGY, OBSERVABLE_ABS_MAGNETIZATION, OBSERVABLE_SUSCEPTIBILITY};

static double cost_of(const Results *run, Observable which, double more_core_seconds) {
  const double error = results_best(run, which).error;
  return error * error * (run->samples.core_seconds + more_core_seconds);
}

/* A cost is NaN where the estimate is withheld. */
static bool is_better_reference(const Results *run, const Results *than) {
  const double cost = cost_of(run, OBSERVABLE_ENERGY, 0),
               other = cost_of(than, OBSERVABLE_ENERGY, 0);
  return isfinite(cost) &&
         (isnan(other) || (!job_has_net(&run->job) && (job_has_net(&than->job) || cost < other)));
}

static bool are_comparable(const Results *a, const Results *b) {
  return a->shows_estimates && b->shows_estimates && model_same(&a->job.model, &b->job.model);
}

void comparison_choose_references(Results *runs, int count) {
  for (Results *first = runs; first < runs + count; first++) {
    const Results *best = first;
    bool differ = false;
    for (const Results *run = first + 1; !first->reference && run < runs + count; run++) {
      if (!are_comparable(first, run))
        continue;
      differ = differ || !job_same_but_for_seed(&first->job, &run->job);
      best = is_better_reference(run, best) ? run : best;
    }
    for (Results *run = first; differ && run < runs + count; run++)
      run->reference = are_comparable(first, run) ? best : run->reference;
  }
}

void comparison_share_bins(Results *runs, int count) {
  for (Results *run = runs; run < runs + count; run++) {
    double lowest = INFINITY, highest = -INFINITY;
    if (!run->level_sums)
      continue;
    for (const Results *other = runs; other < runs + count; other++) {
      if (!other->level_sums || !model_same(&run->job.model, &other->job.model))
        continue;
      const Levels *levels = level_sums_levels(other->level_sums);
      lowest = fmin(lowest, levels->energy[0]);
      highest = fmax(highest, levels->energy[levels->count - 1]);
    }
    run->histogram = histogram_between(run->level_sums, lowest, highest);
  }
}

Comparison comparison_of(const Results *run, const Results *reference, Observable which) {
  const double cost = cost_of(run, which, 0), ratio = cost / cost_of(reference, which, 0);
  const double saved_by_each =
      (1 / ratio - 1) * run->samples.core_seconds / (double)run->samples.count;
  return (Comparison){
      .cost = cost,
      .ratio = ratio,
      .ratio_with_training = cost_of(run, which, run->train_core_seconds) /
                             cost_of(reference, which, reference->train_core_seconds),
      .samples_to_repay = ratio < 1 ? run->train_core_seconds / saved_by_each : NAN,
  };
}
