#include "stats/weights.h"
#include "base/base.h"
#include "stats/sums.h"

#include <math.h>

WeightSums weights_keeping(const double *log_w, size_t count, double *w) {
  double largest = log_w[0], offset = 0, scatter = 0, sum = 0, sum2 = 0;
#pragma omp simd reduction(+ : offset) reduction(max : largest)
  for (size_t i = 0; i < count; i++) {
    offset += log_w[i] - log_w[0];
    largest = log_w[i] > largest ? log_w[i] : largest;
  }
  const double mean = log_w[0] + offset / (double)count;
  SIMD(exponentiate_weights)(log_w, largest, (int64_t)count, w);
#pragma omp simd reduction(+ : scatter, sum, sum2)
  for (size_t i = 0; i < count; i++) {
    scatter += (log_w[i] - mean) * (log_w[i] - mean);
    sum += w[i];
    sum2 += w[i] * w[i];
  }
  return (WeightSums){(double)count, mean, scatter, largest, sum, sum2};
}

WeightSums weights_of(const double *log_w, size_t count) {
  enum { PIECE = 1024 };
  WeightSums sums = {0};
  for (size_t first = 0; first < count; first += PIECE) {
    double w[PIECE];
    const WeightSums piece = weights_keeping(log_w + first, MIN(count - first, PIECE), w);
    weights_merge(&sums, &piece);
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

  if (!weights->has_unit)
    weights->log_unit = weights_of(log_w, count).largest;
  weights->has_unit = true;
  SIMD(exponentiate_weights)(log_w, weights->log_unit, (int64_t)count, weights->of);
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
