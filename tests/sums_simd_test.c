/* The sums over samples, fed in random pieces, against plain loops. */
#include "support.h"

#include "estimate/energy_levels.h"
#include "estimate/nmcmc.h"

#include "stats/binned.h"
#include "stats/weight_histogram.h"

enum { MOST = 6000, WIDEST = 11, TRIALS = 40 };

static MomentBasis basis;

static double log_w[MOST], w[MOST], energy[MOST], magnetization[MOST];
static float vectors[MOST * WIDEST];
static int32_t stood[MOST]; /* NMCMC's places, with all samples in one piece */

static int draw_samples(uint64_t seed) {
  const int count = integer_in(300, MOST);
  const double spread = 3 * uniform();
  for (int i = 0; i < count; i++) {
    w[i] = exp(log_w[i] = spread * gaussian());
    energy[i] = 4 * integer_in(-8, 0);
    magnetization[i] = 2 * uniform() - 1;
  }
  for (int i = 0; i < count * WIDEST; i++)
    vectors[i] = (float)gaussian();
  Nmcmc chain = nmcmc_start(seed);
  SIMD(nmcmc_decide)(&chain, log_w, count, stood);
  return count;
}

static SampleView next_piece(int first, int count) {
  const int length = uniform() < 0.5 ? integer_in(1, 3) : integer_in(1, 2500);
  return (SampleView){log_w + first, energy + first, magnetization + first, NULL,
                      MIN(length, count - first)};
}

static void copy_means(const void *width, const double *means, double *values) {
  memcpy(values, means, *(const int *)width * sizeof *values);
}

/* `factors` are those of each sample. Releases the bins. */
static void assert_means(Binned *binned, const double *factors, int count) {
  Estimate found[WIDEST];
  binned_estimate(binned, &(Derived){copy_means, &binned->width, binned->width}, INDEPENDENT, found,
                  NULL);
  for (int k = 0; k < binned->width; k++) {
    double sum = 0, total = 0;
    for (int i = 0; i < count; i++) {
      sum += factors[i] * vectors[i * binned->width + k];
      total += factors[i];
    }
    assert_near(found[k].value, sum / total, 1e-11);
  }
  free(binned->sums);
}

static void assert_levels(LevelSums *level_sums, const double *stays, int count) {
  const Levels *levels = level_sums_finish(level_sums);
  for (int k = 0; k < levels->count; k++) {
    Level plain = {0};
    for (int i = 0; i < count; i++) {
      if (energy[i] != levels->energy[k])
        continue;
      plain.count[BY_DRAW]++;
      plain.count[BY_WEIGHT] += w[i];
      plain.count[BY_NMCMC] += stays[i];
      plain.w2 += w[i] * w[i];
      plain.wm += w[i] * fabs(magnetization[i]);
      plain.wm2 += w[i] * pow(magnetization[i], 2);
      plain.wm4 += w[i] * pow(magnetization[i], 4);
    }
    const Level *found = &levels->at[k];
    for (Counting counting = 0; counting < COUNTING_COUNT; counting++)
      assert_near(found->count[counting], plain.count[counting], 1e-11 * plain.count[counting]);
    assert_near(found->w2 / plain.w2, 1, 1e-11);
    assert_near(found->wm / plain.wm, 1, 1e-11);
    assert_near(found->wm2 / plain.wm2, 1, 1e-11);
    assert_near(found->wm4 / plain.wm4, 1, 1e-11);
  }
  level_sums_destroy(level_sums);
}

static void pieces_add_up_to_the_whole(void **state) {
  (void)state;
  for (int trial = 0; trial < TRIALS; trial++) {
    const int count = draw_samples(trial), width = 1 + trial % WIDEST;
    Nmcmc chain = nmcmc_start(trial);
    Binned weighted = binned_create(width, (Layout){count, integer_in(1, 12), 1}, USUAL_BINS),
           chained = binned_create(width, (Layout){count, 1, 1}, USUAL_BINS);
    LevelSums *level_sums = level_sums_create(&basis.model, (Layout){count, 1, 1});
    Series *series = series_create(&basis, count, 1);
    for (int first = 0; first < count;) {
      const SampleView piece = next_piece(first, count);
      const Components part = {NULL, vectors + first * width, width};
      int32_t places[MOST];
      SIMD(nmcmc_decide)(&chain, piece.log_w, (int)piece.count, places);
      binned_add(&weighted, &(BinnedSamples){&part, 1, piece.count, w + first, NULL});
      binned_add(&chained, &(BinnedSamples){&part, 1, piece.count, NULL, places});
      assert_true(level_sums_add(level_sums, &piece, &(ScaledWeights){w + first, 0}, places));
      nmcmc_measure(&chain, &piece, places, series);
      first += (int)piece.count;
    }
    double stays[MOST] = {0};
    Moments means = {0};
    for (int i = 0; i < count; i++) {
      stays[stood[i]]++;
      const Moments moments = moments_of(&basis, energy[stood[i]], magnetization[stood[i]]);
      moments_add(&means, 1.0 / count, &moments);
    }
    assert_means(&weighted, w, count);
    assert_means(&chained, stays, count);
    assert_levels(level_sums, stays, count);
    for (Observable k = 0; k < OBSERVABLE_COUNT; k++)
      assert_near(series_estimate(series, k, 0).estimate.value,
                  observable_value(k, &basis, &means, NULL), 1e-9);
    series_destroy(series);
  }
}

/* tau_int divides by the variance of single measurements, which must be right for each observable.
 */
static void independent_samples_have_a_tau_int_of_one_half(void **state) {
  (void)state;
  enum { ROUNDS = 40 };
  for (int replicas = 1; replicas <= 5; replicas += 4) {
    Series *series = series_create(&basis, (int64_t)ROUNDS * MOST, replicas);
    for (int round = 0; round < ROUNDS; round++) {
      for (int i = 0; i < MOST; i++) {
        energy[i] = -20 + 9 * pow(uniform(), 3);
        magnetization[i] = 1 - pow(uniform(), 2);
      }
      series_add(series, energy, magnetization, MOST);
    }
    for (Observable k = 0; k < OBSERVABLE_COUNT; k++)
      assert_near(series_estimate(series, k, 0).tau_int, 0.5, 0.025);
    series_destroy(series);
  }
}

static void weights_are_exponentials_and_land_in_their_bins(void **state) {
  (void)state;
  for (int trial = 0; trial < TRIALS; trial++) {
    const int count = draw_samples(trial);
    WeightHistogram histogram = {.lowest = -2, .width = 1.0 / 16};
    double found[MOST], scaled[MOST];
    const WeightSums sums = SIMD(weights_keeping)(log_w, count, found);
    SIMD(rescale_weights)(found, sums.largest, count, scaled);
    weight_histogram_add(&histogram, log_w, count);
    for (int i = 0; i < count; i++) {
      assert_near(scaled[i] / w[i], 1, 1e-13);
      histogram.counts[(int)fmin(fmax(16 * (log_w[i] + 2), 0), WEIGHT_BINS - 1)]--;
    }
    for (int bin = 0; bin < WEIGHT_BINS; bin++)
      assert_int_equal(histogram.counts[bin], 0);
  }
}

static void impossible_energies_are_refused(void **state) {
  (void)state;
  const double energies[] = {-36, 36, 1e300, -1e300, NAN};
  for (size_t k = 0; k < COUNT_OF(energies); k++) {
    const int count = draw_samples(k);
    LevelSums *level_sums = level_sums_create(&basis.model, (Layout){count, 1, 1});
    energy[integer_in(0, count - 1)] = energies[k];
    assert_false(level_sums_add(level_sums, &(SampleView){NULL, energy, magnetization, NULL, count},
                                NULL, NULL));
    level_sums_destroy(level_sums);
  }
}

int main(void) {
  start_tests();
  basis = (MomentBasis){job_of("model: {name: ising, L: 4, beta: 0.5}").model, -8};
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(pieces_add_up_to_the_whole),
      cmocka_unit_test(independent_samples_have_a_tau_int_of_one_half),
      cmocka_unit_test(weights_are_exponentials_and_land_in_their_bins),
      cmocka_unit_test(impossible_energies_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
