/* Files of couplings, and random instances. */
#include "job/couplings_file.h"
#include "support.h"

static const Lattice ANY_GRAPH = {1, {1, 1, 1}, LATTICE_GRAPH, BOUNDARY_OPEN};
static const Disorder PLAIN = {DISORDER_FILE, .first_site = -1};
static LanesError error;

static const Graph *read_text(const char *text, Disorder disorder, Lattice lattice) {
  FILE *file = fmemopen((void *)text, strlen(text), "r");
  const Graph *graph = couplings_read(file, &disorder, &lattice, (GraphFactors){1, 0}, &error);
  fclose(file);
  return graph;
}

enum { SITES = 12, MOST_BONDS = SITES * SITES };

static int random_bonds(Bond *bonds) {
  int count = 0;
  for (int later = 0; later < SITES; later++)
    for (int earlier = 0; earlier <= later; earlier++)
      if (earlier == later - 1 || uniform() < 0.2)
        bonds[count++] = (Bond){earlier, later, integer_in(1, 4000) / 1024.0 - 2 + 0x1p-11};
  return count;
}

#define ONE_OF(list) (list)[integer_in(0, COUNT_OF(list) - 1)]

static void any_spelling_gives_one_graph(void **state) {
  static const char *const starts[] = {"", "\ufeff", "# a comment\n", "name: glass 7\n\n",
                                       "i,j,J\n"};
  static const char *const gaps[] = {" ", "\t", ",", ", ", ";", "   ", "|", "\",\""};
  static const char *const ends[] = {"\n", "\r\n", "\r", " # why\n", " \n\n"};
  (void)state;
  for (int trial = 0; trial < 300; trial++) {
    Bond *bonds = NEW(Bond, MOST_BONDS);
    const int count = random_bonds(bonds), first = integer_in(0, 1),
              start = integer_in(0, count - 1);
    const Disorder disorder = {DISORDER_FILE, .sign = integer_in(0, 1), .first_site = -1,
                               .repeated_bonds = integer_in(0, 2)};
    const int copies = 1 + (disorder.repeated_bonds != REPEATS_REFUSED);
    const double factor =
        (disorder.sign == SIGN_PLUS ? -1 : 1) * (disorder.repeated_bonds == REPEATS_ADD ? 0.5 : 1);
    const char *gap = ONE_OF(gaps), *end = ONE_OF(ends);
    char text[1 << 15] = "";
    append(text, sizeof text, "%s", ONE_OF(starts));
    if (uniform() < 0.5)
      append(text, sizeof text, "%d%s%d%s", SITES, gap, count, end);
    for (int k = 0; k < copies * count; k++) {
      const Bond bond = bonds[(start + copies * count - k) % count];
      const bool swaps = uniform() < 0.5;
      append(text, sizeof text, trial % 3 ? "%.0f%s%.0f%s%+.17g%s" : "%.18e%s%.18e%s%.18e%s",
             (double)first + (swaps ? bond.later : bond.earlier), gap,
             (double)first + (swaps ? bond.earlier : bond.later), gap, factor * bond.J, end);
    }
    if (read_text(text, disorder, ANY_GRAPH) != graph_create(SITES, bonds, count))
      fail_msg("%s\n%s", error.message, text);
  }
}

static void other_programs_forms_are_read(void **state) {
  (void)state;
  const Graph *plain = read_text("0 1 0.5\n1 2 -1\n", PLAIN, ANY_GRAPH);
  assert_ptr_equal(plain, read_text("1 2 5.0D-01\n2 3 -1d0", PLAIN, ANY_GRAPH));
  assert_ptr_equal(plain, read_text("(0, 1): 0.5\n(1, 2): -1\n", PLAIN, ANY_GRAPH));
  assert_ptr_equal(plain,
                   read_text("%%MatrixMarket matrix\n3 3 2\n2 1 .5\n3 2 -1\n", PLAIN, ANY_GRAPH));
  assert_int_equal(read_text("5 2\n0 1 0.5\n1 2 -1\n", PLAIN, ANY_GRAPH)->sites, 5);
}

static void doubts_name_the_line_and_the_choice(void **state) {
  static const char *const cases[][2] = {
      {"0 1 1\n1 2 1\n1 0 1\n",
       "lines 1 and 3 both give the bond between sites 0 and 1; set model.repeated_bonds"},
      {"2 3 1\n",
       "from 2, in line 1, to 3, so they may be counted from 0 or from 1; set model.first_site"},
      {"4 1\n1 2 1\n", "set model.first_site"},
      {"3 3\n0 1 1\n1 2 1\n", "line 1 announces 3 bonds, and 2 lines follow"},
      {"2 2\n0 1 1\n1 2 1\n", "line 3 has site 2"},
      {"0;1;0,5\n", "line 1: it has over three numbers"},
      {"0 1 1\n1 2\n", "line 2: it has too few numbers"},
      {"0 1 \u22121\n", "line 1: '\u22121' is not a number"},
      {"0 1 1\n1 2 nan\n", "line 2: its coupling"},
      {"0 1.5 1\n", "line 1: its first two numbers"},
      {"0 99999999999 1\n", "line 1: its first two numbers"},
      {"h 3 0.25\n0 1 1\n", "line 1: 'h' is not a number"},
      {"3 3 3\n0 1 1\n1 2 1\n0 2 1\n", "line 1 may be a header"},
      {"3 30 1\n0 1 1\n1 2 1\n", "line 1 may be a header"},
      {"# nothing\n", "it has no line"}};
  (void)state;
  for (size_t k = 0; k < COUNT_OF(cases); k++) {
    assert_null(read_text(cases[k][0], PLAIN, ANY_GRAPH));
    assert_contains(error.message, cases[k][1]);
  }
  assert_null(read_text("0 1 1\n0 5 1\n", PLAIN, lattice_square_torus(4)));
  assert_contains(error.message, "line 2 joins sites 0 and 5, which are no neighbours");
  const Disorder once = {DISORDER_FILE, .first_site = -1, .repeated_bonds = REPEATS_ONCE};
  assert_null(read_text("0 1 1\n1 0 2\n", once, ANY_GRAPH));
  assert_contains(error.message, "with different values");
}

static void instances_follow_their_law_and_never_change(void **state) {
  (void)state;
  const Graph *gaussian_bonds =
      job_of("model: {name: ising, L: 128, beta: 1, couplings: gaussian}").model.graph;
  const Graph *signs =
      job_of("model: {name: ising, L: 128, beta: 1, couplings: bimodal, negative_share: 0.11}")
          .model.graph;
  const double count = 2 * 128 * 128;
  double powers[5] = {0}, negative = 0;
  assert_int_equal(gaussian_bonds->count, count);
  for (size_t k = 0; k < signs->count; k++) {
    for (int power = 1; power <= 4; power++)
      powers[power] += pow(gaussian_bonds->bonds[k].J, power) / count;
    negative += (signs->bonds[k].J == -1) / count;
  }
  assert_near(powers[1], 0, 4 / sqrt(count));
  assert_near(powers[2], 1, 4 * sqrt(2 / count));
  assert_near(powers[4], 3, 4 * sqrt(96 / count));
  assert_near(negative, 0.11, 4 * sqrt(0.1 / count));
  assert_int_equal(gaussian_bonds->fingerprint, 0x504f636feb6b8a43);
  assert_int_equal(signs->fingerprint, 0x969c385bd9b8ab94);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(any_spelling_gives_one_graph),
      cmocka_unit_test(other_programs_forms_are_read),
      cmocka_unit_test(doubts_name_the_line_and_the_choice),
      cmocka_unit_test(instances_follow_their_law_and_never_change),
  };
  start_tests();
  return cmocka_run_group_tests(tests, NULL, NULL);
}
