#include "stats/weights.h"

#include <math.h>

WeightSums weights_of(const double *log_w, size_t count) {
  return weights_keeping(log_w, count, NULL);
}

WeightSums weights_keeping(const double *log_w, size_t count, double *kept) {
  if (count == 0)
    return (WeightSums){0};
  WeightSums sums = {.count = (double)count, .largest = log_w[0]};
  double offset = 0;
  for (size_t i = 0; i < count; i++) {
    offset += log_w[i] - log_w[0];
    sums.largest = log_w[i] > sums.largest ? log_w[i] : sums.largest;
  }
  sums.mean = log_w[0] + offset / sums.count;
  for (size_t i = 0; i < count; i++) {
    const double w = exp(log_w[i] - sums.largest);
    sums.scatter += (log_w[i] - sums.mean) * (log_w[i] - sums.mean);
    sums.sum += w;
    sums.sum2 += w * w;
    if (kept)
      kept[i] = w;
  }
  return sums;
}

void weights_merge(WeightSums *into, const WeightSums *other) {
  if (into->count == 0 || other->count == 0) {
    *into = into->count == 0 ? *other : *into;
    return;
  }
  const double count = into->count + other->count, gap = other->mean - into->mean;
  const double largest = fmax(into->largest, other->largest);
  const double a = exp(into->largest - largest), b = exp(other->largest - largest);
  *into = (WeightSums){
      .count = count,
      .mean = into->mean + gap * other->count / count,
      .scatter = into->scatter + other->scatter + gap * gap * into->count * other->count / count,
      .largest = largest,
      .sum = a * into->sum + b * other->sum,
      .sum2 = a * a * into->sum2 + b * b * other->sum2,
  };
}

void weights_scale(ScaledWeights *weights, const double *log_w, size_t count) {
  const double largest = 300; /* squares must stay finite, however poor the net */
  if (!weights->has_unit)
    weights->log_unit = weights_of(log_w, count).largest;
  weights->has_unit = true;
  for (size_t i = 0; i < count; i++)
    weights->of[i] = exp(fmin(log_w[i] - weights->log_unit, largest));
}

double weights_ess(const WeightSums *sums) {
  return sums->sum * sums->sum / (sums->count * sums->sum2);
}

double weights_variance(const WeightSums *sums) {
  return sums->scatter / (sums->count - 1);
}

double weights_slowest_mode(const WeightSums *sums) {
  return -1 / log1p(-fmin(sums->sum / sums->count, 1));
}
