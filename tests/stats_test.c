#include "support.h"

#include "analysis/verdict.h"
#include "estimate/nmcmc.h"

#include "stats/replicas.h"

static Job job;
static MomentBasis basis;

static void merged_weights_equal_pooled_weights(void **state) {
  (void)state;
  for (int trial = 0; trial < 200; trial++) {
    double log_w[64];
    const double centre = 1e5 * gaussian(), spread = pow(10, integer_in(-2, 3));
    const int count = integer_in(2, 64), cut = integer_in(0, count);
    for (int i = 0; i < count; i++)
      log_w[i] = centre + spread * gaussian();
    const WeightSums whole = weights_of(log_w, count), rest = weights_of(log_w + cut, count - cut);
    WeightSums merged = weights_of(log_w, cut);
    weights_merge(&merged, &rest);
    assert_near(merged.mean, whole.mean, 1e-9);
    assert_near(weights_variance(&merged) / weights_variance(&whole), 1, 1e-6);
    assert_near(weights_ess(&merged), weights_ess(&whole), 1e-12);
  }
}

static void tau_int_of_ar1_series(void **state) {
  (void)state;
  const struct {
    double tau;
    int count, replicas;
  } cases[] = {
      {0.5, 50000, 1}, {4, 400000, 1}, {60, 3000001, 1}, {10, 800003, 8}, {500, 40000000, 2}};
  for (size_t k = 0; k < COUNT_OF(cases); k++) {
    const double tau = cases[k].tau, rho = (2 * tau - 1) / (2 * tau + 1);
    enum { PIECE = 777 };
    double x[8], pending[PIECE], zeros[PIECE] = {0};
    int waiting = 0;
    Series *series = series_create(&basis, cases[k].count, cases[k].replicas);
    for (int i = 0; i < cases[k].count; i++) {
      double *own = &x[i % cases[k].replicas];
      *own = i < cases[k].replicas ? gaussian() : rho * *own + sqrt(1 - rho * rho) * gaussian();
      pending[waiting++] = 1000 + 16 * *own;
      if (waiting == 1 + i % PIECE || waiting == PIECE || i + 1 == cases[k].count) {
        series_add(series, pending, zeros, waiting);
        waiting = 0;
      }
    }
    const ChainEstimate energy = series_estimate(series, OBSERVABLE_ENERGY, 0);
    const double error = sqrt(2 * tau / cases[k].count);
    assert_near(energy.tau_int / tau, 1, 0.08);
    assert_near(energy.estimate.error / error, 1, 0.05);
    assert_near(energy.estimate.value, 1000.0 / 16, 4 * error);
    const Autocorrelation found = series_autocorrelation(series, tau);
    assert_near(found.energy[1], pow(rho, found.step), 0.02);
    /* x^2 decays as rho^2 */
    const ChainEstimate heat = series_estimate(series, OBSERVABLE_SPECIFIC_HEAT, 0);
    assert_near(heat.tau_int / (0.5 * (1 + rho * rho) / (1 - rho * rho)), 1, 0.08);
    series_destroy(series);
  }
}

typedef struct {
  double sum, squares;
} Pulls;

static void add_pull(Pulls *pulls, Estimate estimate, double exact) {
  const double pull = (estimate.value - exact) / estimate.error;
  pulls->sum += pull;
  pulls->squares += pull * pull;
}

/* Draws x from N(0, 1) for the target Z exp(-(x - SHIFT)^2 / 2), with E = 16 x and m = cos x. Every
 * other run has a control variate. */
static void errors_are_calibrated(void **state) {
  (void)state;
  enum { RUNS = 400, COUNT = 20000 };
  const double SHIFT = 0.6, LOG_Z = 6e4;
  static double log_w[COUNT], energy[COUNT], magnetization[COUNT], control[COUNT];
  const double m2 = (1 + exp(-2) * cos(2 * SHIFT)) / 2;
  const double m4 = (3 + 4 * exp(-2) * cos(2 * SHIFT) + exp(-8) * cos(4 * SHIFT)) / 8;
  const double exact[OBSERVABLE_COUNT] = {SHIFT, NAN, 4, NAN, 1 - m4 / (3 * m2 * m2)};
  Pulls pulls[2 + 2 * OBSERVABLE_COUNT] = {0};
  double ess = 0, acceptance = 0;
  for (int run = 0; run < RUNS; run++) {
    for (int i = 0; i < COUNT; i++) {
      const double x = gaussian();
      log_w[i] = LOG_Z + SHIFT * x - SHIFT * SHIFT / 2;
      energy[i] = 16 * x;
      magnetization[i] = cos(x);
      control[i] = 3 * x + gaussian();
    }
    Nis *nis = nis_create(&basis, (Layout){COUNT, 1, 1});
    Nmcmc chain = nmcmc_start(run);
    Series *series = series_create(&basis, COUNT, 1);
    for (int first = 0, count = 0; first < COUNT; first += count) {
      count = integer_in(1, COUNT - first);
      const SampleView view = {log_w + first, energy + first, magnetization + first,
                               run % 2 ? control + first : NULL, count};
      nis_add(nis, &view, NULL);
      int32_t places[COUNT];
      SIMD(nmcmc_decide)(&chain, view.log_w, count, places);
      nmcmc_measure(&chain, &view, places, series);
    }
    const NisResult result = nis_result(nis);
    add_pull(&pulls[0], result.log_z, LOG_Z);
    add_pull(&pulls[1], result.entropy, LOG_Z / 16 + 0.5 * SHIFT);
    for (Observable k = 0; k < OBSERVABLE_COUNT; k += 2) {
      const double slowest = weights_slowest_mode(&result.weights);
      add_pull(&pulls[2 + k], result.observables[k], exact[k]);
      add_pull(&pulls[3 + k], series_estimate(series, k, slowest).estimate, exact[k]);
    }
    ess += weights_ess(&result.weights) / RUNS;
    acceptance += nmcmc_acceptance(&chain) / RUNS;
    series_destroy(series);
    free(nis);
  }
  for (int k = 0; k < 8; k++) {
    assert_near(pulls[k].sum / RUNS, 0, 0.2);
    assert_near(sqrt(pulls[k].squares / RUNS), 1, 0.13);
  }
  assert_near(ess, exp(-SHIFT * SHIFT), 0.003);
  assert_near(acceptance, erfc(SHIFT / 2), 0.003);
}

/* On two states rho(t) = lambda^t, with lambda = 1 - 1 / w_max. */
static void tau_int_of_an_independence_sampler(void **state) {
  (void)state;
  enum { COUNT = 1 << 21 };
  static double log_w[COUNT], energy[COUNT], magnetization[COUNT];
  static int32_t places[COUNT];
  for (int trial = 0; trial < 3; trial++) {
    const double q = 0.2 * pow(0.2, trial), p = 0.5, lambda = 1 - q / p;
    for (int i = 0; i < COUNT; i++) {
      energy[i] = uniform() < q ? 16 : 0;
      log_w[i] = energy[i] > 0 ? log(p / q) : log((1 - p) / (1 - q));
    }
    Nmcmc chain = nmcmc_start(trial);
    Series *series = series_create(&basis, COUNT, 1);
    SIMD(nmcmc_decide)(&chain, log_w, COUNT, places);
    nmcmc_measure(&chain, &(SampleView){log_w, energy, magnetization, NULL, COUNT}, places, series);
    const WeightSums weights = weights_of(log_w, COUNT);
    const ChainEstimate found =
        series_estimate(series, OBSERVABLE_ENERGY, weights_slowest_mode(&weights));
    assert_near(found.tau_int / (0.5 * (1 + lambda) / (1 - lambda)), 1, 0.08);
    assert_near(weights_slowest_mode(&weights) * -log(lambda), 1, 0.01);
    assert_near(found.estimate.value, p, 4 * found.estimate.error);
    series_destroy(series);
  }
}

static void chi_square_has_its_tabulated_tails(void **state) {
  (void)state;
  static const double five_percent[] = {3.841459, 5.991465, 7.814728, 9.487729, 11.070498};
  for (int degrees = 1; degrees <= 5; degrees++) {
    const double gap = sqrt(five_percent[degrees - 1] / 2);
    const Estimate values[6] = {{7 - gap, 1}, {7 + gap, 1}, {7, 2}, {7, 3}, {7, 1}, {7, 1}};
    Replica replicas[6];
    for (int k = 0; k < 6; k++)
      replicas[k] = (Replica){values[k], .samples = 1, .method = k};
    assert_near(replicas_average(replicas, degrees + 1).p_value, 0.05, 1e-6);
  }
}

static NisResult nis_of_constant_samples(double last_log_w) {
  enum { COUNT = 1000 };
  double log_w[COUNT] = {[COUNT - 1] = last_log_w}, energy[COUNT], magnetization[COUNT];
  for (int i = 0; i < COUNT; i++)
    energy[i] = -32, magnetization[i] = 1;
  Nis *nis = nis_create(&basis, (Layout){COUNT, 1, 1});
  nis_add(nis, &(SampleView){log_w, energy, magnetization, NULL, COUNT}, NULL);
  const NisResult result = nis_result(nis);
  free(nis);
  return result;
}

/* All members of a population share one weight and energy, so it is worth one sample. */
static void populations_are_left_out_whole(void **state) {
  (void)state;
  enum { POPULATIONS = 60, SIZE = 70, COUNT = POPULATIONS * SIZE };
  static double log_w[COUNT], energy[COUNT], magnetization[COUNT];
  double own_log_w[POPULATIONS], own_energy[POPULATIONS];
  for (int p = 0; p < POPULATIONS; p++) {
    own_log_w[p] = 0.3 * gaussian();
    own_energy[p] = gaussian();
    for (int i = p * SIZE; i < (p + 1) * SIZE; i++)
      log_w[i] = own_log_w[p], energy[i] = own_energy[p], magnetization[i] = 1;
  }
  Nis *members = nis_create(&basis, (Layout){COUNT, 1, SIZE}),
      *single = nis_create(&basis, (Layout){POPULATIONS, 1, 1});
  nis_add(members, &(SampleView){log_w, energy, magnetization, NULL, COUNT}, NULL);
  nis_add(single, &(SampleView){own_log_w, own_energy, magnetization, NULL, POPULATIONS}, NULL);
  const NisResult found = nis_result(members), expected = nis_result(single);
  assert_near(found.log_z.error, expected.log_z.error, 1e-12);
  assert_near(found.observables[OBSERVABLE_ENERGY].error,
              expected.observables[OBSERVABLE_ENERGY].error, 1e-12);
  assert_near(weights_ess(&found.blocks), weights_ess(&expected.weights), 1e-12);
  free(members);
  free(single);
}

static void a_frozen_run_still_has_errors(void **state) {
  (void)state;
  NisResult result = nis_of_constant_samples(0);
  const MomentBasis cold = {job_of("model: {name: ising, L: 4, beta: 1.25}").model, 0};
  const Survey survey = survey_of(&cold.model);
  const Unseen unseen = unseen_of(&cold, &result.means, (Draws){1.25, 1000, 1, .survey = &survey});
  nis_add_doubts(&result, &unseen);
  /* The count of flipped spins scatters by the root of its mean; larger droplets add the rest. */
  const double scatter = sqrt(1000 * 16 * exp(-10)) / 1000 * 8 / 16;
  assert_near(result.observables[OBSERVABLE_ENERGY].error / scatter, 1.3, 0.3);
  assert_near(result.log_z.error, 3.5e-3, 1e-6);
  Verdict verdict = {0};
  verdict_on_weights(&verdict, &result.weights, NAN, &job);
  assert_int_equal(verdict.count, 0);
}

static void one_dominant_weight_is_unreliable(void **state) {
  (void)state;
  const double log_weights[] = {log(70), 2000};
  for (size_t k = 0; k < COUNT_OF(log_weights); k++) {
    const NisResult result = nis_of_constant_samples(log_weights[k]);
    Verdict verdict = {0};
    verdict_on_weights(&verdict, &result.weights, NAN, &job);
    assert_int_equal(verdict.count, 1);
    assert_true(isfinite(result.log_z.error) && result.log_z.error > 0.05);
  }
}

int main(void) {
  start_tests();
  job = job_of("model: {name: ising, L: 4, beta: 0.5}");
  basis.model = job.model;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(merged_weights_equal_pooled_weights),
      cmocka_unit_test(tau_int_of_ar1_series),
      cmocka_unit_test(errors_are_calibrated),
      cmocka_unit_test(tau_int_of_an_independence_sampler),
      cmocka_unit_test(chi_square_has_its_tabulated_tails),
      cmocka_unit_test(populations_are_left_out_whole),
      cmocka_unit_test(a_frozen_run_still_has_errors),
      cmocka_unit_test(one_dominant_weight_is_unreliable),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
