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
