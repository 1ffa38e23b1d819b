#include "stats/replicas.h"

#include "stats/rare_events.h"

#include <stdbool.h>

/* From so many on, their scatter gives a better error than their own errors do. */
enum { MANY = 30 };

/* The upper incomplete gamma function, by its recurrence in steps of 1. */
static double chance_above(double chi2, int degrees) {
  const double x = chi2 / 2;
  double chance = degrees % 2 ? erfc(sqrt(x)) : exp(-x);
  for (int twice = 2 - degrees % 2; twice < degrees && x > 0; twice += 2)
    chance += exp(twice * log(x) / 2 - x - lgamma(twice / 2.0 + 1));
  return fmin(chance, 1);
}

/* The value is counted from an origin, which keeps its digits. */
typedef struct {
  double value, variance, bias;
} Pool;

static Pool pool_of(const Replica *first, const Replica *end, double origin) {
  double samples = 0, own_variance = 0, doubt = 0;
  Pool pool = {0};
  Scatter scatter = {0};
  for (const Replica *r = first; r < end; r++)
    samples += r->method == first->method ? r->samples : 0;
  for (const Replica *r = first; r < end; r++) {
    const double share = r->method == first->method ? r->samples / samples : 0;
    pool.value += share * (r->estimate.value - origin);
    pool.bias += share * fabs(r->doubt.bias);
    own_variance += share * share * fmax(pow(r->estimate.error, 2) - pow(r->doubt.bias, 2), 0);
    doubt = hypot(doubt, share * r->doubt.random);
  }
  for (const Replica *r = first; r < end; r++)
    if (r->method == first->method)
      scatter_add(&scatter, r->samples / samples * (r->estimate.value - origin - pool.value));
  const double by_scatter =
      pow(scatter_error(&scatter), 2) * scatter.count / (scatter.count - 1) + doubt * doubt;
  pool.variance = scatter.count >= MANY && by_scatter > 0 ? by_scatter : own_variance;
  return pool;
}

static bool is_first_of_its_method(const Replica *replicas, const Replica *one) {
  while (replicas->method != one->method)
    replicas++;
  return replicas == one;
}

Average replicas_average(const Replica *replicas, int count) {
  const double origin = replicas->estimate.value;
  Pool sum = {0};
  double total = 0, chi2 = 0;
  for (const Replica *r = replicas; r < replicas + count; r++) {
    if (!is_first_of_its_method(replicas, r))
      continue;
    const Pool pool = pool_of(r, replicas + count, origin);
    const double weight = 1 / (pool.variance + pool.bias * pool.bias);
    total += weight;
    sum = (Pool){sum.value + weight * pool.value, sum.variance + weight * weight * pool.variance,
                 sum.bias + weight * pool.bias};
  }
  const Estimate mean = {origin + sum.value / total, hypot(sqrt(sum.variance), sum.bias) / total};
  for (const Replica *r = replicas; r < replicas + count; r++)
    chi2 += pow((r->estimate.value - mean.value) / r->estimate.error, 2);
  return (Average){mean, chi2, chance_above(chi2, count - 1)};
}
