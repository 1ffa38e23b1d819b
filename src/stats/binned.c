#include "stats/binned.h"
#include "base/base.h"
#include "stats/gamma.h"
#include <string.h>

enum { MAX_BINS = 2048, MAX_GROUPS = 8 };

Binned binned_create(int width, int64_t count, int replicas) {
  const int groups = MIN(replicas, MAX_GROUPS);
  const int64_t length = count / replicas, size = MAX(CEIL_DIV(length, MAX_BINS / groups), 1);
  const int64_t values = (length / size + 1) * groups * (1 + width);
  double *sums = NEW(double, values + width);
  return (Binned){
      width, replicas, groups, size, length / size, .sums = sums, .held = sums + values};
}

enum { PIECE = 512 };

/* Adds factors[k] x the vector of sample first + k step, for k < count. */
static void add_vectors(const BinnedSamples *samples, int64_t first, int64_t step, int count,
                        const double *factors, double *sums) {
  for (const Components *part = samples->parts; part < samples->parts + samples->part_count;
       part++) {
    const int64_t start = first * part->width, stride = step * part->width;
    for (int i = 0; i < part->width; i++) {
      double sum = 0;
      if (part->floats) {
#pragma omp simd reduction(+ : sum)
        for (int k = 0; k < count; k++)
          sum += factors[k] * part->floats[start + k * stride + i];
      } else {
#pragma omp simd reduction(+ : sum)
        for (int k = 0; k < count; k++)
          sum += factors[k] * part->doubles[start + k * stride + i];
      }
      *sums++ += sum;
    }
  }
}

/* Each accepted sample counts for as long as the chain stays there, within these samples. */
static void add_stays(Binned *binned, const BinnedSamples *samples, int64_t first, int count,
                      double *sums) {
  double stays[PIECE];
  stays[0] = 0;
  int stay = 0, last = count - 1;
  for (int k = count - 1; k >= 0; k--) {
    const int mask = -samples->accepted[first + k];
    stays[k] = ++stay & mask;
    stay &= ~mask;
  }
  sums[0] += count;
  for (int i = 0; i < binned->width; i++)
    sums[1 + i] += stay * binned->held[i];
  add_vectors(samples, first, 1, count, stays, sums + 1);
  while (last >= 0 && !samples->accepted[first + last])
    last--;
  if (last >= 0)
    add_vectors(samples, first + last, 1, 1, &(double){1},
                memset(binned->held, 0, binned->width * sizeof(double)));
}

static void add_weighted(const BinnedSamples *samples, int64_t first, int64_t step, int count,
                         double *sums) {
  double factors[PIECE], total = 0;
#pragma omp simd reduction(+ : total)
  for (int k = 0; k < count; k++)
    total += factors[k] = samples->weights ? samples->weights[first + k * step] : 1;
  sums[0] += total;
  add_vectors(samples, first, step, count, factors, sums + 1);
}

/* Within one bin at a time, replica by replica, so that each sum stays in registers. */
void binned_add(Binned *binned, const BinnedSamples *samples) {
  const int64_t replicas = binned->replicas, room = binned->bin_size * replicas;
  for (int64_t done = 0, length = 0; done < samples->count; done += length) {
    length = MIN(MIN(samples->count - done, room - binned->filled), PIECE * replicas);
    for (int64_t start = 0; start < MIN(length, replicas); start++) {
      const int64_t group = (binned->filled + start) % replicas % binned->groups;
      double *sums = binned->sums + (binned->bin * binned->groups + group) * (1 + binned->width);
      if (samples->accepted)
        add_stays(binned, samples, done, (int)length, sums);
      else
        add_weighted(samples, done + start, replicas, (int)CEIL_DIV(length - start, replicas),
                     sums);
    }
    binned->filled = (binned->filled + length) % room;
    binned->bin += binned->filled == 0;
  }
}

/* `left_out` may be NULL. */
static void evaluate(const Derived *derived, int width, const double *total, const double *left_out,
                     double *means, double *values) {
  const double weight = total[0] - (left_out ? left_out[0] : 0);
  for (int i = 0; i < width; i++)
    means[i] = (total[1 + i] - (left_out ? left_out[1 + i] : 0)) / weight;
  derived->evaluate(derived->context, means, values);
}

/* From the values without each bin, as [group][bin], which it uses up. */
static double error_of(const Binned *binned, double *without, double slowest_mode) {
  const int64_t count = binned->bin_count * binned->groups;
  double mean = 0, squares = 0;
  for (int64_t i = 0; i < count; i++)
    mean += without[i] / (double)count;
  for (int64_t i = 0; i < count; i++) {
    without[i] = (without[i] - mean) * (double)(count - 1);
    squares += without[i] * without[i];
  }
  if (slowest_mode == INDEPENDENT || !isfinite(squares))
    return sqrt(squares / ((double)count * (double)(count - 1)));
  return sqrt(gamma_variance_of_mean(without, binned->bin_count, binned->groups,
                                     slowest_mode / (double)binned->bin_size));
}

void binned_estimate(const Binned *binned, const Derived *derived, double slowest_mode,
                     Estimate *estimates) {
  const int size = 1 + binned->width;
  const int64_t count = binned->bin_count * binned->groups;
  double *total = NEW(double, 2 * size + derived->count), *means = total + size,
         *values = means + size;
  double *without = NEW(double, count * derived->count);
  for (int64_t bin = 0; bin < count + binned->groups; bin++)
    for (int i = 0; i < size; i++)
      total[i] += binned->sums[bin * size + i];
  for (int64_t bin = 0; bin < count; bin++) {
    evaluate(derived, binned->width, total, binned->sums + bin * size, means, values);
    for (int k = 0; k < derived->count; k++)
      without[k * count + bin % binned->groups * binned->bin_count + bin / binned->groups] =
          values[k];
  }
  evaluate(derived, binned->width, total, NULL, means, values);
  for (int k = 0; k < derived->count; k++) {
    const double error = error_of(binned, without + k * count, slowest_mode);
    estimates[k] = (Estimate){isfinite(error) ? values[k] : NAN, error};
  }
  free(without);
  free(total);
}
