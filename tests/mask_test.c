/* Masks as people and programs write them. */
#include "support.h"

#include "job/mask_file.h"
#include "job/partitions.h"

#include <unistd.h>

static bool read_mask(const char *text, Lattice lattice, Partition *mask, LanesError *error) {
  char path[] = "mask-XXXXXX";
  FILE *file = fdopen(mkstemp(path), "w");
  assert_non_null(file);
  fputs(text, file);
  fclose(file);
  *mask = (Partition){.kind = PARTITION_MASK};
  const bool ok = mask_read_file(path, &lattice, mask, error);
  unlink(path);
  return ok;
}

static void every_style_gives_the_same_mask(void **state) {
  (void)state;
  static const struct {
    const char *head, *a, *b, *between, *end;
  } styles[] = {
      {"", "1", "0", "", "\n"},
      {"# the left half\n", "#", ".", "", "\n"},
      {"# A\n", "#", ".", "", "\r\n"},
      {"#A\n#\n", "#", ".", "", "\n"},
      {"", "#", ".", " ", "\n\n"},
      {"", "1", ".", "", "\n"},
      {"", "1", "-", "", "\r"},
      {"# A B A\n#####\n", "A", "B", " ", "\n"},
      {"", "+", "-", "", "\n"},
      {"# A\n", "1.000000000000000000e+00", "0.000000000000000000e+00", " ", "\n"},
      {"", "1.000000000000000000e+00", "-1.000000000000000000e+00", ",", "\n"},
      {"", "1.0", "0.0", ", ", "\n"},
      {"[", "1.", "-0.", " ", "]\n["},
      {"", "+1", "-1", "\t", "\n"},
      {"", "1", "-1", " ", "\n"},
      {"\ufeff", "\"1\"", "\"0\"", ",", "\r\n"},
      {"", "\"A\"", "\"B\"", ";", "\n;;\n"},
      {"", "1,0", "0,0", ";", "\n"},
      {"", "TRUE", "False", ",", "\n"},
  };
  static char text[1 << 17];
  for (size_t trial = 0; trial < 8 * COUNT_OF(styles); trial++) {
    const size_t k = trial % COUNT_OF(styles);
    const int L = trial == k ? MASK_MAX_SIDE : integer_in(3, 9);
    const Lattice lattice = {2, {L, trial % 2 ? integer_in(3, 9) : L, 1}, .kind = LATTICE_SQUARE};
    Partition wanted = {.kind = PARTITION_MASK}, found;
    char *end = stpcpy(text, styles[k].head);
    for (int site = 0; site < lattice_sites(&lattice); site++) {
      const bool in_a = integer_in(0, 1);
      wanted.lines[site / L] |= (uint64_t)in_a << site % L;
      end = stpcpy(end, in_a ? styles[k].a : styles[k].b);
      end = stpcpy(end, site % L == L - 1 ? styles[k].end : styles[k].between);
    }
    LanesError error;
    if (!read_mask(text, lattice, &found, &error))
      fail_msg("style %zu: %s", k, error.message);
    assert_memory_equal(found.lines, wanted.lines, sizeof found.lines);
  }
}

static void a_wrong_mask_is_blamed_on_what_is_wrong(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"# A\n1.0 0.0 0.0\n1.0 0.0\n", "line 3 has 2 sites"},
      {"1 0 0\n1 0.5 0\n1 0 0", "line 2 has '0.5'"},
      {"1 0 0\n1 2 0\n1 0 0", "line 2 has '2'"},
      {"1 0 0\n1 nan 0\n1 0 0", "line 2 has 'nan'"},
      {"1 0 0\n1 -1 -1\n1 0 0", "both 0 and -1"},
      {"#..\n#.\n#..", "line 2 has 2 sites"},
      {"100\n1000\n100", "line 2 has 4 sites"},
      {"Mask\n100\n100\n100", "a comment is a line that starts with #"},
      {"100\n100\n100\n100", "it has 4 rows"},
      {"", "it has 0 rows"},
  };
  for (size_t k = 0; k < COUNT_OF(cases); k++) {
    Partition mask;
    LanesError error;
    assert_false(read_mask(cases[k][0], lattice_square_torus(3), &mask, &error));
    assert_contains(error.message, cases[k][1]);
  }
}

static void partitions_follow_the_shape(void **state) {
  (void)state;
  static const struct {
    const char *lattice, *text, *refusal;
  } cases[] = {
      {"shape: 5x4", "strip, a=12345", NULL},
      {"shape: 4x5", "strip", "strip needs an even side along y, and model.shape is 4x5"},
      {"shape: 5x4", "square", "square needs an even side along x"},
      {"shape: 3x3x4", "strip", NULL},
      {"L: 5", "chessboard", "chessboard needs an even model.L"},
      {"L: 5, boundary: open", "chessboard", NULL},
      {"L: 7, dimensions: 1", "a=c1", NULL},
      {"L: 4, dimensions: 3", "a=0123456789abcdef", "'a=0123456789abcdef' is not strip"},
      {"shape: 4x66", "a.txt", "each side of model.shape to be at most 64"},
  };
  for (size_t k = 0; k < COUNT_OF(cases); k++) {
    const Lattice lattice =
        job_of("model: {name: ising, beta: 0.3, %s}", cases[k].lattice).model.lattice;
    Partitions partitions;
    LanesError error;
    assert_int_equal(partitions_parse(cases[k].text, &lattice, &partitions, &error),
                     !cases[k].refusal);
    char text[64];
    if (!cases[k].refusal)
      partitions_format(&partitions, &lattice, text, sizeof text);
    assert_contains(cases[k].refusal ? error.message : text,
                    cases[k].refusal ? cases[k].refusal : cases[k].text);
  }
  const Lattice chain = {1, {5, 1, 1}, .kind = LATTICE_SQUARE};
  Partition mask;
  LanesError error;
  assert_true(read_mask("# A is marked\n#..##\n", chain, &mask, &error));
  assert_int_equal(mask.lines[0], 0x19);
  assert_false(read_mask("10011\n10011\n", chain, &mask, &error));
  assert_contains(error.message, "it has 2 rows, and a chain has one");
}

int main(void) {
  start_tests();
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_style_gives_the_same_mask),
      cmocka_unit_test(a_wrong_mask_is_blamed_on_what_is_wrong),
      cmocka_unit_test(partitions_follow_the_shape),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
