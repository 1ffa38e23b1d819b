#include "train/coefficients.h"

#include <math.h>

/* The size of the control variate's coefficients, beside those of log q. */
static const double CONTROL_SHARE = 0.005;
/* In nats. Anchors must pull even where a batch is all ground states, and has no spread. */
static const double LEAST_PULL = 0.3;

/* A sample's baseline is the mean of the others in its tile. That is unbiased, adds 3% to the
 * gradient's variance, and lets the backward pass follow the draw while its units are in cache.
 * Returns the sum of their squares. */
static double advantages(const double *values, int count, LanesRow *c) {
  double total = 0, squares = 0;
  for (int l = 0; l < count; l++)
    total += values[l];
  for (int l = 0; l < count && count > 1; l++) {
    c->lane[l] = (float)(values[l] - (total - values[l]) / (count - 1));
    squares += (double)c->lane[l] * c->lane[l];
  }
  return squares;
}

/* Gives w^power relative to its mean, and returns the power. While the weights are far apart that
 * is lowered, or one sample would be all that counts. */
static double temper(const double *log_w, int count, double power, double *values) {
  power /= fmax(1, sqrt(advantages(log_w, count, &(LanesRow){0}) / count));
  double total = 0;
  for (int l = 0; l < count; l++)
    total += values[l] = exp(power * (log_w[l] - log_w[0]));
  for (int l = 0; l < count; l++)
    values[l] *= count / total;
  return power;
}

/* Turns log w into w^power / power. Both vanish at q = p and agree near it, but this pushes harder
 * on what is drawn too rarely. Returns the sum of squares. */
static double tempered_advantages(const double *log_w, int count, double power, LanesRow *c) {
  if (power == 0)
    return advantages(log_w, count, c);
  double values[LANES_TILE];
  power = temper(log_w, count, power, values);
  for (int l = 0; l < count; l++)
    values[l] /= power;
  return advantages(values, count, c);
}

LanesRow coefficients_of_paths(const double *log_w, int count, double tempering) {
  double values[LANES_TILE];
  LanesRow c = {0};
  temper(log_w, count, tempering, values);
  for (int l = 0; l < count; l++)
    c.lane[l] = (float)values[l];
  return c;
}

/* The control variate is fitted to the energy by least squares. Its gradient is kept small beside
 * that of log q, so that the layers which they share serve q. */
Coefficients coefficients_of_draws(const double *log_w, const double *energy, const double *control,
                                   int count, double tempering) {
  Coefficients c = {0};
  double residuals[LANES_TILE];
  for (int l = 0; l < count; l++)
    residuals[l] = energy[l] - control[l];
  const double wanted = tempered_advantages(log_w, count, tempering, &c.log_q);
  const double found = advantages(residuals, count, &c.control);
  const float factor = found > 1e-12 ? (float)(CONTROL_SHARE * sqrt(wanted / found)) : 0;
  for (int l = 0; l < count; l++)
    c.control.lane[l] *= factor;
  return c;
}

/* Pulls each log w towards the batch's mean. At q = p all are equal, so this moves no optimum,
 * however the configurations are distributed. The bound keeps a lost phase from swamping the rest.
 */
Coefficients coefficients_of_anchors(const double *log_w, int count, const WeightSums *batch) {
  Coefficients c = {0};
  const double bound = fmax(3 * sqrt(weights_variance(batch)), LEAST_PULL);
  for (int l = 0; l < count; l++)
    c.log_q.lane[l] = (float)fmax(-bound, fmin(log_w[l] - batch->mean, bound));
  return c;
}
