/* Random lattices against plain arithmetic on coordinates. */
#include "support.h"

#include "lattice/helix.h"

enum { TRIALS = 300, MOST_SITES = 150 };

static Offset random_step(const Lattice *lattice, int reach) {
  Offset step = {0};
  for (int axis = 0; axis < lattice->dimensions; axis++)
    step.of[axis] = integer_in(-reach, reach);
  return step;
}

static void neighbours_are_as_in_the_manual(void **state) {
  (void)state;
  static const struct {
    Lattice lattice;
    int site, neighbours[MAX_NEIGHBOURS];
  } cases[] = {
      {{1, {5, 1, 1}, LATTICE_SQUARE, BOUNDARY_PERIODIC}, 0, {4, 1}},
      {{2, {4, 3, 1}, LATTICE_SQUARE, BOUNDARY_PERIODIC}, 3, {2, 0, 11, 7}},
      {{2, {4, 3, 1}, LATTICE_SQUARE, BOUNDARY_CYLINDER}, 3, {2, 0, OUTSIDE, 7}},
      {{2, {4, 3, 1}, LATTICE_SQUARE, BOUNDARY_OPEN}, 3, {2, OUTSIDE, OUTSIDE, 7}},
      {{2, {4, 3, 1}, LATTICE_TRIANGULAR, BOUNDARY_PERIODIC}, 3, {2, 0, 11, 7, 10, 4}},
      {{3, {3, 4, 2}, LATTICE_SQUARE, BOUNDARY_CYLINDER}, 12, {14, 13, 21, 15, 0, OUTSIDE}},
  };
  for (size_t k = 0; k < COUNT_OF(cases); k++)
    for (int direction = 0; direction < 2 * lattice_bond_count(&cases[k].lattice); direction++)
      assert_int_equal(lattice_neighbour(&cases[k].lattice, cases[k].site, direction),
                       cases[k].neighbours[direction]);
}

static void stretches_visit_every_site_and_its_offsets(void **state) {
  (void)state;
  for (int trial = 0; trial < TRIALS; trial++) {
    const Lattice lattice = random_lattice(MOST_SITES);
    const int count = integer_in(1, 4), reach = trial % 2 ? 1 : MAX_RANGE;
    Offset offsets[4];
    for (int k = 0; k < count; k++)
      offsets[k] = random_step(&lattice, reach);
    int site = 0;
    for (Stretch s = stretch_start(&lattice, offsets, count); stretch_next(&s);) {
      assert_int_equal(s.first, site);
      for (int x = 0; x < s.length; x++, site++) {
        bool is_inside = true;
        for (int k = 0; k < count; k++) {
          const int expected = plain_shifted(&lattice, site, offsets[k]);
          assert_int_equal(lattice_shifted(&lattice, site, offsets[k]), expected);
          assert_int_equal(s.starts[k] == OUTSIDE ? OUTSIDE : s.starts[k] + x, expected);
          is_inside &= expected != OUTSIDE;
        }
        assert_int_equal(s.is_inside, is_inside);
      }
    }
    assert_int_equal(site, lattice_sites(&lattice));
  }
}

static void a_helix_with_its_seams_is_the_lattice(void **state) {
  (void)state;
  for (int trial = 0; trial < TRIALS; trial++) {
    const Lattice lattice = random_lattice(MOST_SITES);
    const Offset step = random_step(&lattice, trial % 2 ? 1 : MAX_RANGE);
    Seam *room = allocate(1, helices_seam_bytes(&lattice, &step, 1));
    Helix helix;
    helices_wind(&lattice, &step, 1, &helix, room);
    int neighbours[MOST_SITES] = {0}, covered = 0;
    for (const HelixPart *part = helix.parts; part < helix.parts + COUNT_OF(helix.parts); part++)
      for (int site = part->first; site < part->end; site++, covered++)
        neighbours[site] = site + part->shift;
    assert_int_equal(covered, lattice_sites(&lattice));
    for (const Seam *seam = helix.seams; seam < helix.seams + helix.seam_count; seam++) {
      assert_int_equal(seam->assumed, neighbours[seam->site]);
      neighbours[seam->site] = seam->actual;
    }
    for (int site = 0; site < lattice_sites(&lattice); site++)
      assert_int_equal(neighbours[site], plain_shifted(&lattice, site, step));
    free(room);
  }
}

static void symmetries_permute_the_sites_and_turn_their_steps(void **state) {
  (void)state;
  for (int trial = 0; trial < TRIALS; trial++) {
    const Lattice lattice = random_lattice(MOST_SITES);
    PointSymmetry all[MAX_POINT_SYMMETRIES];
    const PointSymmetry *symmetry =
        &all[integer_in(0, lattice_point_symmetries(&lattice, all) - 1)];
    const Offset step = random_step(&lattice, 2);
    Offset shift = {0};
    for (int axis = 0; lattice_wraps(&lattice, axis); axis++)
      shift.of[axis] = integer_in(0, lattice.side[axis] - 1);
    int images[MOST_SITES] = {0}, times_hit[MOST_SITES] = {0};
    for (int site = 0; site < lattice_sites(&lattice); site++) {
      const Offset place = plain_place(&lattice, site);
      assert_int_equal(symmetry_image(&lattice, all, (Offset){0}, place), site);
      images[site] = symmetry_image(&lattice, symmetry, shift, place);
      assert_in_range(images[site], 0, lattice_sites(&lattice) - 1);
      assert_int_equal(times_hit[images[site]]++, 0);
    }
    for (int site = 0; site < lattice_sites(&lattice); site++) {
      const int other = plain_shifted(&lattice, site, step);
      assert_int_equal(plain_shifted(&lattice, images[site], symmetry_turn(symmetry, step)),
                       other == OUTSIDE ? OUTSIDE : images[other]);
    }
  }
}

static void a_plane_wave_has_its_momentum_squared(void **state) {
  (void)state;
  for (int trial = 0; trial < TRIALS; trial++) {
    Lattice lattice = random_lattice(MOST_SITES);
    lattice.boundary = BOUNDARY_PERIODIC;
    const Offset turns = random_step(&lattice, 5);
    Offset steps[MAX_BONDS];
    double expected = 0;
    for (int bond = 0; bond < plain_bonds(&lattice, steps); bond++) {
      double angle = 0;
      for (int axis = 0; axis < MAX_DIMENSIONS; axis++)
        angle += 2 * M_PI * turns.of[axis] * steps[bond].of[axis] / lattice.side[axis];
      expected += 4 * pow(sin(angle / 2), 2);
    }
    assert_near(lattice_momentum_squared(&lattice, turns), expected, 1e-12);
  }
}

static void neighbours_are_one_bond_apart(void **state) {
  (void)state;
  for (int trial = 0; trial < TRIALS; trial++) {
    const Lattice lattice = random_lattice(MOST_SITES);
    const int site = integer_in(0, lattice_sites(&lattice) - 1);
    int distances[MOST_SITES] = {0};
    for (int direction = 0; direction < 2 * lattice_bond_count(&lattice); direction++) {
      const int other = lattice_neighbour(&lattice, site, direction);
      if (other != OUTSIDE)
        distances[other] = 1;
    }
    for (int other = 0; other < lattice_sites(&lattice); other++)
      assert_int_equal(lattice_distance_squared(&lattice, site, other) == 1, distances[other]);
  }
}

static void partitions_cut_the_bonds_counted_by_hand(void **state) {
  (void)state;
  static const struct {
    Lattice lattice;
    int cut[PARTITION_MASK]; /* strip, square, diagonal, chessboard */
  } cases[] = {
      {{1, {6, 1, 1}, LATTICE_SQUARE, BOUNDARY_OPEN}, {1, 1, 1, 5}},
      {{2, {6, 4, 1}, LATTICE_SQUARE, BOUNDARY_PERIODIC}, {12, 10, 20, 48}},
      {{2, {6, 4, 1}, LATTICE_SQUARE, BOUNDARY_CYLINDER}, {6, 7, 14, 42}},
      {{2, {4, 4, 1}, LATTICE_TRIANGULAR, BOUNDARY_OPEN}, {7, 7, 12, 24}},
      {{3, {4, 4, 4}, LATTICE_SQUARE, BOUNDARY_PERIODIC}, {32, 24, 96, 192}},
  };
  for (size_t k = 0; k < COUNT_OF(cases); k++)
    for (PartitionKind kind = 0; kind < PARTITION_MASK; kind++)
      assert_int_equal(partition_bonds_cut(&(Partition){.kind = kind}, &cases[k].lattice),
                       cases[k].cut[kind]);
}

int main(void) {
  start_tests();
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(neighbours_are_as_in_the_manual),
      cmocka_unit_test(stretches_visit_every_site_and_its_offsets),
      cmocka_unit_test(a_helix_with_its_seams_is_the_lattice),
      cmocka_unit_test(symmetries_permute_the_sites_and_turn_their_steps),
      cmocka_unit_test(a_plane_wave_has_its_momentum_squared),
      cmocka_unit_test(neighbours_are_one_bond_apart),
      cmocka_unit_test(partitions_cut_the_bonds_counted_by_hand),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
