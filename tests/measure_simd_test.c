/* phi4's action and every model's correlator, against their definitions. */
#include "support.h"

#include "kernel/random.h"
#include "measure/correlator.h"
#include "model/field.h"

#include <complex.h>

static Model phi4_on(const Lattice *lattice, const char *key, double value, double lambda) {
  return job_of("model: {name: phi4, %s, %s: %.17g, lambda: %.17g}", lattice_keys(lattice), key,
                value, lambda)
      .model;
}

/* Of lane 0. */
typedef struct {
  double products, gradients; /* over bonds */
  double sum, squares, fourths;
} FieldSums;

static FieldSums field_sums(const Lattice *lattice, const LanesRow *phi) {
  FieldSums sums = {0};
  Offset steps[MAX_BONDS];
  for (int site = 0; site < lattice_sites(lattice); site++) {
    const double x = phi[site].lane[0];
    for (int bond = 0; bond < plain_bonds(lattice, steps); bond++) {
      const int other = plain_shifted(lattice, site, steps[bond]);
      sums.products += other == OUTSIDE ? 0 : x * phi[other].lane[0];
      sums.gradients += other == OUTSIDE ? 0 : pow(x - phi[other].lane[0], 2);
    }
    sums.sum += x;
    sums.squares += x * x;
    sums.fourths += pow(x, 4);
  }
  return sums;
}

static void the_action_is_the_documented_one_in_both_forms(void **state) {
  (void)state;
  for (int trial = 0; trial < 100; trial++) {
    const Lattice lattice =
        trial < 20 ? lattice_square_torus(integer_in(3, 20)) : random_lattice(400);
    const int N = lattice_sites(&lattice), moved = integer_in(0, N - 1);
    const double kappa = 0.1 + uniform(), lambda = 0.01 + 2 * uniform(), m2 = 3 * gaussian();
    const Model forms[] = {phi4_on(&lattice, "kappa", kappa, lambda),
                           phi4_on(&lattice, "m2", m2, lambda)};
    LanesRow *phi = gaussian_rows(N), *force = NEW(LanesRow, N);
    const FieldSums sums = field_sums(&lattice, phi);
    const double actions[] = {-2 * kappa * sums.products + (1 - 2 * lambda) * sums.squares +
                                  lambda * sums.fourths,
                              sums.gradients + m2 * sums.squares + lambda * sums.fourths};
    for (int site = 0; site < N; site++)
      phi[site].lane[2] = phi[site].lane[1] = phi[site].lane[0];
    phi[moved].lane[1] += 1e-3F;
    phi[moved].lane[2] -= 1e-3F;
    for (size_t k = 0; k < COUNT_OF(forms); k++) {
      Measurement measured;
      model_measure(&forms[k], phi, &measured);
      assert_near(measured.energy[0], actions[k], 1e-10 * N);
      assert_near(measured.magnetization[0], sums.sum / N, 1e-14);
      assert_near(measured.columns[0][0], sums.squares / N, 1e-14);
      SIMD(field_force)(&forms[k], phi, force);
      assert_near(force[moved].lane[0],
                  (measured.energy[2] - measured.energy[1]) /
                      ((double)phi[moved].lane[1] - phi[moved].lane[2]),
                  1e-3);
    }
    free(force);
    free(phi);
  }
}

static double complex phase_at(const Model *model, int wave, Offset place) {
  const double *k = model->order.k[wave];
  return cexp(2 * M_PI * I * (k[0] * place.of[0] + k[1] * place.of[1] + k[2] * place.of[2]));
}

static double product_of(const Model *model, const float *sites, int a, int b) {
  const int Q = model->values.count;
  if (model->sites == SITES_COLOURS)
    return (Q * (sites[a] == sites[b]) - 1.0) / (Q - 1);
  double phases = 0;
  for (int wave = 0; wave < model->order.count; wave++)
    phases += order_is_uniform(&model->order)
                  ? 1
                  : creal(phase_at(model, wave, plain_place(&model->lattice, a)) /
                          phase_at(model, wave, plain_place(&model->lattice, b)));
  return phases * sites[a] * sites[b];
}

static double correlator_by_pairs(const Model *model, const float *sites, int t) {
  const CorrelatorAxes axes = correlator_axes(model);
  const int N = model_sites(model), *side = model->lattice.side;
  const int strides[] = {1, side[0], side[0] * side[1]};
  double total = 0;
  for (int k = 0; k < axes.count; k++) {
    const int stride = strides[axes.of[k]], L = side[axes.of[k]];
    for (int site = 0; site < N; site++)
      for (int i = 0; i < N / L; i++)
        total += product_of(model, sites, site,
                            i % stride + stride * ((site / stride + t) % L + i / stride * L));
  }
  return total / (axes.count * N);
}

static void check_correlator(const Model *model, int shortest_checked) {
  const int N = model_sites(model), length = correlator_length(model),
            lane = integer_in(0, LANES_TILE - 1);
  LanesRow *sites = random_sites(model);
  float *single = NEW(float, N), *found = NEW(float, (2 * length)), *results[LANES_TILE] = {0};
  Correlator *correlator = correlator_create(model);
  results[lane] = found;
  SIMD(correlator_take_tile)(correlator, sites);
  SIMD(correlator_finish)(correlator, results);
  for (int l = 0; l <= lane; l++) {
    for (int site = 0; site < N; site++)
      single[site] = sites[site].lane[l];
    SIMD(correlator_take_one)(correlator, single, l);
  }
  results[lane] = found + length;
  SIMD(correlator_finish)(correlator, results);
  for (int t = shortest_checked; t < length; t++) {
    const double expected = correlator_by_pairs(model, single, t);
    assert_near(found[t], expected, 1e-5);
    assert_near(found[length + t], expected, 1e-5);
  }
  correlator_destroy(correlator);
  free(found);
  free(single);
  free(sites);
}

static void the_correlator_sums_over_pairs_of_sites(void **state) {
  (void)state;
  for (int trial = 0; trial < 21; trial++) {
    const int L = trial < 20 ? integer_in(3, 20) : 260;
    const Job job =
        trial % 2 ? job_of("model: {name: potts, states: %d, L: %d, beta: 1}", integer_in(2, 9), L)
                  : job_of("model: {name: phi4, L: %d, m2: 1, lambda: 0}", L);
    check_correlator(&job.model, L > 20 ? L / 2 : 0);
  }
}

static void the_correlator_follows_any_lattice_and_order(void **state) {
  (void)state;
  for (int trial = 0; trial < 200; trial++) {
    const Lattice lattice = random_lattice(100);
    const Model model = trial % 5 ? job_of("%s", random_discrete_model(100, INFINITY)).model
                                  : phi4_on(&lattice, "m2", 1, 1);
    if (model.lattice.boundary != BOUNDARY_OPEN)
      check_correlator(&model, 0);
  }
}

static void the_correlator_averages_only_over_equivalent_axes(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"ising, L: 4", "yx"},
      {"ising, L: 4, lattice: triangular", "yx"},
      {"ising, L: 4, dimensions: 3", "zyx"},
      {"ising, L: 4, dimensions: 3, boundary: cylinder", "yx"},
      {"ising, shape: 4x6", "y"},
      {"ising, shape: 4x6, boundary: cylinder", "x"},
      {"ising, shape: 6x4x6", "zx"},
      {"ising, L: 4, order: [[0.5, 0]]", "x"},
      {"ising, L: 4, order: [[0.5, 0], [0, 0.5]]", "yx"},
      {"spins, L: 4, terms: {a: {clusters: [[[0, 0], [0, 1]]]}}", "x"},
  };
  for (size_t k = 0; k < COUNT_OF(cases); k++) {
    const Job job = job_of("model: {beta: 1, name: %s}", cases[k][0]);
    const CorrelatorAxes axes = correlator_axes(&job.model);
    char names[MAX_DIMENSIONS + 1] = "";
    for (int i = 0; i < axes.count; i++)
      names[i] = "xyz"[axes.of[i]];
    assert_string_equal(names, cases[k][1]);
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
      cmocka_unit_test(the_correlator_follows_any_lattice_and_order),
      cmocka_unit_test(the_correlator_averages_only_over_equivalent_axes),
      cmocka_unit_test(normal_numbers_are_normal_and_independent),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
