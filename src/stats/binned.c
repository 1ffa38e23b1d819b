#include "stats/binned.h"
#include "base/base.h"
#include "kernel/arrays.h"
#include "stats/gamma.h"
#include "stats/rare_events.h"

#include <string.h>

enum { MAX_GROUPS = 8 };

Binned binned_create(int width, Layout layout, int most_bins) {
  const int replicas = layout.replicas, groups = MIN(replicas, MAX_GROUPS);
  const int64_t length = layout.count / replicas;
  const int64_t size = MAX(CEIL_DIV(length, most_bins / groups * layout.group), 1) * layout.group;
  const int64_t values = (length / size + 1) * groups * (1 + width);
  double *sums = NEW(double, values + width);
  return (Binned){
      width, replicas, groups, size, length / size, .sums = sums, .held = sums + values};
}

enum { PIECE = 512 };

static void add_vectors(const BinnedSamples *samples, const int32_t *rows, const double *factors,
                        int count, double *sums) {
  for (const Components *part = samples->parts; part < samples->parts + samples->part_count;
       sums += part++->width)
    SIMD(add_components)(part, rows, factors, count, sums);
}

static void add_places(const Binned *binned, const BinnedSamples *samples, const int32_t *places,
                       int count, double *sums) {
  double ones[PIECE];
  int earlier = 0;
  while (earlier < count && places[earlier] == EARLIER_SAMPLE)
    earlier++;
  for (int k = 0; k < count; k++)
    ones[k] = 1;
  sums[0] += count;
  for (int i = 0; i < binned->width; i++)
    sums[1 + i] += earlier * binned->held[i];
  add_vectors(samples, places + earlier, ones, count - earlier, sums + 1);
}

static void add_weighted(const BinnedSamples *samples, int first, int step, int count,
                         double *sums) {
  double factors[PIECE];
  int32_t rows[PIECE];
  for (int k = 0; k < count; k++) {
    rows[k] = first + k * step;
    factors[k] = samples->weights ? samples->weights[first + k * step] : 1;
  }
  sums[0] += SIMD(sum_of)(factors, count);
  add_vectors(samples, rows, factors, count, sums + 1);
}

/* Within one bin at a time, replica by replica, so that each sum stays in registers. */
void binned_add(Binned *binned, const BinnedSamples *samples) {
  const int64_t replicas = binned->replicas, room = binned->bin_size * replicas;
  for (int64_t done = 0, length = 0; done < samples->count; done += length) {
    length = MIN(MIN(samples->count - done, room - binned->filled), PIECE * replicas);
    for (int64_t start = 0; start < MIN(length, replicas); start++) {
      const int64_t group = (binned->filled + start) % replicas % binned->groups;
      double *sums = binned->sums + (binned->bin * binned->groups + group) * (1 + binned->width);
      if (samples->places)
        add_places(binned, samples, samples->places + done, (int)length, sums);
      else
        add_weighted(samples, (int)(done + start), binned->replicas,
                     (int)CEIL_DIV(length - start, replicas), sums);
    }
    binned->filled = (binned->filled + length) % room;
    binned->bin += binned->filled == 0;
  }
  const int32_t *last = samples->places ? samples->places + samples->count - 1 : NULL;
  if (last && *last != EARLIER_SAMPLE)
    add_vectors(samples, last, &(double){1}, 1,
                memset(binned->held, 0, binned->width * sizeof(double)));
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
static double error_of(const Binned *binned, double *without, double slowest_mode,
                       double *variance) {
  const int64_t count = binned->bin_count * binned->groups;
  double mean = 0;
  Scatter scatter = {0};
  for (int64_t i = 0; i < count; i++)
    mean += without[i] / (double)count;
  for (int64_t i = 0; i < count; i++) {
    without[i] = (without[i] - mean) * (double)(count - 1);
    scatter_add(&scatter, without[i] / sqrt((double)count * (double)(count - 1)));
  }
  *variance = scatter.squares;
  if (slowest_mode == INDEPENDENT || !isfinite(scatter.squares))
    return scatter_error(&scatter);
  *variance = gamma_variance_of_mean(without, binned->bin_count, binned->groups,
                                     slowest_mode / (double)binned->bin_size);
  return correlated_error(without, count, *variance);
}

static void add_up(const Binned *binned, double *total) {
  const int size = 1 + binned->width;
  for (int64_t bin = 0; bin < (binned->bin_count + 1) * binned->groups; bin++)
    for (int i = 0; i < size; i++)
      total[i] += binned->sums[bin * size + i];
}

double *binned_means(const Binned *binned) {
  double *means = NEW(double, 1 + binned->width);
  add_up(binned, means);
  const double weight = means[0];
  for (int i = 0; i < binned->width; i++)
    means[i] = means[1 + i] / weight;
  return means;
}

void derived_add_shifts(const Derived *derived, int width, const double *means,
                        const double *change, double *shifts) {
  double *moved = NEW(double, width + 2 * derived->count), *before = moved + width,
         *after = before + derived->count;
  for (int i = 0; i < width; i++)
    moved[i] = means[i] + change[i];
  derived->evaluate(derived->context, means, before);
  derived->evaluate(derived->context, moved, after);
  for (int k = 0; k < derived->count; k++)
    shifts[k] = hypot(shifts[k], after[k] - before[k]);
  free(moved);
}

void binned_estimate(const Binned *binned, const Derived *derived, double slowest_mode,
                     Estimate *estimates, double *variances) {
  const int size = 1 + binned->width;
  const int64_t count = binned->bin_count * binned->groups;
  double *total = NEW(double, 2 * size + derived->count), *means = total + size,
         *values = means + size;
  double *without = NEW(double, count * derived->count);
  add_up(binned, total);
  for (int64_t bin = 0; bin < count; bin++) {
    evaluate(derived, binned->width, total, binned->sums + bin * size, means, values);
    for (int k = 0; k < derived->count; k++)
      without[k * count + bin % binned->groups * binned->bin_count + bin / binned->groups] =
          values[k];
  }
  evaluate(derived, binned->width, total, NULL, means, values);
  for (int k = 0; k < derived->count; k++) {
    double variance = NAN;
    const double error = error_of(binned, without + k * count, slowest_mode, &variance);
    estimates[k] = (Estimate){isfinite(error) ? values[k] : NAN, error};
    if (variances)
      variances[k] = variance;
  }
  free(without);
  free(total);
}
