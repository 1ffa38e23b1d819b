/* The conditional sampler, on random masks. */
#include "lattice/lattice.h"
#include "sampler/masked/conditional.h"
#include "support.h"

static Partitions random_mask(int L) {
  Partitions partitions = {1, {{.kind = PARTITION_MASK}}};
  const double share = 0.1 + 0.8 * uniform();
  for (int site = 0; site < L * L; site++)
    partitions.of->lines[site / L] |= (uint64_t)(site == 0 || (site > 1 && uniform() < share))
                                      << site % L;
  return partitions;
}

/* The heat bath and the nets' bounds are right only if a site knows every neighbour that came
 * before it. */
static void each_site_is_drawn_once_after_its_context(void **state) {
  (void)state;
  for (int trial = 0; trial < 60; trial++) {
    const int L = trial % 3 ? integer_in(3, 24) : 2 * integer_in(2, 20);
    const Job job = job_of(
        "model: {name: ising, L: %d, beta: 0.4}\n%s", L,
        trial % 3 ? "" : "measure: {mutual_information: [strip, square, diagonal, chessboard]}");
    const Partitions partitions = trial % 3 ? random_mask(L) : job.measure.partitions;
    Cascade *cascade = (Cascade *)conditional_create(&job.model, &partitions);
    for (int region = 0; region < 2 * partitions.count; region++) {
      bool known[40 * 40];
      for (int site = 0; site < L * L; site++)
        known[site] = partition_in_a(&partitions.of[region / 2], L, site) == region % 2;
      for (const CascadeLevel *level = cascade->levels;
           level < cascade->levels + cascade->level_count; level++) {
        const MaskedNet *net = &level->net;
        for (int use = level->starts[region]; use < level->starts[region + 1]; use++) {
          const int *sites = level->lattice_sites + use * (net->context + net->sites);
          for (int i = 0; i < net->context + net->sites; i++) {
            assert_int_equal(known[sites[i]], i < net->context);
            int balance = 0;
            for (int k = 0; i >= net->context && k < 4; k++) {
              const int listed = net->drawn_neighbours[i - net->context][k];
              balance += known[lattice_neighbour(L, sites[i], k)] - (listed >= 0);
              assert_true(listed < 0 || lattice_distance_squared(L, sites[i], sites[listed]) == 1);
            }
            assert_int_equal(balance, 0);
            known[sites[i]] = true;
          }
        }
      }
      for (int site = 0; site < L * L; site++)
        assert_true(known[site]);
    }
    sampler_destroy(&cascade->sampler);
  }
}

int main(void) {
  start_tests();
  const struct CMUnitTest tests[] = {cmocka_unit_test(each_site_is_drawn_once_after_its_context)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
