/* The survey, against enumeration and against what is known of solved models. */
#include "support.h"

#include "survey/configuration.h"
#include "survey/probes.h"
#include "survey/survey.h"

static Model model_of(const char *keys) {
  return job_of("{model: {%s}, sampler: {name: metropolis}}", keys).model;
}

static Survey survey_by(const char *keys) {
  const Model model = model_of(keys);
  return survey_of(&model);
}

static Survey potts(int Q, int L, double beta) {
  char keys[80];
  snprintf(keys, sizeof keys, "name: potts, states: %d, L: %d, beta: %g", Q, L, beta);
  return survey_by(keys);
}

typedef struct {
  double lowest, lowest_count, mean;
} Spectrum;

static Spectrum enumerate(const Model *model) {
  const int sites = model_sites(model), values = model->values.count;
  const int64_t count = (int64_t)pow(values, sites);
  LanesRow *tile = NEW(LanesRow, sites);
  Spectrum spectrum = {.lowest = INFINITY};
  for (int64_t first = 0; first < count; first += LANES_TILE) {
    for (int l = 0; l < LANES_TILE; l++) {
      int64_t rest = first + l;
      for (int site = 0; site < sites; site++, rest /= values)
        tile[site].lane[l] = (float)model->values.of[rest % values];
    }
    Measurement measured;
    model_measure(model, tile, &measured);
    for (int l = 0; l < MIN(count - first, LANES_TILE); l++) {
      if (measured.energy[l] < spectrum.lowest - 1e-9)
        spectrum = (Spectrum){measured.energy[l], 0, spectrum.mean};
      spectrum.lowest_count += measured.energy[l] < spectrum.lowest + 1e-9;
      spectrum.mean += measured.energy[l] / (double)count;
    }
  }
  free(tile);
  return spectrum;
}

static void finds_the_lowest_state_of_any_small_model(void **state) {
  (void)state;
  for (int trial = 0; trial < 150; trial++) {
    const Model model = job_of("%s", random_discrete_model(16, 1e5)).model;
    const Survey survey = survey_of(&model);
    const Spectrum exact = enumerate(&model);
    float lowest[16];
    survey_lowest_state(&model, lowest);
    assert_near(survey.lowest.energy, exact.lowest, 1e-6);
    assert_near(configuration_measure(&model, lowest).energy, exact.lowest, 1e-6);
    assert_near(survey.hot_energy, exact.mean, 1e-6);
    assert_true(survey.lowest_count >= 1 && survey.lowest_count <= exact.lowest_count);
    for (int k = 0; k < survey.excitation_count; k++)
      assert_true(survey.excitations[k].change.energy > 0 && survey.excitations[k].count > 0);
  }
}

static void repeats_an_order_over_a_large_lattice(void **state) {
  (void)state;
  const Model stripes =
      model_of("name: spins, L: 100, beta: 1, values: [-1, 1], terms: {nearest: {clusters: [[[0, "
               "0], [1, 0]], [[0, 0], [0, 1]]]}, "
               "diagonal: {J: -1, clusters: [[[0, 0], [1, 1]], [[0, 0], [1, -1]]]}}");
  const Model thirds =
      model_of("name: ising, lattice: triangular, L: 75, beta: 1, J: -1, field: 3");
  float *lowest = NEW(float, 100 * 100);
  survey_lowest_state(&stripes, lowest);
  assert_near(configuration_measure(&stripes, lowest).energy, -2 * 100 * 100, 0);
  assert_near(configuration_images(&stripes, lowest), 4, 0);
  survey_lowest_state(&thirds, lowest);
  assert_near(configuration_measure(&thirds, lowest).energy, -2 * 75 * 75, 0);
  assert_near(configuration_images(&thirds, lowest), 3, 0);
  free(lowest);
}

static void assert_excitation(const Excitation *one, double count, double energy, double m) {
  assert_near(one->count, count, 1e-9 * count);
  assert_near(one->change.energy, energy, 1e-4 * energy);
  assert_near(one->change.magnetization, m, 1e-4 * fabs(m));
}

static void counts_excitations(void **state) {
  (void)state;
  const Survey large = survey_by("name: ising, L: 200, beta: 1");
  assert_near(large.lowest.energy, -80000, 1e-6);
  assert_near(large.excitation_count, 6, 0);
  assert_excitation(&large.excitations[0], 40000, 8, -2.0 / 40000);
  assert_excitation(&large.excitations[1], 80000, 12, -4.0 / 40000);
  assert_excitation(&large.excitations[2], 40000, 16, -8.0 / 40000);
  assert_excitation(&large.excitations[3], 400, 800, -0.01);
  assert_excitation(&large.excitations[4], 400, 800, -1);
  assert_excitation(&large.excitations[5], 10000, 20, -8.0 / 40000); /* four in a row */

  const Survey open = survey_by("name: ising, L: 5, beta: 1, boundary: open");
  assert_excitation(&open.excitations[0], 4, 4, -0.08);
  assert_excitation(&open.excitations[1], 12, 6, -0.08);
  assert_excitation(&open.excitations[2], 9, 8, -0.08);

  const Survey colours = potts(5, 4, 1),
               wells = survey_by("name: phi4, L: 4, kappa: 0.9, lambda: 10000");
  assert_near(colours.lowest_count, 5, 0);
  assert_excitation(&colours.excitations[0], 64, 4, -1.25 / 16);
  assert_excitation(&wells.excitations[0], 16, 14.4, -0.125);
}

static void tells_order_from_disorder(void **state) {
  (void)state;
  for (int L = 4; L <= 256; L *= 4) {
    for (int x = -1; x <= 1; x++) {
      char keys[80];
      snprintf(keys, sizeof keys, "name: ising, L: %d, beta: %g", L,
               0.4406868 * (1 + 0.6 * x / MIN(L, 64)));
      assert_int_equal(survey_by(keys).is_ordered, x > 0);
    }
  }
  assert_false(potts(64, 8, 2.1).is_ordered); /* though a cold chain stays ordered */
  assert_true(potts(64, 8, 2.3).is_ordered);
  assert_false(potts(64, 8, 0.5).is_ordered);
  assert_true(survey_by("name: phi4, L: 16, m2: -4, lambda: 3").is_ordered);
  assert_false(survey_by("name: phi4, L: 16, m2: -4, lambda: 5").is_ordered);
  assert_false(survey_by("name: phi4, L: 8, m2: 0.001, lambda: 0").is_ordered);
}

/* Baxter, J. Phys. C 6, L445. Each of the Q ordered phases weighs as much as the other at beta_c.
 */
static void locates_the_potts_transition(void **state) {
  (void)state;
  const int cases[][2] = {{8, 11}, {10, 18}, {16, 7}, {24, 13}, {40, 5}, {64, 12}, {14, 70}};
  for (size_t k = 0; k < COUNT_OF(cases); k++) {
    const double Q = cases[k][0], sites = cases[k][1] * cases[k][1], theta = acosh(sqrt(Q) / 2);
    const Transition found = potts(cases[k][0], cases[k][1], 1).transition;
    double latent = 2 * (1 + 1 / sqrt(Q)) * tanh(theta / 2);
    for (int n = 1; n < 100; n++)
      latent *= pow(tanh(n * theta), 2);
    const double gap = found.disordered.energy - found.ordered.energy;
    /* All three limits are those of an infinite lattice, and a small one is a little off. */
    assert_near((found.beta - log(1 + sqrt(Q))) * gap * sites, -log(Q), found.slack + 0.25);
    assert_true(found.slack < fmax(1, sites / 400));
    assert_near(transition_parting(&found), -1 - 1 / sqrt(Q), 1 / sqrt(sites));
    assert_near(gap, latent, 2 / sqrt(sites));
    assert_near(found.ordered_phases, Q, 0);
  }
}

static void finds_no_transition_where_it_is_continuous(void **state) {
  (void)state;
  for (int Q = 2; Q <= 4; Q++)
    for (int L = 3; L <= 17; L += 1 + L / 5)
      assert_true(isnan(potts(Q, L, 1).transition.beta));
  const char *const others[] = {
      "name: ising, L: 64, beta: 1", "name: ising, L: 8, beta: 1, dimensions: 3",
      "name: potts, states: 64, L: 200, beta: 1, dimensions: 1",
      "name: ising, lattice: triangular, L: 24, beta: 1, J: -1",
      "name: ising, L: 48, beta: 1, J: -1, field: 3.9" /* its hot chains freeze among domains */};
  for (size_t k = 0; k < COUNT_OF(others); k++)
    assert_true(isnan(survey_by(others[k]).transition.beta));
}

static void weighs_only_witnesses_out_of_reach(void **state) {
  (void)state;
  Probes probes = {.witnesses = {{1, -30, 1000, {.energy = -500, .magnetization = 0.25}},
                                 {1, -30, 1000 + log(2), {.energy = -503, .magnetization = 1}},
                                 {1, -2, 1005, {.energy = -500}}}};
  const LostValleys lost = probes_lost_valleys(&probes, 2, 1000, 1002);
  assert_near(lost.share, 0.75, 1e-12);
  assert_near(lost.mean.energy, -502, 1e-9);
  assert_near(lost.mean.magnetization, 0.75, 1e-12);
  assert_near(probes_lost_valleys(&probes, 2, 1000, 1040).share, 0, 0);
}

int main(void) {
  start_tests();
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(finds_the_lowest_state_of_any_small_model),
      cmocka_unit_test(repeats_an_order_over_a_large_lattice),
      cmocka_unit_test(counts_excitations),
      cmocka_unit_test(tells_order_from_disorder),
      cmocka_unit_test(locates_the_potts_transition),
      cmocka_unit_test(finds_no_transition_where_it_is_continuous),
      cmocka_unit_test(weighs_only_witnesses_out_of_reach),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
