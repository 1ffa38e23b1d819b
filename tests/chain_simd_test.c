/* The updates of a single chain, and the reading of its state. */
#include "support.h"

#include "model/columns.h"
#include "update/hmc.h"
#include "update/state.h"
#include "update/wolff.h"

/* Three strengths of bond, so that a site's directions fill more than one group. */
#define SECOND_NEIGHBOURS(nearest)                                                                 \
  "terms: {a: {J: " nearest ", clusters: [[[0, 0], [1, 0]], [[0, 0], [0, 1]]]},"                   \
  " b: {J: 0.5, clusters: [[[0, 0], [1, 1]], [[1, 0], [0, 1]]]},"                                  \
  " c: {J: 0.3, clusters: [[[0, 0], [2, 0]]]}}"

static LanesStream stream_number(int64_t number) {
  return (LanesStream){9, LANES_FOR_SAMPLING, (uint64_t)number * LANES_TILE};
}

static void bonds_are_made_at_the_right_rate(void **state) {
  (void)state;
  /* All but the last end lie inside one step of a word's upper half. */
  const BondLaw law = {4, {1000, 30000, 65000}};
  const double shares[] = {29000 * 0x1p-32, 35000 * 0x1p-32};
  enum { BLOCKS = 1 << 19 };
  double seen[4] = {0};
  for (uint32_t block = 0; block < BLOCKS; block++) {
    uint8_t patterns[PATTERNS_AT_ONCE];
    SIMD(bond_patterns)(&law, &(LanesStream){3, LANES_FOR_SAMPLING, 0}, block, patterns);
    for (int i = 0; i < PATTERNS_AT_ONCE; i++)
      seen[patterns[i]]++;
  }
  const double count = (double)BLOCKS * PATTERNS_AT_ONCE;
  assert_near(seen[0], count / 2, 2 * sqrt(count));
  for (int k = 0; k < 2; k++)
    assert_near(seen[1 + k], count * shares[k], 4 * sqrt(count * shares[k]));
}

/* Of any kind, with even sides if it is to be without frustration for J < 0. */
static Model on_random_lattice(const char *keys, bool is_bipartite, bool is_plane) {
  const int dimensions = is_plane ? 2 : integer_in(1, 3), longest[] = {150, 20, 6};
  char shape[64] = "";
  for (int axis = 0; axis < dimensions; axis++)
    append(shape, sizeof shape, "%s%d", axis ? "x" : "",
           2 * integer_in(3, longest[dimensions - 1]) - (!is_bipartite && uniform() < 0.5));
  const bool is_triangular = dimensions == 2 && !is_bipartite && uniform() < 0.5;
  return job_of("model: {%s, shape: %s, lattice: %s, boundary: %s}", keys, shape,
                lattice_kind_names[is_triangular],
                boundary_names[integer_in(0, dimensions > 1 ? 2 : 1)])
      .model;
}

enum { MODEL_KINDS = 8, DISCRETE_KINDS = 6 };

static Model random_model(int kind) {
  static const struct {
    const char *keys;
    bool is_bipartite, is_plane;
  } kinds[MODEL_KINDS] = {
      {.keys = "name: ising, beta: 1, J: 0.3"},
      {.keys = "name: potts, beta: 1, states: 3"},
      {.keys = "name: potts, beta: 1, states: 64"},
      {"name: ising, beta: 0.3, J: -1", .is_bipartite = true},
      {"name: spins, beta: 0.2, values: [-1, 1], " SECOND_NEIGHBOURS("1"), .is_plane = true},
      {"name: spins, beta: 1, values: [-0.5, 0.5], order: [[0.5, 0.5]], " SECOND_NEIGHBOURS("-1"),
       true, true},
      {.keys = "name: phi4, m2: -1, lambda: 2"},
      {.keys = "name: phi4, kappa: 0.15, lambda: 0.1"},
  };
  return on_random_lattice(kinds[kind].keys, kinds[kind].is_bipartite, kinds[kind].is_plane);
}

static void a_state_measures_what_the_model_does(void **unused) {
  (void)unused;
  for (int trial = 0; trial < 25 * MODEL_KINDS; trial++) {
    const Model model = random_model(trial % MODEL_KINDS);
    const ChainStart start = integer_in(0, START_COUNT - 1);
    const LanesStream stream = stream_number(trial);
    void *state = allocate(1, state_bytes(&model));
    LanesRow *tile = NEW(LanesRow, model_sites(&model));
    StateReader *reader = state_reader_create(&model);
    state_start(&model, start, &stream, state);
    const float *values = state_values(reader, state);
    for (int site = 0; site < model_sites(&model); site++)
      for (int l = 0; l < LANES_TILE; l++)
        tile[site].lane[l] = values[site];

    Measurement expected, found;
    const int lane = integer_in(0, LANES_TILE - 1);
    const double rounding = model_is_field(&model) ? 1e-13 : 0;
    model_measure(&model, tile, &expected);
    state_measure(reader, state, lane, &found);
    assert_near(found.energy[lane], expected.energy[0], 10 * rounding * model_sites(&model));
    assert_near(found.magnetization[lane], expected.magnetization[0], 1e-14);
    for (int k = 0; k < model_column_count(&model); k++)
      assert_near(found.columns[k][lane], expected.columns[k][0], rounding);
    Bonds bonds;
    if (start == START_COLD && model_bonds(&model, &bonds))
      assert_near(found.energy[lane], bonds.lowest_energy, 1e-9);
    state_reader_destroy(reader);
    free(tile);
    free(state);
  }
}

/* Slowly: each site gets the lowest site of its cluster. */
static void label_clusters(const Model *model, const uint8_t *colours, const SwendsenWangWork *work,
                           int *labels) {
  const Bonds bonds = cluster_bonds(model);
  for (int site = 0; site < model_sites(model); site++)
    labels[site] = site;
  for (bool changed = true; changed;) {
    changed = false;
    for (int k = 0; k < bonds.count; k++) {
      const uint8_t *patterns = work->bonds + k / GROUP_BONDS * work->padded_sites;
      for (int site = 0; site < model_sites(model); site++) {
        const int other = lattice_shifted(&model->lattice, site, bonds.steps[k]);
        if (other == OUTSIDE || colours[site] != colours[other] ||
            !(patterns[site] >> k % GROUP_BONDS & 1))
          continue;
        changed |= labels[site] != labels[other];
        labels[site] = labels[other] = MIN(labels[site], labels[other]);
      }
    }
  }
}

/* Lattices that can be enumerated are too small to cross a word of bonds. */
static void swendsen_wang_finds_the_clusters(void **unused) {
  (void)unused;
  for (int trial = 0; trial < 10 * DISCRETE_KINDS; trial++) {
    const Model model = random_model(trial % DISCRETE_KINDS);
    const int sites = model_sites(&model);
    SwendsenWangWork *work = update_work(&swendsen_wang_type, &model);
    uint8_t *colours = NEW(uint8_t, sites);
    int *labels = NEW(int, sites);
    const double chance = (1 + uniform()) / (work->count + 1);
    for (int site = 0; site < sites; site++) {
      colours[site] = uniform() < 0.1;
      for (int k = 0; k < work->count; k++)
        work->bonds[k / GROUP_BONDS * work->padded_sites + site] |= (uniform() < chance)
                                                                    << k % GROUP_BONDS;
    }
    label_clusters(&model, colours, work, labels);
    const LanesStream stream = stream_number(trial);
    SIMD(recolour_clusters)(sites, MAX_VALUES, &stream, 0, colours, work);
    for (int site = 0; site < sites; site++) {
      assert_int_equal(work->parents[site] == site, labels[site] == site);
      assert_int_equal(colours[site], colours[labels[site]]);
    }
    free(labels);
    free(colours);
    free(work);
  }
}

static void check_distribution(const UpdateType *type, const Model *model) {
  enum { DRAWS = 40000, SPACING = 7, WARM_UP = 30 };
  const int states = configuration_count(model);
  double *seen = NEW(double, states), *p = boltzmann_distribution(model, NULL);
  void *work = update_work(type, model), *colours = allocate(1, state_bytes(model));
  StateReader *reader = state_reader_create(model);
  Tally tally = {0};
  for (int draw = -WARM_UP; draw < DRAWS; draw++) {
    const UpdateCall call = {NULL, draw < 0 ? NULL : &tally, &tally, stream_number(draw), SPACING};
    type->sweep(model, &call, colours, work);
    seen[configuration_number(model, state_values(reader, colours), 1)] += draw >= 0;
  }
  assert_counts_follow(seen, p, states, DRAWS);
  state_reader_destroy(reader);
  free(colours);
  free(work);
  free(p);
  free(seen);
}

static void clusters_follow_the_boltzmann_distribution(void **unused) {
  (void)unused;
  static const char *const models[] = {
      "name: ising, L: 3, beta: 0.3",
      "name: ising, L: 4, beta: 0.3",
      "name: potts, states: 3, L: 3, beta: 0.9",
      "name: ising, L: 9, dimensions: 1, beta: 0.6",
      "name: potts, states: 4, L: 5, dimensions: 1, boundary: open, beta: 1",
      "name: ising, shape: 3x3x2, boundary: cylinder, beta: 0.25",
      "name: ising, shape: 2x3x2, boundary: open, J: -1, beta: 0.4",
      "name: ising, shape: 4x3, lattice: triangular, beta: 0.2",
      "name: potts, states: 3, shape: 3x2, lattice: triangular, boundary: open, beta: 0.7",
      "name: ising, shape: 4x3, boundary: cylinder, J: -0.7, beta: 0.5",
      "name: spins, values: [-1, 1], shape: 5x3, beta: 0.15, " SECOND_NEIGHBOURS("1"),
      "name: spins, values: [-0.5, 0.5], shape: 4x3, boundary: open, beta: 1, " SECOND_NEIGHBOURS(
          "-1"),
  };
  for (size_t k = 0; k < COUNT_OF(models); k++) {
    const Job job = job_of("model: {%s}", models[k]);
    assert_ptr_equal(update_preferred(&job.model), &swendsen_wang_type);
    check_distribution(&wolff_type, &job.model);
    check_distribution(&swendsen_wang_type, &job.model);
  }
}

static void clusters_refuse_fields_and_frustration(void **unused) {
  (void)unused;
  static const char *const models[] = {"L: 4, field: 0.1", "L: 5, J: -1",
                                       "L: 6, J: -1, lattice: triangular"};
  for (size_t k = 0; k < COUNT_OF(models); k++) {
    const Job job = job_of("model: {name: ising, beta: 1, %s}", models[k]);
    assert_string_equal(update_preferred(&job.model)->name, "metropolis");
  }
}

static void check_covariance(const Model *model, bool clusters) {
  enum { DRAWS = 20000, SPACING = 3, WARM_UP = 100 };
  const int sites = model_sites(model);
  const UpdateOptions options = {hmc_usual_trajectory(model), clusters};
  const LanesStream start = stream_number(DRAWS);
  void *work = update_work(&hmc_type, model);
  float field[MOST_FREE_SITES];
  Covariance exact, sums = {0};
  Tally tally = {0};
  state_start(model, START_HOT, &start, field);
  for (int draw = -WARM_UP; draw < DRAWS; draw++) {
    const UpdateCall call = {&options, draw < 0 ? NULL : &tally, &tally, stream_number(draw),
                             SPACING};
    hmc_type.sweep(model, &call, field, work);
    for (int i = 0; draw >= 0 && i < sites; i++)
      for (int j = 0; j <= i; j++)
        sums[i][j] += field[i] * field[j];
  }
  free_covariance(model, exact);
  for (int i = 0; i < sites; i++) {
    for (int j = 0; j <= i; j++) {
      const double variance = exact[i][i] * exact[j][j] + exact[i][j] * exact[i][j];
      assert_near(sums[i][j] / DRAWS, exact[i][j], 6 * sqrt(variance / DRAWS));
    }
  }
  free(work);
}

static void hmc_gives_the_free_fields_covariance(void **unused) {
  (void)unused;
  static const char *const models[] = {
      "m2: 1, L: 4",
      "m2: 0.5, L: 7, dimensions: 1",
      "kappa: 0.45, L: 6, dimensions: 1, boundary: open",
      "m2: 1, shape: 3x4x3",
      "kappa: 0.15, shape: 3x3x2, boundary: cylinder",
      "m2: 1, shape: 5x3, lattice: triangular",
      "m2: 1, shape: 3x4, lattice: triangular, boundary: open",
  };
  for (size_t k = 0; k < COUNT_OF(models); k++) {
    const Job job = job_of("model: {name: phi4, lambda: 0, %s}", models[k]);
    assert_ptr_equal(update_preferred(&job.model), &hmc_type);
    check_covariance(&job.model, false);
    check_covariance(&job.model, true);
  }
}

/* A wrong force leaves the distribution right, but small steps no longer conserve H. */
static void hmc_with_small_steps_is_always_accepted(void **unused) {
  (void)unused;
  for (int trial = 0; trial < 30; trial++) {
    const Model model = random_model(DISCRETE_KINDS + trial % 2);
    const UpdateOptions options = {hmc_short_trajectory(&model), false};
    const LanesStream start = stream_number(-1);
    void *work = update_work(&hmc_type, &model), *field = allocate(1, state_bytes(&model));
    enum { SWEEPS = 10, SMALL_STEP = -250 };
    Tally tally = {.setting = SMALL_STEP};
    state_start(&model, START_HOT, &start, field);
    hmc_type.sweep(&model, &(UpdateCall){&options, NULL, &tally, stream_number(trial), SWEEPS},
                   field, work);
    assert_near(tally.setting, SMALL_STEP + SWEEPS, 0);
    free(field);
    free(work);
  }
}

int main(void) {
  start_tests();
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(bonds_are_made_at_the_right_rate),
      cmocka_unit_test(a_state_measures_what_the_model_does),
      cmocka_unit_test(swendsen_wang_finds_the_clusters),
      cmocka_unit_test(clusters_follow_the_boltzmann_distribution),
      cmocka_unit_test(clusters_refuse_fields_and_frustration),
      cmocka_unit_test(hmc_gives_the_free_fields_covariance),
      cmocka_unit_test(hmc_with_small_steps_is_always_accepted),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
