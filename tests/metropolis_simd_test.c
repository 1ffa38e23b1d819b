/* Local updates in every lane, and population annealing, against enumeration and quadrature. */
#include "support.h"

#include "update/population.h"

#define CHAIN(values, J) "spins, values: " values ", terms: {a: {J: " J ", clusters: [[[0], [1]]]}}"

/* Each kernel and each of its branches; random models fill the gaps. */
static const char *const discrete_models[] = {
    "ising, L: 3, beta: 0.3",
    "ising, shape: 8, beta: 0",
    "ising, shape: 3x3, lattice: triangular, J: -1, beta: 0.5",
    "ising, shape: 3x3, field: 0.37, beta: 0.2",
    "ising, shape: 2x2x2, boundary: open, field: 1, beta: 0.2",
    "potts, states: 3, shape: 3x2, boundary: cylinder, beta: 0.8",
    "potts, states: 2, shape: 3x3, lattice: triangular, beta: 0.4",
    "potts, states: 64, shape: 2, boundary: open, beta: 3",
    "spins, L: 3, beta: 0.4, terms: {a: {clusters: [[[0, 0], [1, 0], [0, 1], [1, 1]]]}}",
    ("spins, shape: 5, beta: 1, values: [-1, 0, 1], terms: {a: {clusters: [[[0], [1]]]},"
     " b: {J: -0.7, clusters: [[[0], [0]]]}, c: {J: 0.4, clusters: [[[0], [0], [2], [2]]]}}"),
    (CHAIN("[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19]",
           "0.01") ", shape: 2, boundary: open, beta: 1"),
};

static Model discrete_model(int trial) {
  if (trial < (int)COUNT_OF(discrete_models))
    return job_of("model: {name: %s}", discrete_models[trial]).model;
  Model model = job_of("%s", random_discrete_model(10, 1500)).model;
  model.beta /= 2; /* so that a few sweeps decorrelate */
  return model;
}

/* The same energy, but known only by measuring, as that of a library user's model is. */
static void measure_through_context(const Model *model, const LanesRow *sites,
                                    Measurement *result) {
  model_measure(model->context, sites, result);
}

static Model without_terms(const Model *model) {
  static const ModelType type = {"opaque", .measure = measure_through_context};
  Model opaque = *model;
  opaque.type = &type;
  opaque.terms = (Terms){0};
  opaque.context = model;
  return opaque;
}

/* 32 chains. */
typedef struct {
  const Model *model;
  LanesRow *sites;
  void *work;
  LanesStream stream;
} Chains;

static Chains chains_start(const Model *model) {
  return (Chains){model,
                  random_sites(model),
                  update_work(&metropolis_type, model),
                  {integer_in(1, 1 << 30), LANES_FOR_SAMPLING, 0}};
}

static void chains_sweep(Chains *chains, int sweeps) {
  chains->stream.first += LANES_TILE;
  metropolis_type.sweep(chains->model, &(UpdateCall){.stream = chains->stream, .sweeps = sweeps},
                        chains->sites, chains->work);
}

static void chains_destroy(Chains *chains) {
  free(chains->work);
  free(chains->sites);
}

/* `sampled` is the model itself, or one with the same energy. */
static void check_distribution(const Model *model, const Model *sampled, int rounds) {
  enum { SPACING = 40 };
  const int count = configuration_count(model);
  double *p = boltzmann_distribution(model, NULL), *seen = NEW(double, count);
  Chains chains = chains_start(sampled);
  chains_sweep(&chains, 10 * SPACING);
  for (int round = 0; round < rounds; round++) {
    chains_sweep(&chains, SPACING);
    for (int l = 0; l < LANES_TILE; l++)
      seen[configuration_number(model, chains.sites->lane + l, LANES_TILE)]++;
  }
  assert_counts_follow(seen, p, count, rounds * LANES_TILE);
  chains_destroy(&chains);
  free(seen);
  free(p);
}

static void chains_follow_the_boltzmann_distribution(void **state) {
  (void)state;
  for (int trial = 0; trial < 60; trial++) {
    const Model model = discrete_model(trial), opaque = without_terms(&model);
    check_distribution(&model, &model, 3000);
    if (trial % 6 == 0)
      check_distribution(&model, &opaque, 300);
  }
}

static Model random_field(int most_sites) {
  const Lattice lattice = random_lattice(most_sites);
  return job_of("model: {name: phi4, %s, lambda: 0.5, %s}", lattice_keys(&lattice),
                integer_in(0, 1) ? "m2: -1" : "kappa: 0.2")
      .model;
}

/* This needs no enumeration, and so it reaches lattices that have a bulk. */
static void the_changes_add_up_to_the_energy(void **state) {
  (void)state;
  for (int trial = 0; trial < 300; trial++) {
    const Model model =
        trial % 6 ? job_of("%s", random_discrete_model(400, INFINITY)).model : random_field(400);
    Chains chains = chains_start(&model);
    double h[LANES_TILE], fresh[LANES_TILE], log_w[LANES_TILE] = {0};
    metropolis_path_energy(&model, chains.sites, h);
    metropolis_anneal(&model, &chains.stream, 0, model.beta, 5, chains.sites, h, log_w,
                      chains.work);
    metropolis_path_energy(&model, chains.sites, fresh);
    for (int l = 0; l < LANES_TILE; l++)
      assert_near(h[l], fresh[l], 2e-5 * model_sites(&model));
    chains_destroy(&chains);
  }
}

static const char *const free_fields[] = {
    "m2: 1, L: 4",
    "kappa: 0.4, L: 6, dimensions: 1, boundary: open",
    "m2: 2, shape: 3x4x3",
    "kappa: 0.12, shape: 3x3x2, boundary: cylinder",
    "m2: 1, shape: 3x4, lattice: triangular, boundary: open",
};

static void chains_give_the_free_fields_covariance(void **state) {
  (void)state;
  enum { ROUNDS = 1000, DRAWS = ROUNDS * LANES_TILE, SPACING = 40 };
  for (size_t k = 0; k < COUNT_OF(free_fields); k++) {
    const Job job = job_of("model: {name: phi4, lambda: 0, %s}", free_fields[k]);
    const int sites = model_sites(&job.model);
    Chains chains = chains_start(&job.model);
    Covariance exact, sums = {0};
    chains_sweep(&chains, 10 * SPACING);
    for (int round = 0; round < ROUNDS; round++) {
      chains_sweep(&chains, SPACING);
      for (int i = 0; i < sites; i++)
        for (int j = 0; j <= i; j++)
          for (int l = 0; l < LANES_TILE; l++)
            sums[i][j] += chains.sites[i].lane[l] * chains.sites[j].lane[l];
    }
    free_covariance(&job.model, exact);
    for (int i = 0; i < sites; i++)
      for (int j = 0; j <= i; j++)
        assert_near(sums[i][j] / DRAWS, exact[i][j],
                    4.5 * sqrt((exact[i][i] * exact[j][j] + pow(exact[i][j], 2)) / DRAWS));
    chains_destroy(&chains);
  }
}

/* Small and hasty, so that a wrong weight is not hidden by the sweeps. */
static void anneal(Population *population, int number) {
  enum { STOPS = 4, SWEEPS = 2 };
  population_start(population, 5, LANES_FOR_SAMPLING, number);
  for (int stop = 1; stop <= STOPS; stop++) {
    assert_true(population_advance(population, population->model->beta * stop / STOPS, SWEEPS));
    if (stop % 2)
      population_resample(population);
  }
}

static int member_number(const Population *population, int member) {
  const float *sites = population_tile(population, member / LANES_TILE)->lane + member % LANES_TILE;
  return configuration_number(population->model, sites, LANES_TILE);
}

typedef struct {
  double count, sum, squares;
} Mean;

static void mean_add(Mean *mean, double value) {
  *mean = (Mean){mean->count + 1, mean->sum + value, mean->squares + value * value};
}

static void assert_mean(Mean mean, double expected, double widest_error) {
  const double value = mean.sum / mean.count;
  const double error = sqrt(fmax(mean.squares / mean.count - value * value, 0) / mean.count);
  assert_near(error, 0, widest_error);
  assert_near(value, expected, 4.5 * error + 1e-9);
}

enum { POPULATIONS = 2000, MEMBERS = 45 /* a tile and a part of one */ };

/* Z, and Z times the chance of each eighth of the distribution, are right on average. */
static void populations_are_unbiased(void **state) {
  (void)state;
  enum { BINS = 8 };
  for (int trial = 0; trial < 40; trial++) {
    const Model model = discrete_model(trial), opaque = without_terms(&model);
    double log_z = 0, *below = boltzmann_distribution(&model, &log_z), chances[BINS] = {0};
    double total = 0;
    for (int number = 0; number < configuration_count(&model); number++) {
      const double p = below[number];
      below[number] = total + p / 2;
      chances[(int)(BINS * below[number])] += p;
      total += p;
    }
    Population *population = population_create(trial % 13 ? &model : &opaque, MEMBERS);
    Mean z = {0}, bins[BINS] = {0};
    for (int number = 0; number < POPULATIONS; number++) {
      anneal(population, number);
      double shares[BINS] = {0};
      for (int i = 0; i < MEMBERS; i++)
        shares[(int)(BINS * below[member_number(population, i)])] +=
            exp(population->log_z - log_z + population->log_w[i]) / MEMBERS;
      mean_add(&z, exp(population->log_z - log_z));
      for (int bin = 0; bin < BINS; bin++)
        mean_add(&bins[bin], shares[bin]);
    }
    assert_mean(z, 1, 0.01);
    for (int bin = 0; bin < BINS; bin++)
      assert_mean(bins[bin], chances[bin], 0.01);
    population_destroy(population);
  }
}

static void check_field_log_z(const Model *model, double log_z) {
  Population *population = population_create(model, MEMBERS);
  Mean z = {0};
  for (int number = 0; number < POPULATIONS; number++) {
    anneal(population, number);
    mean_add(&z, exp(population->log_z - log_z));
  }
  assert_mean(z, 1, 0.03);
  population_destroy(population);
}

static void populations_give_a_fields_log_z(void **state) {
  (void)state;
  for (size_t k = 0; k < COUNT_OF(free_fields); k++) {
    const Job job = job_of("model: {name: phi4, lambda: 0, %s}", free_fields[k]);
    Covariance covariance;
    check_field_log_z(&job.model, free_covariance(&job.model, covariance));
  }
  /* Two sites with two wells each, by the midpoint rule. */
  enum { POINTS = 400 };
  const double width = 8.0 / POINTS;
  double z = 0;
  for (int i = 0; i < POINTS; i++) {
    for (int j = 0; j < POINTS; j++) {
      const double a = width * (i + 0.5) - 4, b = width * (j + 0.5) - 4;
      z += width * width * exp(-pow(a - b, 2) + 4 * (a * a + b * b) - 2 * (pow(a, 4) + pow(b, 4)));
    }
  }
  const Job job = job_of("model: {name: phi4, shape: 2, boundary: open, m2: -4, lambda: 2}");
  check_field_log_z(&job.model, log(z));
}

static void resampling_copies_members_by_their_weights(void **state) {
  (void)state;
  for (int trial = 0; trial < 100; trial++) {
    const Job job = job_of("%s", random_discrete_model(19, 1e6));
    enum { MOST = 200 };
    const int size = integer_in(2, MOST);
    Population *population = population_create(&job.model, size);
    population_start(population, trial, LANES_FOR_SAMPLING, 0);
    assert_near(population_families(population), size, 1e-9);
    assert_true(population_advance(population, job.model.beta, 1));
    double weights[MOST], h[MOST], copies[MOST] = {0};
    int numbers[MOST];
    for (int i = 0; i < size; i++) {
      weights[i] = exp(population->log_w[i]);
      h[i] = population->h[i];
      numbers[i] = member_number(population, i);
    }
    population_resample(population);
    for (int i = 0; i < size; i++) {
      const int parent = population->family[i];
      copies[parent]++;
      assert_int_equal(member_number(population, i), numbers[parent]);
      assert_near(population->h[i], h[parent], 0);
      assert_near(population->log_w[i], 0, 0);
    }
    for (int i = 0; i < size; i++)
      assert_near(copies[i], weights[i], 1);
    population_destroy(population);
  }
}

int main(void) {
  start_tests();
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(chains_follow_the_boltzmann_distribution),
      cmocka_unit_test(the_changes_add_up_to_the_energy),
      cmocka_unit_test(chains_give_the_free_fields_covariance),
      cmocka_unit_test(populations_are_unbiased),
      cmocka_unit_test(populations_give_a_fields_log_z),
      cmocka_unit_test(resampling_copies_members_by_their_weights),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
