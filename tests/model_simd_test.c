/* What a model says of itself, against plain sums over random lattices, values and terms. */
#include "support.h"

#include "model/bonds.h"
#include "model/columns.h"
#include "model/energy_scales.h"
#include "model/sums.h"

#include <complex.h>

enum { TRIALS = 400 };

static Model random_model(int most_sites) {
  return job_of("%s", random_discrete_model(most_sites, INFINITY)).model;
}

/* Release with free(). */
static double *random_values(const Model *model) {
  double *values = NEW(double, model_sites(model));
  for (int site = 0; site < model_sites(model); site++)
    values[site] = model->values.of[integer_in(0, model->values.count - 1)];
  return values;
}

static double mean_of(const double *values, int count) {
  double sum = 0;
  for (int i = 0; i < count; i++)
    sum += values[i];
  return sum / count;
}

static double plain_order(const Model *model, const double *values) {
  const int N = model_sites(model), Q = model->values.count;
  if (model->sites == SITES_COLOURS) {
    double shares[MAX_VALUES + 1] = {0}, largest = 0;
    for (int site = 0; site < N; site++)
      largest = fmax(largest, shares[(int)values[site]] += 1.0 / N);
    return (Q * largest - 1) / (Q - 1);
  }
  double squares = 0;
  for (int wave = 0; wave < model->order.count; wave++) {
    const double *k = model->order.k[wave];
    double complex sum = 0;
    for (int site = 0; site < N; site++) {
      const Offset x = plain_place(&model->lattice, site);
      sum += values[site] * cexp(2 * M_PI * I * (k[0] * x.of[0] + k[1] * x.of[1] + k[2] * x.of[2]));
    }
    squares += pow(cabs(sum) / N, 2);
  }
  return order_is_uniform(&model->order) ? mean_of(values, N) : sqrt(squares);
}

static void assert_measured(const Model *model, const double *values, Measured found) {
  const int N = model_sites(model);
  const ModelColumns columns = model_columns(model);
  assert_near(found.energy, plain_energy(model, values), 1e-12 * N);
  assert_near(found.magnetization, plain_order(model, values), 1e-12);
  for (int k = 0; k < columns.count; k++) {
    const int term = columns.of[k].term;
    assert_near(found.columns[k],
                term == NO_TERM ? mean_of(values, N) : plain_term_sum(model, term, values) / N,
                1e-12);
  }
}

static void tiles_and_single_configurations_measure_as_defined(void **state) {
  (void)state;
  for (int trial = 0; trial < TRIALS; trial++) {
    const Model model = random_model(trial % 4 ? 60 : 600);
    const int lane = integer_in(0, LANES_TILE - 1);
    LanesRow *sites = random_sites(&model);
    double *values = plain_values(&model, sites, lane);
    float *single = NEW(float, model_sites(&model));
    Measurement of_tile, of_one;
    model_measure(&model, sites, &of_tile);
    assert_measured(&model, values, measured_in_lane(&model, &of_tile, lane));
    for (int site = 0; site < model_sites(&model); site++)
      single[site] = sites[site].lane[lane];
    if (model.sites != SITES_COLOURS) {
      SIMD(sums_measure_one)(&model, single, lane, &of_one);
      assert_measured(&model, values, measured_in_lane(&model, &of_one, lane));
    }
    free(single);
    free(values);
    free(sites);
  }
}

static void ising_and_potts_have_the_documented_energies(void **state) {
  (void)state;
  for (int trial = 0; trial < TRIALS; trial++) {
    const Lattice lattice = random_lattice(100);
    const double J = gaussian(), field = trial % 4 ? gaussian() : 0;
    const bool is_potts = trial % 2;
    const Job job =
        is_potts ? job_of("model: {name: potts, states: 3, beta: 1, %s}", lattice_keys(&lattice))
                 : job_of("model: {name: ising, J: %.17g, field: %.17g, beta: 1, %s}", J, field,
                          lattice_keys(&lattice));
    LanesRow *sites = random_sites(&job.model);
    Offset steps[MAX_BONDS];
    double energy = 0;
    for (int site = 0; site < lattice_sites(&lattice); site++) {
      const double s = sites[site].lane[0];
      energy -= is_potts ? 0 : field * s;
      for (int bond = 0; bond < plain_bonds(&lattice, steps); bond++) {
        const int other = plain_shifted(&lattice, site, steps[bond]);
        if (other != OUTSIDE)
          energy -= is_potts ? s == sites[other].lane[0] : J * s * sites[other].lane[0];
      }
    }
    Measurement measured;
    model_measure(&job.model, sites, &measured);
    assert_near(measured.energy[0], energy, 1e-10);
    free(sites);
  }
}

static void the_symmetries_claimed_keep_the_energy(void **state) {
  (void)state;
  for (int trial = 0; trial < TRIALS; trial++) {
    const Model model = random_model(100);
    const Lattice *lattice = &model.lattice;
    double *values = random_values(&model), *moved = NEW(double, model_sites(&model));
    PointSymmetry all[MAX_POINT_SYMMETRIES];
    for (int k = model_point_symmetries(&model, all) - 1; k >= 0; k--) {
      Offset shift = {0};
      for (int axis = 0; model_translates_along(&model, axis); axis++)
        shift.of[axis] = integer_in(0, lattice->side[axis] - 1);
      const double sign = model.has_flip && integer_in(0, 1) ? -1 : 1;
      for (int site = 0; site < model_sites(&model); site++)
        moved[symmetry_image(lattice, &all[k], shift, plain_place(lattice, site))] =
            sign * values[site];
      assert_near(plain_energy(&model, moved), plain_energy(&model, values), 1e-10);
      if (order_has_symmetry(&model.order, &all[k]))
        assert_near(fabs(plain_order(&model, moved)), fabs(plain_order(&model, values)), 1e-10);
    }
    free(moved);
    free(values);
  }
}

static void the_symmetries_are_those_counted_by_hand(void **state) {
  (void)state;
  static const struct {
    const char *keys;
    int count;
    bool has_flip;
  } cases[] = {
      {"ising, L: 4", 8, true},
      {"ising, L: 4, field: 0.1", 8, false},
      {"ising, L: 4, lattice: triangular", 4, true},
      {"ising, L: 4, boundary: cylinder", 4, true},
      {"ising, shape: 4x4x3", 16, true},
      {"potts, states: 2, L: 3, dimensions: 3", 48, false},
      {"spins, L: 4, terms: {a: {clusters: [[[0, 0], [1, 0]]]}}", 4, true},
      {"spins, L: 4, values: [0, 1], terms: {a: {clusters: [[[0, 0], [1, 0]]]}}", 4, false},
      {"spins, L: 4, terms: {a: {clusters: [[[0, 0], [1, 0], [0, 1]]]}}", 2, false},
      {"spins, L: 4, terms: {a: {clusters: [[[0, 0], [1, 0]]]}, b: {clusters: [[[2, 1], [2, 0]]]}}",
       8, true},
  };
  for (size_t k = 0; k < COUNT_OF(cases); k++) {
    const Job job = job_of("model: {beta: 1, name: %s}", cases[k].keys);
    PointSymmetry all[MAX_POINT_SYMMETRIES];
    assert_int_equal(model_point_symmetries(&job.model, all), cases[k].count);
    assert_int_equal(job.model.has_flip, cases[k].has_flip);
  }
}

static void energies_keep_to_their_grid_and_range(void **state) {
  (void)state;
  int with_grid = 0;
  for (int trial = 0; trial < TRIALS; trial++) {
    const Model model = random_model(30);
    const EnergyGrid grid = energy_grid(&model);
    double *values = random_values(&model), energy = plain_energy(&model, values);
    with_grid += grid.count > 0;
    for (int change = 0; change < 100; change++) {
      const double before = energy;
      const int colour = change < 50 ? integer_in(0, model.values.count - 1) : 0;
      values[change % model_sites(&model)] = model.values.of[colour];
      energy = plain_energy(&model, values);
      assert_near(energy, before, energy_site_range(&model) + 1e-10);
      if (grid.count > 0) {
        const double level = (energy - grid.lowest) / grid.step;
        assert_near(level, fmin(fmax(round(level), 0), grid.count - 1), 1e-6);
      }
    }
    free(values);
  }
  assert_true(with_grid > TRIALS / 2);
}

static void a_round_coupling_does_not_hide_odd_ones(void **state) {
  (void)state;
  for (int trial = 0; trial < 200; trial++) {
    double J[4] = {1 + uniform(), -uniform(), uniform(), uniform()};
    J[trial % 4] = integer_in(1, 3);
    const Job job =
        job_of("model: {name: spins, shape: 9, beta: 1, values: [-1, 1], terms: {"
               "a: {J: %.7f, clusters: [[[0], [1]]]}, b: {J: %.7f, clusters: [[[0], [2]]]}, "
               "c: {J: %.7f, clusters: [[[0], [3]]]}, d: {J: %.7f, clusters: [[[0]]]}}}",
               J[0], J[1], J[2], J[3]);
    assert_int_equal(energy_grid(&job.model).count, 0);
  }
}

static bool is_exchanged(const Lattice *lattice, Offset stagger, int site) {
  const Offset x = plain_place(lattice, site);
  return (x.of[0] * stagger.of[0] + x.of[1] * stagger.of[1] + x.of[2] * stagger.of[2]) % 2;
}

static void broken_bonds_make_up_the_energy(void **state) {
  (void)state;
  int ferromagnets = 0;
  for (int trial = 0; trial < 3 * TRIALS; trial++) {
    const Model model = random_model(60);
    const Lattice *lattice = &model.lattice;
    Bonds bonds;
    if (!model_bonds(&model, &bonds))
      continue;
    double *values = random_values(&model), energy = bonds.lowest_energy;
    for (int site = 0; site < model_sites(&model); site++) {
      for (int k = 0; k < bonds.count; k++) {
        const int other = plain_shifted(lattice, site, bonds.steps[k]);
        if (other != OUTSIDE &&
            (values[site] != values[other]) != (is_exchanged(lattice, bonds.stagger, site) !=
                                                is_exchanged(lattice, bonds.stagger, other)))
          energy += bonds.costs[k];
      }
    }
    assert_near(energy, plain_energy(&model, values), 1e-10);
    ferromagnets++;
    free(values);
  }
  assert_true(ferromagnets > TRIALS / 2);
}

static void exact_results_match_enumeration_or_a_determinant(void **state) {
  (void)state;
  static const char *const models[] = {
      "ising, L: 3, J: 0.6, beta: 0.5",
      "ising, L: 4, J: -1.5, beta: 0.3",
      "potts, L: 3, states: 2, beta: 0.8",
      "potts, L: 3, states: 3, beta: 0",
      "phi4, shape: 7, m2: 0.3, lambda: 0",
      "phi4, shape: 5x4, lattice: triangular, kappa: 0.1, lambda: 0",
      "phi4, shape: 3x4x3, m2: 2, lambda: 0",
  };
  for (size_t k = 0; k < COUNT_OF(models); k++) {
    const Job job = job_of("model: {name: %s}", models[k]);
    ExactResults exact;
    double log_z = 0;
    assert_true(model_exact(&job.model, &exact));
    if (model_is_field(&job.model)) {
      Covariance covariance;
      log_z = free_covariance(&job.model, covariance);
      assert_near(exact.columns[0], covariance[0][0], 1e-12);
    } else {
      free(boltzmann_distribution(&job.model, &log_z));
    }
    assert_near(exact.log_z, log_z, 1e-10);
  }
}

int main(void) {
  start_tests();
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(tiles_and_single_configurations_measure_as_defined),
      cmocka_unit_test(ising_and_potts_have_the_documented_energies),
      cmocka_unit_test(the_symmetries_claimed_keep_the_energy),
      cmocka_unit_test(the_symmetries_are_those_counted_by_hand),
      cmocka_unit_test(energies_keep_to_their_grid_and_range),
      cmocka_unit_test(a_round_coupling_does_not_hide_odd_ones),
      cmocka_unit_test(broken_bonds_make_up_the_energy),
      cmocka_unit_test(exact_results_match_enumeration_or_a_determinant),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
