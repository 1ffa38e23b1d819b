/* The C API, on a spin glass of the caller's own. */
#include "support.h"

#include "lanes/lanes.h"

enum { L = 8, SITES = L * L, ROWS = 1 << L };

/* Bonds of +-1, to the right and downwards. */
typedef struct {
  float right[SITES], down[SITES];
  double offset;
} Glass;

static Glass glass_of(uint64_t instance) {
  Glass glass = {0};
  for (int bond = 0; bond < 2 * SITES; bond++) {
    instance = instance * 6364136223846793005U + 1442695040888963407U;
    (bond % 2 ? glass.down : glass.right)[bond / 2] = instance >> 63 ? 1 : -1;
  }
  return glass;
}

static void measure(const LanesModel *model, const LanesRow *sites, LanesMeasurement *result) {
  const Glass *glass = model->parameters;
  LanesRow energy = {0}, sum = {0};
  for (int site = 0; site < SITES; site++) {
    const float *s = sites[site].lane, *right = sites[site / L * L + (site + 1) % L].lane,
                *down = sites[(site + L) % SITES].lane;
    for (int l = 0; l < LANES_TILE; l++) {
      energy.lane[l] -= s[l] * (glass->right[site] * right[l] + glass->down[site] * down[l]);
      sum.lane[l] += s[l];
    }
  }
  for (int l = 0; l < LANES_TILE; l++) {
    result->energy[l] = energy.lane[l] + glass->offset;
    result->magnetization[l] = sum.lane[l] / SITES;
  }
}

static const LanesModelType GLASS = {.name = "glass", .measure = measure};

/* The trace of the product of transfer matrices, each applied bond by bond. */
static double exact_log_z(const Glass *glass, double beta) {
  double z = 0;
  for (int first = 0; first < ROWS; first++) {
    double weights[ROWS] = {0};
    weights[first] = 1;
    for (int site = 0; site < SITES; site++) {
      const int x = site % L, bit = 1 << x;
      for (int row = 0; x == 0 && row < ROWS; row++)
        for (int k = 0; k < L; k++)
          weights[row] *=
              exp(beta * glass->right[site + k] * ((row >> k ^ row >> (k + 1) % L) & 1 ? -1 : 1));
      const double alike = exp(beta * glass->down[site]);
      for (int row = 0; row < ROWS; row++) {
        if (row & bit)
          continue;
        const double a = weights[row], b = weights[row | bit];
        weights[row] = alike * a + b / alike;
        weights[row | bit] = a / alike + alike * b;
      }
    }
    z += weights[first];
  }
  return log(z) - beta * glass->offset;
}

static LanesStatus estimate(const LanesModel *model, const char *job, LanesEstimates *found,
                            LanesError *error) {
  LanesNet *net = lanes_net_create(model, job, error);
  const bool ok =
      net && lanes_net_train(net, error) && lanes_net_estimate(net, 100000, found, error);
  lanes_net_destroy(net);
  return ok ? LANES_OK : error->status;
}

static void a_cold_glass_is_right_by_default(void **state) {
  (void)state;
  for (int instance = 1; instance <= 3; instance++) {
    Glass glass = glass_of(instance);
    glass.offset = instance == 3 ? 1000 : 0; /* so that the loss rises as beta does */
    LanesEstimates found = {0};
    LanesError error = {0};
    if (estimate(&(LanesModel){&GLASS, L, 3, .parameters = &glass}, "train: {steps: 3000}", &found,
                 &error))
      fail_msg("%s", error.message);
    assert_near(found.log_z.value, exact_log_z(&glass, 3), 4 * found.log_z.error);
    assert_true(found.log_z.error < 0.01);
  }
}

static void a_net_that_has_lost_a_valley_is_refused(void **state) {
  (void)state;
  int refused = 0;
  for (int instance = 1; instance <= 4; instance += 3) {
    const Glass glass = glass_of(instance);
    LanesEstimates found = {0};
    LanesError error;
    const LanesStatus status = estimate(&(LanesModel){&GLASS, L, 3, .parameters = &glass},
                                        "{sampler: {width: 1}, train: {steps: 3000, anneal_steps: "
                                        "0, anchor_every: 0, tempering: 0}}",
                                        &found, &error);
    if (status == LANES_OK)
      assert_near(found.log_z.value, exact_log_z(&glass, 3), 4 * found.log_z.error);
    else
      assert_int_equal(status, LANES_UNRELIABLE);
    refused += status == LANES_UNRELIABLE && found.ess > 0.9;
  }
  assert_true(refused > 0);
}

static void a_built_in_model_matches_its_solution(void **state) {
  (void)state;
  LanesEstimates found = {0};
  LanesError error;
  const char *job = "{model: {name: ising, L: 16, beta: 0.4}, train: {steps: 300}}";
  const Model model = job_of("%s", job).model;
  ExactResults exact;
  assert_true(model_exact(&model, &exact));
  assert_int_equal(estimate(NULL, job, &found, &error), LANES_OK);
  assert_near(found.log_z.value, exact.log_z, 4 * found.log_z.error);
  assert_near(found.energy.value, exact.energy, 4 * found.energy.error);
}

static void measure_nothing(const LanesModel *model, const LanesRow *sites,
                            LanesMeasurement *result) {
  (void)sites;
  for (int l = 0; l < LANES_TILE; l++)
    result->energy[l] = model->lambda;
}

static void a_flat_energy_counts_states_and_a_broken_one_fails(void **state) {
  (void)state;
  const LanesModelType type = {.name = "flat", .measure = measure_nothing};
  LanesEstimates found = {0};
  LanesError error;
  for (int states = 2; states <= 3; states++) {
    assert_int_equal(estimate(&(LanesModel){&type, 3, 1, states, .lambda = 2},
                              "train: {steps: 100}", &found, &error),
                     LANES_OK);
    assert_near(found.log_z.value, 9 * log(states) - 2, 4 * found.log_z.error + 1e-5);
  }
  assert_int_equal(
      estimate(&(LanesModel){&type, 3, 1, .lambda = NAN}, "train: {steps: 100}", &found, &error),
      LANES_FAILED);
  assert_int_equal(
      estimate(&(LanesModel){&type, 3, 1, .lambda = NAN}, "train: {steps: 0}", &found, &error),
      LANES_FAILED);
}

/* The Ising model on states 1 and 2, with every other column's sign in its order parameter. */
static void measure_ising(const LanesModel *model, const LanesRow *sites,
                          LanesMeasurement *result) {
  const int side = model->L, count = side * side;
  for (int site = 0; site < count; site++) {
    for (int l = 0; l < LANES_TILE; l++) {
      const double s = 2 * sites[site].lane[l] - 3;
      result->energy[l] -= s * (2 * sites[site / side * side + (site + 1) % side].lane[l] - 3 +
                                2 * sites[(site + side) % count].lane[l] - 3);
      result->magnetization[l] += (site % 2 ? s : -s) / count;
    }
  }
}

#define WITH_TERMS(J)                                                                              \
  "{model: {values: [-1, 1], terms: {bonds: {J: " #J                                               \
  ", clusters: [[[0, 0], [1, 0]], [[0, 0], [0, 1]]]}}}, sampler: {name: frontier}, train: "        \
  "{steps: 600}}"

static void a_model_that_states_its_terms_gets_frontier(void **state) {
  (void)state;
  const LanesModelType type = {.name = "own", .measure = measure_ising};
  const LanesModel model = {&type, 16, 0.44, .states = 2};
  LanesError error;
  LanesEstimates found = {0};
  LanesNet *net = lanes_net_create(&model, WITH_TERMS(1), &error);
  if (!net || !lanes_net_train(net, &error) || !lanes_net_estimate(net, 50000, &found, &error))
    fail_msg("%s", error.message);
  assert_near(found.log_z.value, 238.387247204, 4 * found.log_z.error);
  assert_near(found.energy.value, -1.4477434648, 4 * found.energy.error);
  assert_true(found.ess > 0.8 && found.abs_magnetization.value < 0.1);
  LanesRow sites[16 * 16];
  lanes_net_draw(net, 0, &(LanesTile){.sites = sites});
  for (size_t site = 0; site < COUNT_OF(sites); site++)
    assert_near(fabs(sites[site].lane[site % LANES_TILE] - 1.5), 0.5, 0);
  lanes_net_destroy(net);
  assert_null(lanes_net_create(&model, WITH_TERMS(1.01), &error));
  assert_contains(error.message, "model.terms give");
}

static void refuses_what_it_cannot_do(void **state) {
  (void)state;
  const Glass glass = glass_of(1);
  const LanesModel model = {&GLASS, L, 1, .parameters = &glass};
  const char *const jobs[] = {"model: {name: ising}", "sampler: {name: frontier}",
                              "sampler: {name: metropolis}", "sampler: {symmetry: [translations]}",
                              "train: {from: elsewhere}"};
  LanesError error;
  for (size_t k = 0; k < COUNT_OF(jobs); k++) {
    assert_null(lanes_net_create(&model, jobs[k], &error));
    assert_int_equal(error.status, LANES_BAD_INPUT);
  }
  assert_null(lanes_net_create(&(LanesModel){&GLASS, L, 1, .states = 1}, "{}", &error));
  assert_contains(error.message, "states");
  assert_null(
      lanes_net_create(&(LanesModel){&GLASS, L, INFINITY, .parameters = &glass}, "{}", &error));
  assert_null(lanes_net_create(
      NULL, "{model: {name: ising, L: 120, beta: 0.4}, sampler: {name: van, width: 4}}", &error));
  assert_contains(error.message, "weights");
}

int main(void) {
  start_tests();
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_cold_glass_is_right_by_default),
      cmocka_unit_test(a_net_that_has_lost_a_valley_is_refused),
      cmocka_unit_test(a_built_in_model_matches_its_solution),
      cmocka_unit_test(a_flat_energy_counts_states_and_a_broken_one_fails),
      cmocka_unit_test(a_model_that_states_its_terms_gets_frontier),
      cmocka_unit_test(refuses_what_it_cannot_do),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
