/* A jackknife counts twice the noise that belongs to single pairs of blocks. Leaving out two blocks
 * at a time measures that part, so it can be taken off once (Efron and Stein, Ann. Stat. 9, 586).
 */
#include "stats/pair_means.h"

#include "stats/rare_events.h"

#include <string.h>

enum { NO_BLOCK = -1 };

PairMeans pair_means_create(int blocks, int width) {
  return (PairMeans){blocks, width, NEW(double, (size_t)blocks *blocks *(1 + width))};
}

typedef struct {
  const PairMeans *pairs;
  const Derived *derived;
  double *total, *of_blocks; /* the second is [block]: of the pairs that each is in */
  double *means;
} Jackknife;

static void evaluate_without(const Jackknife *jackknife, int later, int earlier, double *values) {
  const size_t size = 1 + jackknife->pairs->width;
  double *sums = memcpy(jackknife->means, jackknife->total, size * sizeof *sums);
  for (size_t k = 0; k < size; k++) {
    if (later != NO_BLOCK)
      sums[k] -= jackknife->of_blocks[later * size + k];
    if (earlier != NO_BLOCK)
      sums[k] -= jackknife->of_blocks[earlier * size + k] -
                 pair_means_at(jackknife->pairs, later, earlier)[k];
    sums[k] /= k > 0 ? sums[0] : 1;
  }
  jackknife->derived->evaluate(jackknife->derived->context, sums + 1, values);
}

static Jackknife jackknife_create(const PairMeans *pairs, const Derived *derived) {
  const size_t size = 1 + pairs->width;
  double *memory = NEW(double, (2 + pairs->blocks) * size);
  const Jackknife jackknife = {pairs, derived, memory, memory + 2 * size, memory + size};
  for (int later = 0; later < pairs->blocks; later++) {
    for (int earlier = 0; earlier < later; earlier++) {
      const double *sums = pair_means_at(pairs, later, earlier);
      for (size_t k = 0; k < size; k++) {
        jackknife.total[k] += sums[k];
        jackknife.of_blocks[later * size + k] += sums[k];
        jackknife.of_blocks[earlier * size + k] += sums[k];
      }
    }
  }
  return jackknife;
}

void pair_means_estimate(const PairMeans *pairs, const Derived *derived, Estimate *estimates) {
  const size_t count = derived->count;
  const double n = pairs->blocks;
  const Jackknife jackknife = jackknife_create(pairs, derived);
  double *whole = NEW(double, (3 + pairs->blocks) * count), *two = whole + count,
         *of_pairs = two + count, *singles = of_pairs + count;
  evaluate_without(&jackknife, NO_BLOCK, NO_BLOCK, whole);
  for (int later = 0; later < pairs->blocks; later++) {
    evaluate_without(&jackknife, later, NO_BLOCK, singles + later * count);
    for (int earlier = 0; earlier < later; earlier++) {
      evaluate_without(&jackknife, later, earlier, two);
      for (size_t k = 0; k < count; k++) {
        const double one = singles[later * count + k] + singles[earlier * count + k];
        of_pairs[k] += pow(n * whole[k] - (n - 1) * one + (n - 2) * two[k], 2) / (n * n);
      }
    }
  }
  for (size_t k = 0; k < count; k++) {
    Scatter scatter = {0};
    for (int block = 0; block < pairs->blocks; block++)
      scatter_add(&scatter, (singles[block * count + k] - whole[k]) * sqrt((n - 1) / n));
    const double twice = fmin(of_pairs[k], scatter.squares / 2);
    estimates[k] = (Estimate){whole[k], sqrt(pow(scatter_error(&scatter), 2) - twice)};
  }
  free(whole);
  free(jackknife.total);
}
