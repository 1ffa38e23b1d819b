/* The tail index, the two phases and reweighting, on samples whose distribution is known. */
#include "support.h"

#include "estimate/phases.h"
#include "estimate/reweight.h"
#include "stats/tail.h"

enum { COUNT = 400000 };
static double log_w[COUNT], energy[COUNT], magnetization[COUNT];

static void the_tail_index_is_found(void **state) {
  (void)state;
  for (int trial = 0; trial < 10; trial++) {
    const double index = 0.1 + uniform();
    for (int i = 0; i < COUNT; i++)
      log_w[i] = 5e4 - index * log(1 - uniform());
    Tail *tail = tail_create(COUNT);
    tail_add(tail, log_w, COUNT);
    assert_near(tail_index(tail), index, 4 * (1 + index) / sqrt(3 * sqrt(COUNT)));
    free(tail);
  }
}

static void a_hopeless_tail_has_an_index_too(void **state) {
  (void)state;
  for (int i = 0; i < COUNT; i++)
    log_w[i] = -60 * log(1 - uniform());
  Tail *tail = tail_create(COUNT);
  tail_add(tail, log_w, COUNT);
  assert_true(tail_index(tail) > 10);
  free(tail);
}

/* Two Gaussians of one width at beta = 1.5, drawn equally often and weighted `odds` to 1. */
static const double LOW = -2500, HIGH = -1700, WIDTH = 110, ODDS = 4, LOG_Z = 3000;

static LevelSums *two_gaussians(double low, double high, double odds) {
  const Job job = job_of("model: {name: potts, states: 12, L: 40, beta: 1.5}");
  for (int i = 0; i < COUNT; i++) {
    const bool ordered = uniform() < 0.5;
    energy[i] = round((ordered ? low : high) + WIDTH * gaussian());
    magnetization[i] = ordered;
    log_w[i] = LOG_Z + log(2 * (ordered ? odds : 1) / (odds + 1));
  }
  LevelSums *level_sums = level_sums_create(&job.model, (Layout){COUNT, 1, 1});
  static const Survey survey = {.transition = {.beta = 1.494,
                                               .ordered = {.energy = -1.56},
                                               .disordered = {.energy = -1.06},
                                               .ordered_phases = 12},
                                .lowest = {.energy = -3200},
                                .hot_energy = -267};
  level_sums_note_draws(level_sums, (Draws){1.5, COUNT, 1, &survey, .log_z = LOG_Z});
  const ScaledWeights weights = {NEW(double, COUNT), LOG_Z + 2};
  for (int i = 0; i < COUNT; i++)
    weights.of[i] = exp(log_w[i] - weights.log_unit);
  assert_true(level_sums_add(level_sums, &(SampleView){log_w, energy, magnetization, NULL, COUNT},
                             &weights, NULL));
  free(weights.of);
  return level_sums;
}

static void assert_agrees(Estimate found, double exact, double largest_error) {
  assert_near(found.value, exact, 4 * found.error);
  assert_true(found.error < largest_error);
}

static void two_peaks_are_measured(void **state) {
  (void)state;
  LevelSums *level_sums = two_gaussians(LOW, HIGH, ODDS);
  const Levels *levels = level_sums_finish(level_sums);
  const Histogram histogram = histogram_of(level_sums, levels);
  const Phases phases = phases_of(level_sums, levels, &histogram);
  assert_true(phases.found);
  assert_agrees(phases.of[PHASES_DISORDERED_WEIGHT], 1 / (ODDS + 1), 1e-3);
  assert_agrees(phases.of[PHASES_LATENT_HEAT], (HIGH - LOW) / 1600, 5e-4);
  assert_agrees(phases.of[PHASES_EQUAL_WEIGHT_BETA], 1.5 + log(12 / ODDS) / (HIGH - LOW), 1e-5);
  const double depth = pow((HIGH - LOW) / 2 / WIDTH, 2) / 2 - log(2);
  assert_near(phases.of[PHASES_INTERFACE_TENSION].value * 80, depth, 0.45); /* bins are coarse */
  level_sums_destroy(level_sums);
}

static void one_peak_is_reweighted_as_far_as_it_reaches(void **state) {
  (void)state;
  LevelSums *level_sums = two_gaussians(LOW, LOW, ODDS);
  const Levels *levels = level_sums_finish(level_sums);
  const Histogram histogram = histogram_of(level_sums, levels);
  assert_false(phases_of(level_sums, levels, &histogram).found);
  const double shift = 1 / WIDTH;
  const Reweighted near = reweight(level_sums, 1.5 + shift, 0.5, NULL);
  assert_true(near.supported);
  assert_agrees(near.log_z, LOG_Z - shift * LOW + 0.5, 4e-3);
  assert_agrees(near.observables[OBSERVABLE_ENERGY], (LOW - WIDTH) / 1600, 5e-4);
  assert_false(reweight(level_sums, 1.5 + 3 * shift, 0.5, NULL).supported);
  /* The transition, at 1.494, lies that way. */
  assert_false(reweight(level_sums, 1.5 - 0.5 * shift, 0.5, NULL).supported);
  level_sums_destroy(level_sums);
}

/* Few energies are kept apart however close they are. Many are merged, and keep their mean. */
static void real_energies_keep_their_moments(void **state) {
  (void)state;
  const Job job = job_of("model: {name: ising, L: 40, beta: 1, J: 0.7312345, field: 0.1414213}");
  for (int distinct = 3; distinct < COUNT; distinct *= 50) {
    double mean = 0, variance = 0;
    for (int i = 0; i < COUNT; i++)
      mean += (energy[i] = -1000 + 3 * cbrt(integer_in(1, distinct))) / COUNT;
    for (int i = 0; i < COUNT; i++)
      variance += pow(energy[i] - mean, 2) / COUNT;
    LevelSums *level_sums = level_sums_create(&job.model, (Layout){COUNT, 1, 1});
    assert_true(level_sums_add(level_sums, &(SampleView){NULL, energy, magnetization, NULL, COUNT},
                               NULL, NULL));
    const Levels *levels = level_sums_finish(level_sums);
    double first = 0, second = 0;
    for (int i = 0; i < levels->count; i++) {
      assert_true(i == 0 || levels->energy[i] > levels->energy[i - 1]);
      first += levels->at[i].count[BY_DRAW] * (levels->energy[i] - mean) / COUNT;
      second += levels->at[i].count[BY_DRAW] * pow(levels->energy[i] - mean, 2) / COUNT;
    }
    assert_true(distinct < 4000 ? levels->count == distinct : levels->count <= 4096);
    assert_near(first, 0, 1e-7);
    assert_near(second / variance, 1, distinct < 4000 ? 1e-9 : 1e-5);
    level_sums_destroy(level_sums);
  }
}

static Phases phases_far_apart(double odds) {
  LevelSums *level_sums = two_gaussians(-2600, -600, odds);
  const Levels *levels = level_sums_finish(level_sums);
  const Histogram histogram = histogram_of(level_sums, levels);
  const Phases phases = phases_of(level_sums, levels, &histogram);
  level_sums_destroy(level_sums);
  return phases;
}

static void an_empty_valley_may_hide_weight(void **state) {
  (void)state;
  assert_near(phases_far_apart(1000).cut, -1600, WIDTH);
  assert_false(phases_far_apart(1e7).found);
}

int main(void) {
  start_tests();
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_tail_index_is_found),
      cmocka_unit_test(an_empty_valley_may_hide_weight),
      cmocka_unit_test(real_energies_keep_their_moments),
      cmocka_unit_test(two_peaks_are_measured),
      cmocka_unit_test(one_peak_is_reweighted_as_far_as_it_reaches),
      cmocka_unit_test(a_hopeless_tail_has_an_index_too),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
