#include "estimate/series.h"

#include "base/base.h"
#include "estimate/moments.h"
#include "stats/gamma.h"
#include "stats/rare_events.h"
#include "stats/weights.h"

enum { MAX_BINS = 1 << 16, FEWEST_BINS_EACH = 256, KEPT = 1 << 17 };

struct Series {
  MomentBasis basis;
  int replicas;
  int64_t bin_size, bin_count; /* whole bins of each replica; one more holds what is left over */
  Moments *bins;               /* sums, as [bin][replica] */
  int64_t bin, filled;         /* where the next measurement goes; `filled` counts all replicas */
  int64_t count;
  double *kept[2];                /* the first measurements of the energy and of |m| */
  Moments first;                  /* sums are of differences from it, which keeps their digits */
  Moments products[MOMENT_COUNT]; /* sums over single measurements */
};

Series *series_create(const MomentBasis *basis, int64_t count, int replicas) {
  const int64_t length = count / replicas, most = MAX(MAX_BINS / replicas, FEWEST_BINS_EACH);
  Series *series = NEW(Series, 1);
  series->basis = *basis;
  series->replicas = replicas;
  series->bin_size = MAX(CEIL_DIV(length, most), 1);
  series->bin_count = length / series->bin_size;
  series->bins = NEW(Moments, (series->bin_count + 1) * replicas);
  for (int k = 0; k < 2; k++)
    series->kept[k] = NEW(double, MIN(count, KEPT));
  return series;
}

void series_destroy(Series *series) {
  if (!series)
    return;
  free(series->bins);
  free(series->kept[0]);
  free(series->kept[1]);
  free(series);
}

/* A bin's worth at a time, replica by replica, so that each sum stays in registers. */
static void add_to_bins(Series *series, const Differences *differences, int count) {
  const int replicas = series->replicas;
  const int64_t room = series->bin_size * replicas;
  for (int done = 0, length = 0; done < count; done += length) {
    length = series->bin < series->bin_count ? (int)MIN(count - done, room - series->filled)
                                             : count - done;
    for (int start = 0; start < MIN(length, replicas); start++) {
      Moments *bin = &series->bins[series->bin * replicas + (series->filled + start) % replicas];
      SIMD(add_differences)(differences, done + start, done + length, replicas, bin);
    }
    series->filled += length;
    if (series->filled == room && series->bin < series->bin_count) {
      series->filled = 0;
      series->bin++;
    }
  }
}

void series_add(Series *series, const double *energy, const double *magnetization, int64_t count) {
  const MomentBasis *basis = &series->basis;
  if (series->count == 0)
    series->first = moments_of(basis, energy[0], magnetization[0]);
  for (int64_t i = 0; i < MIN(count, KEPT - series->count); i++) {
    series->kept[0][series->count + i] = energy[i];
    series->kept[1][series->count + i] = fabs(magnetization[i]);
  }
  series->count += count;
  for (int64_t first = 0; first < count; first += DIFFERENCES_AT_ONCE) {
    const int length = (int)MIN(count - first, DIFFERENCES_AT_ONCE);
    Differences differences;
    SIMD(find_differences)(basis, &series->first, energy + first, magnetization + first, length,
                           &differences);
    SIMD(add_products)(&differences, length, series->products);
    add_to_bins(series, &differences, length);
  }
}

Autocorrelation series_autocorrelation(const Series *series, double tau_int) {
  const int64_t count = MIN(series->count, KEPT),
                reach = (int64_t)fmin(fmax(8 * tau_int, 10), (double)count / series->replicas / 2);
  Autocorrelation result = {.step = (int)MAX(CEIL_DIV(reach, MAX_LAGS - 1), 1)};
  result.count = (int)(reach / result.step) + 1;
  for (int k = 0; k < 2; k++) {
    const double *x = series->kept[k], mean = weights_of(x, count).mean;
    double *rho = k ? result.abs_magnetization : result.energy, variance = 0;
    for (int t = 0; t < result.count; t++) {
      const int64_t lag = (int64_t)t * result.step * series->replicas;
      double sum = 0;
#pragma omp simd reduction(+ : sum)
      for (int64_t i = lag; i < count; i++)
        sum += (x[i] - mean) * (x[i - lag] - mean);
      sum /= (double)(count - lag);
      variance = t ? variance : sum;
      rho[t] = sum / variance;
    }
  }
  return result;
}

static double dot(const Moments *a, const Moments *b) {
  double total = 0;
  for (int k = 0; k < MOMENT_COUNT; k++)
    total += a->of[k] * b->of[k];
  return total;
}

/* A derived observable is linearised about the means, which makes it one more series. */
typedef struct {
  Moments means, gradient;
  double value, centre; /* the mean of that series */
} Linearised;

static Linearised linearise(const Series *series, Observable which) {
  Linearised result = {.means = series->first};
  Moments offset = {0};
  for (int64_t i = 0; i < (series->bin_count + 1) * series->replicas; i++)
    moments_add(&offset, 1 / (double)series->count, &series->bins[i]);
  moments_add(&result.means, 1, &offset);
  result.value = observable_value(which, &series->basis, &result.means, &result.gradient);
  result.centre = dot(&result.gradient, &offset);
  return result;
}

Moments series_means(const Series *series) {
  return linearise(series, OBSERVABLE_ENERGY).means;
}

/* The mean of the whole bins of the replicas `first`, `first + step`, ... `variance` is that of the
 * mean, without the allowance for rare events. */
static Estimate mean_of_replicas(const Series *series, const Moments *gradient, int first, int step,
                                 double slowest_mode, double *variance) {
  const int replicas = CEIL_DIV(series->replicas - first, step);
  const int64_t length = series->bin_count;
  const double size = (double)series->bin_size;
  double *deviations = NEW(double, (length * replicas)), mean = 0;
  for (int r = 0; r < replicas; r++)
    for (int64_t t = 0; t < length; t++)
      mean += deviations[r * length + t] =
          dot(gradient, &series->bins[t * series->replicas + first + r * step]) / size;
  mean /= (double)length * replicas;
  for (int64_t i = 0; i < length * replicas; i++)
    deviations[i] -= mean;
  *variance = gamma_variance_of_mean(deviations, length, replicas, slowest_mode / size);
  const double error = correlated_error(deviations, length * replicas, *variance);
  free(deviations);
  return (Estimate){mean, error};
}

double series_gap(const Series *series, Observable which, double doubt) {
  const Linearised all = linearise(series, which);
  double unused = 0;
  const Estimate even = mean_of_replicas(series, &all.gradient, 0, 2, 0, &unused),
                 odd = mean_of_replicas(series, &all.gradient, 1, 2, 0, &unused);
  return fabs(even.value - odd.value) / hypot(hypot(even.error, odd.error), 2 * doubt);
}

ChainEstimate series_estimate(const Series *series, Observable which, double slowest_mode) {
  const double count = (double)series->count,
               binned = (double)(series->bin_count * series->bin_size) * series->replicas;
  const Linearised all = linearise(series, which);
  double variance_of_mean = 0;
  const double error =
      mean_of_replicas(series, &all.gradient, 0, 1, slowest_mode, &variance_of_mean).error;

  double variance = -all.centre * all.centre;
  for (int k = 0; k < MOMENT_COUNT; k++)
    variance += all.gradient.of[k] * dot(&all.gradient, &series->products[k]) / count;
  return (ChainEstimate){{all.value, error * sqrt(binned / count)},
                         tau_int_of(variance_of_mean * binned, variance, all.value)};
}
