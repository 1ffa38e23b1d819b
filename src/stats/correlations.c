#include "stats/correlations.h"
#include "base/base.h"
#include "model/correlator.h"

#include <string.h>

/* The vector of a sample is phi^2, its square, and G. */
enum { SQUARE, SQUARE_SQUARED, FUNCTION };
/* What is derived from it: these, G, and the effective masses. */
enum { SQUARE_VARIANCE = 1, LENGTH, DERIVED_FUNCTION };

struct CorrelatorSums {
  Binned binned;
  int L, count;
  bool has_square;
  int64_t samples;
  double *cosines; /* what each G(t) counts for at the lowest momentum */
};

CorrelatorSums *correlator_sums_create(const LanesModel *model, const CorrelatorView *first,
                                       int64_t count, int replicas) {
  const int length = first->correlator ? correlator_length(model) : 0;
  CorrelatorSums *sums = NEW(CorrelatorSums, 1);
  *sums = (CorrelatorSums){binned_create(FUNCTION + length, count, replicas),
                           model->L,
                           length,
                           first->square != NULL,
                           count,
                           .cosines = NEW(double, length)};
  for (int t = 0; t < length; t++)
    sums->cosines[t] = cos(2 * M_PI * t / model->L);
  return sums;
}

void correlator_sums_destroy(CorrelatorSums *sums) {
  if (!sums)
    return;
  free(sums->binned.sums);
  free(sums->cosines);
  free(sums);
}

void correlator_sums_add(CorrelatorSums *sums, const CorrelatorView *samples, int64_t count,
                         const double *weights, const bool *accepted) {
  double *vector = sums->binned.latest;
  for (int64_t i = 0; i < count; i++) {
    if (!accepted || accepted[i]) {
      vector[SQUARE] = samples->square ? samples->square[i] : 0;
      vector[SQUARE_SQUARED] = vector[SQUARE] * vector[SQUARE];
      for (int t = 0; t < sums->count; t++)
        vector[FUNCTION + t] = samples->correlator[i * sums->count + t];
    }
    binned_add(&sums->binned, weights ? weights[i] : 1);
  }
}

static void derive(const void *context, const double *means, double *values) {
  const CorrelatorSums *sums = context;
  const double *g = means + FUNCTION;
  double at_rest = 0, moving = 0;
  for (int t = 0; t < sums->count; t++) {
    const int images = t == 0 || 2 * t == sums->L ? 1 : 2; /* G(L - t) = G(t) */
    const double next = g[MIN(t + 1, sums->L - t - 1)];
    at_rest += images * g[t];
    moving += images * g[t] * sums->cosines[t];
    values[DERIVED_FUNCTION + t] = g[t];
    values[DERIVED_FUNCTION + sums->count + t] =
        t > 0 && g[t] > 0 ? acosh((g[t - 1] + next) / (2 * g[t])) : NAN;
  }
  values[SQUARE] = means[SQUARE];
  values[SQUARE_VARIANCE] = means[SQUARE_SQUARED] - means[SQUARE] * means[SQUARE];
  values[LENGTH] = sqrt(at_rest / moving - 1) / (2 * sin(M_PI / sums->L));
}

Correlations correlations_of(const CorrelatorSums *sums, double slowest_mode) {
  const Derived derived = {derive, sums, DERIVED_FUNCTION + 2 * sums->count};
  Estimate *all = NEW(Estimate, derived.count);
  binned_estimate(&sums->binned, &derived, slowest_mode, all);
  const double tau_int =
      pow(all[SQUARE].error, 2) * (double)sums->samples / (2 * all[SQUARE_VARIANCE].value);
  const Correlations result = {
      .square = {sums->has_square ? all[SQUARE] : (Estimate){NAN, NAN}, tau_int},
      .count = sums->count,
      .function = all,
      .effective_mass = all + sums->count,
      .length = all[LENGTH],
      .mass_distance = (int)fmax(fmin(round(fmax(all[LENGTH].value, 0) / 2), sums->L / 4.0), 1),
  };
  memmove(all, all + DERIVED_FUNCTION, sizeof *all * 2 * sums->count);
  return result;
}
