/* What every Markov chain must pass. */
#include "support.h"

#include "update/cluster.h"
#include "update/colour_counts.h"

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

static void the_census_gives_what_the_model_measures(void **state) {
  (void)state;
  for (int trial = 0; trial < 50; trial++) {
    const Job job = trial % 2 ? job_of("model: {name: ising, L: %d, beta: 1}", integer_in(3, 70))
                              : job_of("model: {name: potts, states: %d, L: %d, beta: 1}",
                                       integer_in(2, 64), integer_in(3, 70));
    const Model *model = &job.model;
    uint8_t *colours = NEW(uint8_t, model_sites(model));
    LanesRow *sites = NEW(LanesRow, model_sites(model));
    for (int site = 0; site < model_sites(model); site++) {
      colours[site] = integer_in(0, model->type->colour_count(model) - 1);
      for (int l = 0; l < LANES_TILE; l++)
        sites[site].lane[l] = (float)model->type->colour_value(colours[site]);
    }
    Measurement measured;
    LanesCensus counts;
    double energy = 0, magnetization = 0;
    model_measure(model, sites, &measured);
    SIMD(count_colours)(model, colours, &counts);
    model->type->measure_counts(model, &counts, &energy, &magnetization);
    assert_near(energy, measured.energy[0], 0);
    assert_near(magnetization, measured.magnetization[0], 1e-15);
    free(sites);
    free(colours);
  }
}

/* The number of a configuration, in base `colour_count`, and back. */
static int number_of(const uint8_t *colours, int sites, int colour_count) {
  int number = 0;
  for (int site = sites - 1; site >= 0; site--)
    number = number * colour_count + colours[site];
  return number;
}

static double weight_of(const Model *model, int number) {
  const int L = lattice_side(&model->lattice), colour_count = model->type->colour_count(model);
  int colours[16], equal = 0;
  for (int site = 0; site < L * L; site++, number /= colour_count)
    colours[site] = number % colour_count;
  for (int site = 0; site < L * L; site++)
    equal += (colours[site] == colours[(site + L) % (L * L)]) +
             (colours[site] == colours[site / L * L + (site + 1) % L]);
  return exp(model->type->bond_strength(model) * equal);
}

static void check_distribution(const UpdateType *chain, const Model *model) {
  enum { DRAWS = 40000, SPACING = 7 };
  const int sites = model_sites(model), colour_count = model->type->colour_count(model);
  const int states = (int)round(pow(colour_count, sites));
  double *seen = NEW(double, 2 * states), *p = seen + states, total = 0;
  void *work = allocate(1, chain->work_bytes(model));
  chain->start_work(model, work);
  uint8_t colours[16] = {0};
  Tally tally = {0};
  for (int sweep = -200; sweep < DRAWS * SPACING; sweep++) {
    const LanesStream stream = {9, LANES_FOR_SAMPLING, (uint64_t)sweep * LANES_TILE};
    chain->sweep(model, &(UpdateCall){NULL, sweep < 0 ? NULL : &tally, &tally, stream}, colours,
                 work);
    seen[number_of(colours, sites, colour_count)] += sweep >= 0 && sweep % SPACING == 0;
  }
  for (int i = 0; i < states; i++)
    total += p[i] = weight_of(model, i);
  for (int i = 0; i < states; i++)
    p[i] /= total;
  assert_counts_follow(seen, p, states, DRAWS);
  free(work);
  free(seen);
}

static void chains_follow_the_boltzmann_distribution(void **state) {
  (void)state;
  for (const UpdateType *const *chain = update_types; *chain; chain++) {
    if ((*chain)->for_fields)
      continue; /* cli/phi4.sh has them */

    for (int L = 3; L <= 4; L++) {
      const Job job = job_of("model: {name: ising, L: %d, beta: 0.3}", L);
      check_distribution(*chain, &job.model);
    }
    const Job job = job_of("model: {name: potts, states: 3, L: 3, beta: 0.9}");
    check_distribution(*chain, &job.model);
  }
}

int main(void) {
  start_tests();
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(bonds_are_made_at_the_right_rate),
      cmocka_unit_test(the_census_gives_what_the_model_measures),
      cmocka_unit_test(chains_follow_the_boltzmann_distribution),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
