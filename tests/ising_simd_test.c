#include "support.h"

#include "model/ising/ising.h"

static const double CRITICAL = 0.44068679350977147;

static ExactResults kaufman(int L, double beta) {
  ExactResults exact;
  ising_kaufman(L, beta, &exact);
  return exact;
}

static void kaufman_matches_independent_values(void **state) {
  (void)state;
  const struct {
    int L;
    double beta, log_z, energy, specific_heat, entropy;
  } known[] = {
      {4, 0.44, 15.5047265387, -1.5628470281, 0.7846515491, 0.2813927163},
      {8, 0.3, 50.6093304982, -0.7124673727, 0.3113783504, 0.5770305772},
      {16, 0.44, 238.387247204, -1.4477434648, 1.5059886025, 0.2941930599},
      {16, 0.6, 310.487038590, -1.9090861749, 0.3134454575, 0.0673882896},
      {32, CRITICAL, 952.648079549, -1.4336584662, 1.8467675900, 0.2985260378},
      {256, CRITICAL, 60929.1575389, -1.4166449542, 2.8797862552, 0.3054084402},
  };
  for (size_t k = 0; k < COUNT_OF(known); k++) {
    const ExactResults exact = kaufman(known[k].L, known[k].beta);
    assert_near(exact.log_z / known[k].log_z, 1, 1e-11);
    assert_near(exact.energy, known[k].energy, 1e-10);
    assert_near(exact.specific_heat, known[k].specific_heat, 1e-9);
    assert_near(exact.entropy, known[k].entropy, 1e-10);
  }
}

/* This tests the energy kernel and the formula against each other. */
static void kaufman_matches_enumeration(void **state) {
  (void)state;
  for (int trial = 0; trial < 24; trial++) {
    const Model model = job_of("model: {name: ising, L: %d, beta: %.17g}", 3 + trial % 2,
                               trial < 2 ? 0 : 2 * pow(uniform(), 2))
                            .model;
    const int N = model_sites(&model);
    double z = 0, e = 0, e2 = 0;
    for (int first = 0; first < 1 << N; first += LANES_TILE) {
      LanesRow spins[16];
      Measurement measured;
      enumerate_sites(&model, first, spins);
      model_measure(&model, spins, &measured);
      for (int l = 0; l < LANES_TILE; l++) {
        const double excess = measured.energy[l] + 2 * N, w = exp(-model.beta * excess);
        z += w, e += w * excess, e2 += w * excess * excess;
        assert_near(measured.magnetization[l], 1 - 2.0 * __builtin_popcount(first + l) / N, 1e-15);
      }
    }
    const ExactResults exact = kaufman(lattice_side(&model.lattice), model.beta);
    assert_near(exact.log_z, log(z) + 2 * N * model.beta, 1e-10);
    assert_near(exact.energy, e / z / N - 2, 1e-10);
    assert_near(exact.specific_heat, pow(model.beta, 2) * (e2 / z - pow(e / z, 2)) / N, 1e-9);
  }
}

/* Onsager's ln Z per site, by the midpoint rule */
static double onsager(double beta) {
  enum { POINTS = 4000 };
  const double k = 2 * sinh(2 * beta) / pow(cosh(2 * beta), 2);
  double sum = 0;
  for (int i = 0; i < POINTS; i++)
    sum += log((1 + sqrt(1 - pow(k * sin(M_PI * (i + 0.5) / POINTS), 2))) / 2);
  return log(2 * cosh(2 * beta)) + sum / (2 * POINTS);
}

static void kaufman_is_stable_on_large_lattices(void **state) {
  (void)state;
  const double N = 4096.0 * 4096, h = 1e-5, betas[] = {1e-4, 0.1, 0.43, 0.45, 1, 2, 100};
  for (size_t k = 0; k < COUNT_OF(betas); k++) {
    const double b = betas[k], both_phases = b > CRITICAL ? M_LN2 : 0;
    const ExactResults exact = kaufman(4096, b);
    assert_near(exact.log_z, N * onsager(b) + both_phases, 1e-5);
    assert_near(exact.energy, (onsager(b - h) - onsager(b + h)) / (2 * h), 1e-7);
  }
  const ExactResults critical = kaufman(4096, CRITICAL);
  assert_near(critical.energy, -M_SQRT2 - 0.62244 / 4096, 1e-7); /* Ferdinand and Fisher, 1969 */
  assert_near(critical.specific_heat, 0.494539 * log(4096) + 0.138150, 1e-4);
}

int main(void) {
  start_tests();
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(kaufman_matches_independent_values),
      cmocka_unit_test(kaufman_matches_enumeration),
      cmocka_unit_test(kaufman_is_stable_on_large_lattices),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
