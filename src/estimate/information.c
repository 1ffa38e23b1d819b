#include "estimate/information.h"
#include "base/base.h"

/* The weighted vector is the terms and then 1 / w, whose weighted mean is 1 / <w>. */
InformationSums information_create(int partitions, int64_t count) {
  const Layout layout = {count, 1, 1};
  return (InformationSums){partitions,
                           binned_create(partitions * TERM_COUNT + 1, layout, USUAL_BINS),
                           binned_create(partitions * TERM_COUNT, layout, USUAL_BINS)};
}

void information_destroy(InformationSums *sums) {
  free(sums->weighted.sums);
  free(sums->chain.sums);
}

void information_add(InformationSums *sums, const InformationTerms *terms, int64_t count,
                     const ScaledWeights *weights, const int32_t *places) {
  double *inverse = NEW(double, count);
  for (int64_t i = 0; i < count; i++)
    inverse[i] = 1 / weights->of[i];
  const Components parts[] = {{(const double *)terms, NULL, sums->partitions * TERM_COUNT},
                              {inverse, NULL, 1}};
  binned_add(&sums->weighted, &(BinnedSamples){parts, 2, count, weights->of, NULL});
  binned_add(&sums->chain, &(BinnedSamples){parts, 1, count, NULL, places});
  free(inverse);
}

typedef struct {
  int count;
  double log_unit;
} Context;

/* ln Z and the terms share their samples, so they are jackknifed as one. */
static void subtract_from_log_z(const void *context, const double *means, double *values) {
  const Context *c = context;
  const double log_z = c->log_unit - log(means[c->count]);
  for (int i = 0; i < c->count; i++)
    values[i] = i % TERM_COUNT <= TERM_HIGH ? log_z - means[i] : means[i];
}

static void pick_best(const void *partitions, const double *means, double *values) {
  for (int k = 0; k < *(const int *)partitions; k++)
    values[k] = means[k * TERM_COUNT + TERM_BEST];
}

void information_results(const InformationSums *sums, double log_unit, Estimate log_z,
                         double slowest_mode, Doubt doubt_of_log_z, Information *results) {
  const Context context = {sums->partitions * TERM_COUNT, log_unit};
  Estimate *weighted = NEW(Estimate, context.count + sums->partitions),
           *chain = weighted + context.count;
  binned_estimate(&sums->weighted, &(Derived){subtract_from_log_z, &context, context.count},
                  INDEPENDENT, weighted, NULL);
  binned_estimate(&sums->chain, &(Derived){pick_best, &sums->partitions, sums->partitions},
                  slowest_mode, chain, NULL);
  /* A rare excitation across the cut that was never drawn would change the terms by a few nats. */
  const Doubt doubt = {4 * doubt_of_log_z.random, 4 * doubt_of_log_z.bias};
  const double unseen = with_doubt((Estimate){log_z.value, 0}, doubt).error;
  for (int k = 0; k < sums->partitions; k++) {
    const Estimate *of = weighted + k * TERM_COUNT;
    const double rest = hypot(unseen, of[TERM_CORRECTION].value);
    results[k] = (Information){
        .best = {of[TERM_BEST].value, hypot(of[TERM_BEST].error, rest)},
        .nmcmc = {log_z.value - chain[k].value, hypot(hypot(log_z.error, chain[k].error), rest)},
        .uncorrected = with_doubt(of[TERM_LOW], doubt),
        .lower_bound = with_doubt(of[TERM_HIGH], doubt),
        .correction = {0 - of[TERM_CORRECTION].value, of[TERM_CORRECTION].error},
        .statistical_error = hypot(of[TERM_BEST].error, unseen),
        .doubt = doubt,
        .inner_samples = round(of[TERM_DRAWS].value),
    };
  }
  free(weighted);
}
