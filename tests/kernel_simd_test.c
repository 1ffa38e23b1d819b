#include "support.h"

#include "kernel/dense.h"
#include "kernel/elementary.h"
#include "kernel/random.h"
#include "kernel/winograd.h"
#include "train/exact_sum.h"

#include <Random123/philox.h>

enum { MOST = 220, TRIALS = 150 };

static void products_match_plain_loops(void **state) {
  (void)state;
  LanesRow *a = gaussian_rows(MOST), *b = gaussian_rows(MOST), *start = gaussian_rows(MOST);
  LanesRow c[MOST];
  for (int trial = 0; trial < 3 * TRIALS; trial++) {
    const int kind = trial % 3, first = kind == 1 ? integer_in(0, 31) : 0;
    const int rows = integer_in(1, kind == 1 ? LANES_TILE - first : MOST - 1);
    const int inner = integer_in(kind == 2, kind == 1 ? MOST : LANES_TILE);
    const bool add = kind == 2 || integer_in(0, 1);
    memcpy(c, start, sizeof c);
    if (kind == 0)
      SIMD(multiply)(rows, inner, a, b, c, add);
    else if (kind == 1)
      SIMD(multiply_transposed)(rows, inner, a, first, b, c, add);
    else
      SIMD(add_outer)(rows, inner, a, b, c);
    for (int i = 0; i < rows; i++) {
      for (int l = 0; l < LANES_TILE; l++) {
        double sum = add ? start[i].lane[l] : 0;
        for (int j = 0; kind < 2 && j < inner; j++)
          sum += (kind == 0 ? a[i].lane[j] : a[j].lane[first + i]) * b[j].lane[l];
        for (int j = 0; kind == 2 && l < inner && j < LANES_TILE; j++)
          sum += a[i].lane[j] * b[l].lane[j];
        assert_near(c[i].lane[l], sum, 1e-4);
      }
    }
    assert_memory_equal(&c[rows], &start[rows], sizeof *c);
  }
  free(a);
  free(b);
  free(start);
}

static void elementary_functions_are_accurate(void **state) {
  (void)state;
  for (int trial = 0; trial < 100000; trial++) {
    const float x = (float)(20 * pow(uniform(), 3));
    assert_near(exp_of_minus(x) / exp(-(double)x), 1, 2e-6);
    assert_near(odd_tanh(x), tanh((double)x), 3e-7);
    assert_true(odd_tanh(-x) == -odd_tanh(x));
  }
  assert_true(exp_of_minus(1e30F) > 0 && exp_of_minus(1e30F) < 1e-30);
}

/* A known answer published with Random123: counter and key are the digits of pi. */
static void random_words_are_philox(void **state) {
  (void)state;
  enum { LANE = 9 };
  const LanesStream stream = {0x299f31d0a4093822, 0x03707344, 0x85a308d3243f6a88 - LANE};
  const uint32_t expected[] = {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1};
  RandomBlock block;
  SIMD(random_block)(&stream, 0x13198a2e, &block);
  for (int k = 0; k < 4; k++)
    assert_int_equal(block.word[k][LANE], expected[k]);
}

static void every_lane_agrees_with_random123(void **state) {
  (void)state;
  for (uint32_t trial = 0; trial < 100; trial++) { /* some carry into the sample's high word */
    const LanesStream stream = {trial * UINT64_C(0x9e3779b97f4a7c15), trial % 20,
                                ((uint64_t)trial << 32) - trial};
    const philox4x32_key_t key = {{(uint32_t)stream.seed, (uint32_t)(stream.seed >> 32)}};
    RandomBlock block;
    SIMD(random_block)(&stream, ~trial, &block);
    for (int l = 0; l < LANES_TILE; l++) {
      const uint64_t sample = stream.first + l;
      const philox4x32_ctr_t counter = {
          {(uint32_t)sample, (uint32_t)(sample >> 32), ~trial, stream.purpose}};
      for (int k = 0; k < 4; k++)
        assert_int_equal(block.word[k][l], philox4x32(counter, key).v[k]);
    }
  }
}

static void exact_sums_ignore_order_and_grouping(void **state) {
  (void)state;
  enum { TERMS = 200, PARTS = 3 };
  LanesRow *terms = gaussian_rows(TERMS), ones, first, again;
  double plain[LANES_TILE] = {0};
  for (int l = 0; l < LANES_TILE; l++) {
    ones.lane[l] = 1;
    for (int i = 0; i < TERMS; i++)
      plain[l] += terms[i].lane[l] *= (float)pow(10, integer_in(-6, 3));
  }
  for (int trial = 0; trial < 20; trial++) {
    double sums[PARTS][LANES_TILE] = {0}, *parts[] = {sums[0], sums[1], sums[2]};
    const LanesRow *left[PARTS];
    ExactSum sum = {parts, left, PARTS, trial % PARTS};
    for (int i = 0, start = integer_in(0, TERMS); i < TERMS; i++) {
      const LanesRow *term = &terms[(start + 7 * i) % TERMS];
      LanesRow copy = *term;
      if (i < sum.term_count)
        left[i] = term;
      else
        SIMD(exact_sum_absorb)(sums[integer_in(0, PARTS - 1)], false, &copy, 1);
    }
    if (trial % 2) {
      SIMD(exact_sum_merge)(&sum, 0, 1);
      sum.part_count = 1;
    }
    SIMD(exact_sum_read)(&sum, 0, 1, 1, &ones, trial ? &again : &first);
    if (trial)
      assert_memory_equal(&again, &first, sizeof first);
  }
  for (int l = 0; l < LANES_TILE; l++)
    assert_near(first.lane[l], plain[l], 2e-3);
  free(terms);
}

/* The two colours together are every site. */
static void convolutions_follow_their_definition(void **state) {
  (void)state;
  for (int trial = 0; trial < 12; trial++) {
    const int L = integer_in(3, 7), N = L * L, near = integer_in(1, 32), wide = integer_in(1, 32);
    LanesRow *weights = gaussian_rows(TAPS * near), *field = gaussian_rows(N * near),
             *half = NEW(LanesRow, N * near);
    LanesRow *whole = NEW(LanesRow, N * wide), *by_colours = NEW(LanesRow, N * wide);
    SIMD(winograd_convolve)(&(Convolution){L, near, wide, 0}, weights, field, whole);
    for (int parity = 0; parity < 2; parity++) {
      for (int site = 0; site < N; site++)
        if ((site % L + site / L) % 2 == parity)
          memcpy(half + site / 2 * near, field + site * near, near * sizeof *half);
      SIMD(convolve)(&(Convolution){L, near, wide, parity}, weights, half, by_colours, true);
    }
    for (int row = 0; row < N * wide; row++) {
      const int site = row / wide, l = integer_in(0, LANES_TILE - 1);
      double expected = 0;
      for (int i = 0; i < TAPS * near; i++) {
        const int tap = i / near,
                  from = (site / L + tap / 3 - 1 + L) % L * L + (site + tap % 3 - 1 + L) % L;
        expected += (double)weights[i].lane[row % wide] * field[from * near + i % near].lane[l];
      }
      assert_near(whole[row].lane[l], expected, 1e-4);
      assert_near(by_colours[row].lane[l], expected, 1e-4);
    }
    free(by_colours);
    free(whole);
    free(half);
    free(field);
    free(weights);
  }
}

int main(void) {
  start_tests();
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(convolutions_follow_their_definition),
      cmocka_unit_test(products_match_plain_loops),
      cmocka_unit_test(elementary_functions_are_accurate),
      cmocka_unit_test(random_words_are_philox),
      cmocka_unit_test(every_lane_agrees_with_random123),
      cmocka_unit_test(exact_sums_ignore_order_and_grouping),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
