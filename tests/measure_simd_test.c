/* phi4's action and every model's correlator, against their definitions. */
#include "lattice/lattice.h"
#include "measure/correlator.h"
#include "support.h"
#include "update/hmc.h"

static void the_action_is_the_documented_one_in_both_forms(void **state) {
  (void)state;
  for (int trial = 0; trial < 20; trial++) {
    const int L = integer_in(3, 20), N = L * L;
    const double kappa = 0.1 + uniform(), lambda = 2 * uniform(), m2 = (1 - 2 * lambda) / kappa - 4;
    const Job hopping =
        job_of("model: {name: phi4, L: %d, kappa: %.17g, lambda: %.17g}", L, kappa, lambda);
    const Job usual = job_of("model: {name: phi4, L: %d, m2: %.17g, lambda: %.17g}", L, m2,
                             lambda / kappa / kappa);
    LanesRow *chi = gaussian_rows(N), *phi = NEW(LanesRow, N), *force = NEW(LanesRow, N);
    float *single = NEW(float, N);
    double action = 0;
    for (int site = 0; site < N; site++) {
      const double x = single[site] = chi[site].lane[0];
      const double ahead = (double)chi[lattice_neighbour(L, site, 1)].lane[0] +
                           chi[lattice_neighbour(L, site, 3)].lane[0];
      action += -2 * kappa * x * ahead + (1 - 2 * lambda) * x * x + lambda * pow(x, 4);
      phi[site].lane[2] = phi[site].lane[1] = phi[site].lane[0] = (float)(sqrt(kappa) * x);
    }
    const int moved = integer_in(0, N - 1);
    phi[moved].lane[1] += 1e-3F;
    phi[moved].lane[2] -= 1e-3F;
    Measurement measured;
    phi4_type.measure(&hopping.model, chi, &measured);
    assert_near(measured.energy[0], action, 1e-10 * N);
    assert_near(SIMD(field_totals)(&hopping.model, single).action, action, 1e-10 * N);
    phi4_type.measure(&usual.model, phi, &measured);
    assert_near(measured.energy[0], action, 1e-6 * N);
    phi4_type.force(&usual.model, phi, force);
    assert_near(force[moved].lane[0], (measured.energy[2] - measured.energy[1]) / 2e-3, 0.02);
    free(single);
    free(force);
    free(phi);
    free(chi);
  }
}

static double product_of(int states, double a, double b) {
  return states ? (states * (a == b) - 1.0) / (states - 1) : a * b;
}

static double correlator_by_pairs(const Model *model, const float *sites, int t) {
  const int L = lattice_side(&model->lattice);
  double total = 0;
  for (int site = 0; site < L * L; site++)
    for (int i = 0; i < L; i++)
      total += product_of(model->states, sites[site], sites[lattice_site(L, i, site / L + t)]) +
               product_of(model->states, sites[site], sites[lattice_site(L, site % L + t, i)]);
  return total / (2 * L * L);
}

static void the_correlator_sums_over_pairs_of_sites(void **state) {
  (void)state;
  for (int trial = 0; trial < 21; trial++) {
    const int L = trial < 20 ? integer_in(3, 20) : 260, lane = integer_in(0, LANES_TILE - 1);
    const Job job =
        trial % 2 ? job_of("model: {name: potts, states: %d, L: %d, beta: 1}", integer_in(2, 9), L)
                  : job_of("model: {name: phi4, L: %d, m2: 1, lambda: 0}", L);
    const Model *model = &job.model;
    LanesRow *sites = gaussian_rows(L * L), *rows = NEW(LanesRow, correlator_rows(model));
    float *single = NEW(float, (L * L)), found[LANES_TILE][131], *results[LANES_TILE];
    for (int l = 0; l < LANES_TILE; l++) {
      results[l] = found[l];
      for (int site = 0; model->states && site < L * L; site++)
        sites[site].lane[l] = (float)integer_in(1, model->states);
    }
    for (int site = 0; site < L * L; site++)
      single[site] = sites[site].lane[lane];
    SIMD(correlator_take_tile)(model, sites, rows);
    SIMD(correlator_take_one)(model, single, (lane + 1) % LANES_TILE, rows);
    SIMD(correlator_finish)(model, rows, LANES_TILE, results);
    for (int t = L / 2; t >= (L > 20 ? L / 2 : 0); t--) {
      const double expected = correlator_by_pairs(model, single, t);
      assert_near(found[lane][t], expected, 1e-5);
      assert_near(found[(lane + 1) % LANES_TILE][t], expected, 1e-5);
    }
    free(single);
    free(rows);
    free(sites);
  }
}

static void normal_numbers_are_normal_and_independent(void **state) {
  (void)state;
  enum { BLOCKS = 1 << 14, SIDE = 32 };
  double seen[SIDE * SIDE] = {0}, p[SIDE * SIDE];
  for (uint32_t block = 0; block < BLOCKS; block++) {
    LanesRow rows[4];
    SIMD(random_normals)(&(LanesStream){1, LANES_FOR_SAMPLING, 0}, block, rows);
    for (int k = 0; k < 4; k += 2)
      for (int l = 0; l < LANES_TILE; l++)
        seen[(int)(SIDE * erfc(rows[k].lane[l] / M_SQRT2) / 2) * SIDE +
             (int)(SIDE * erfc(rows[k + 1].lane[l] / M_SQRT2) / 2)]++;
  }
  for (int i = 0; i < SIDE * SIDE; i++)
    p[i] = 1.0 / (SIDE * SIDE);
  assert_counts_follow(seen, p, SIDE * SIDE, 2.0 * BLOCKS * LANES_TILE);
}

int main(void) {
  start_tests();
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_action_is_the_documented_one_in_both_forms),
      cmocka_unit_test(the_correlator_sums_over_pairs_of_sites),
      cmocka_unit_test(normal_numbers_are_normal_and_independent),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
