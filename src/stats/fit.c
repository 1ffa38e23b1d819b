#include "stats/fit.h"

Line fit_line(const double *x, const Estimate *y, int count) {
  double total = 0, mean_x = 0, mean_y = 0, spread = 0, together = 0;
  for (int i = 0; i < count; i++)
    total += pow(y[i].error, -2);
  for (int i = 0; i < count; i++) {
    mean_x += x[i] * pow(y[i].error, -2) / total;
    mean_y += y[i].value * pow(y[i].error, -2) / total;
  }
  for (int i = 0; i < count; i++) {
    spread += pow((x[i] - mean_x) / y[i].error, 2);
    together += (x[i] - mean_x) * (y[i].value - mean_y) * pow(y[i].error, -2);
  }
  const double slope = together / spread;
  Line line = {{slope, 1 / sqrt(spread)},
               {mean_y - slope * mean_x, sqrt(1 / total + mean_x * mean_x / spread)},
               0};
  for (int i = 0; i < count; i++)
    line.chi2 += pow((y[i].value - slope * x[i] - line.intercept.value) / y[i].error, 2);
  return line;
}

/* The upper incomplete gamma function, by its recurrence in steps of 1. */
static double chance_above(double chi2, int degrees) {
  const double x = chi2 / 2;
  double chance = degrees % 2 ? erfc(sqrt(x)) : exp(-x);
  for (int twice = 2 - degrees % 2; twice < degrees && x > 0; twice += 2)
    chance += exp(twice * log(x) / 2 - x - lgamma(twice / 2.0 + 1));
  return fmin(chance, 1);
}

Average fit_constant(const Estimate *y, int count) {
  double total = 0, offset = 0, chi2 = 0;
  for (int i = 0; i < count; i++) {
    total += pow(y[i].error, -2);
    offset += (y[i].value - y[0].value) * pow(y[i].error, -2);
  }
  const double mean = y[0].value + offset / total;
  for (int i = 0; i < count; i++)
    chi2 += pow((y[i].value - mean) / y[i].error, 2);
  return (Average){{mean, 1 / sqrt(total)}, chi2, chance_above(chi2, count - 1)};
}
