#include "stats/gamma.h"

#include "base/base.h"

#include <fftw3.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

/* The slowest mode that the automatic window allows for, in units of tau_int. */
static const double S = 2;

/* Gamma(t) for t <= length / 2. Release with free(). */
static double *autocovariance(const double *deviations, int64_t length, int replicas) {
  int size = 2;
  while (size < length + length / 2 + 1) /* zeros enough that no lag wraps round */
    size *= 2;
  double *series = NEW(double, size + 2), *power = NEW(double, size + 2);
  fftw_plan forward = fftw_plan_dft_r2c_1d(size, series, (fftw_complex *)series, FFTW_ESTIMATE);
  fftw_plan backward = fftw_plan_dft_c2r_1d(size, (fftw_complex *)power, power, FFTW_ESTIMATE);
  for (int r = 0; r < replicas; r++) {
    memset(series, 0, size * sizeof *series);
    memcpy(series, deviations + r * length, length * sizeof *series);
    fftw_execute(forward);
    for (int k = 0; k <= size; k += 2)
      power[k] += series[k] * series[k] + series[k + 1] * series[k + 1];
  }
  fftw_execute(backward);
  for (int64_t t = 0; t <= length / 2; t++)
    power[t] /= (double)size * replicas * (double)(length - t);
  fftw_destroy_plan(forward);
  fftw_destroy_plan(backward);
  free(series);
  return power;
}

/* Whether the tail beyond `window` has become smaller than the noise that summing it would add. */
static bool is_wide_enough(double tau_int, double window, double count) {
  if (tau_int <= 0.5)
    return true;
  const double tau = S / log((2 * tau_int + 1) / (2 * tau_int - 1));
  return exp(-window / tau) < tau / sqrt(window * count);
}

double gamma_variance_of_mean(const double *deviations, int64_t length, int replicas,
                              double slowest_mode) {
  if (length < 2)
    return NAN;
  const double count = (double)length * replicas;
  double *gamma = autocovariance(deviations, length, replicas);
  double sum = gamma[0], automatic = NAN, variance = 0;
  for (int64_t t = 1; t <= length / 2 && gamma[0] > 0; t++) {
    const double window = (double)t;
    sum += 2 * gamma[t];
    /* The second factor undoes the bias of having measured the mean. */
    variance = sum * (1 + (2 * window + 1) / count) / count;
    if (isnan(automatic) && is_wide_enough(sum / (2 * gamma[0]), window, count))
      automatic = variance;
    if (!isnan(automatic) && window >= 2 * slowest_mode)
      break;
  }
  free(gamma);
  return fmax(fmax(automatic, variance), 0);
}
