#include "analysis/comparison.h"

const Observable compared_observables[COMPARED_COUNT] = {
    OBSERVABLE_ENERGY, OBSERVABLE_ABS_MAGNETIZATION, OBSERVABLE_SUSCEPTIBILITY};

static double cost_of(const Results *run, Observable which, double more_core_seconds) {
  const double error = results_best(run, which).error;
  return error * error * (run->samples.core_seconds + more_core_seconds);
}

static bool is_better_reference(const Results *run, const Results *than) {
  return run->job.chain && (!than->job.chain || cost_of(run, OBSERVABLE_ENERGY, 0) <
                                                    cost_of(than, OBSERVABLE_ENERGY, 0));
}

const Results *comparison_reference(const Results *runs, int count, int i) {
  const Results *reference = NULL;
  int found = 0;
  for (const Results *run = runs; run < runs + count; run++) {
    if (!run->shows_estimates || !lanes_same_model(&run->job.model, &runs[i].job.model))
      continue;
    if (found++ == 0 || is_better_reference(run, reference))
      reference = run;
  }
  return found > 1 && runs[i].shows_estimates ? reference : NULL;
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
