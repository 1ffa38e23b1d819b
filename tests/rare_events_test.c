/* Errors of estimates that hang on rare events, alone and over replicas. */
#include "support.h"

#include "stats/rare_events.h"
#include "stats/replicas.h"

enum { BLOCKS = 1024 };

static int poisson(double mean) {
  int count = 0;
  double time = -log(1 - uniform());
  for (; time < mean; count++)
    time -= log(1 - uniform());
  return count;
}

/* Of a count of events that are spread at random over the blocks. */
static double error_of_count(int events) {
  int counts[BLOCKS] = {0};
  Scatter scatter = {0};
  for (int k = 0; k < events; k++)
    counts[integer_in(0, BLOCKS - 1)]++;
  for (int block = 0; block < BLOCKS; block++)
    scatter_add(&scatter, counts[block] - (double)events / BLOCKS);
  return scatter_error(&scatter);
}

/* With sqrt(count) as the error, one in 150 of these would be over four errors low. */
static void a_low_count_has_a_wide_enough_error(void **state) {
  (void)state;
  int off = 0;
  for (int trial = 0; trial < 5000; trial++) {
    const double mean = 5 + 10 * uniform();
    const int events = poisson(mean);
    off += events > 0 && mean - events > 4 * error_of_count(events);
  }
  assert_int_equal(off, 0);
}

static void nothing_is_added_to_gaussian_blocks(void **state) {
  (void)state;
  double independent = 0, correlated = 0;
  for (int trial = 0; trial < 200; trial++) {
    double shifts[BLOCKS];
    Scatter scatter = {0};
    for (int block = 0; block < BLOCKS; block++)
      scatter_add(&scatter, shifts[block] = gaussian());
    independent += scatter_error(&scatter) / sqrt(scatter.squares) / 200;
    correlated += correlated_error(shifts, BLOCKS, 1.0 / BLOCKS) * sqrt(BLOCKS) / 200;
  }
  assert_near(independent, 1, 0.002);
  assert_near(correlated, 1, 0.02);
}

static void an_event_counts_whole_however_long_it_lasts(void **state) {
  (void)state;
  for (int length = 1; length <= 64; length *= 4) {
    double deviations[BLOCKS];
    for (int i = 0; i < BLOCKS; i++)
      deviations[i] = (i >= 64 && i < 64 + length) - (double)length / BLOCKS;
    const double size = (double)length / BLOCKS;
    assert_near(correlated_error(deviations, BLOCKS, size * size) / size, hypot(1, ALLOWED_EVENTS),
                0.5);
  }
}

/* Weights of 1 / error^2 would give about 0.7 of the mean. */
static void replicas_of_a_rare_count_have_no_bias(void **state) {
  (void)state;
  enum { TRIALS = 400, RUNS = 200 };
  double sum = 0, squares = 0;
  for (int trial = 0; trial < TRIALS; trial++) {
    Replica runs[RUNS];
    const double rate = 1 + 2 * uniform();
    for (int k = 0; k < RUNS; k++) {
      const double length = 1 + k % 2, events = poisson(rate * length);
      runs[k] = (Replica){{events / length, sqrt(events + 1) / length}, .samples = length};
    }
    const Estimate mean = replicas_average(runs, RUNS).mean;
    sum += (mean.value - rate) / mean.error;
    squares += pow((mean.value - rate) / mean.error, 2);
  }
  assert_near(sum / TRIALS, 0, 0.2);
  assert_near(sqrt(squares / TRIALS), 1, 0.12);
}

static void a_bias_does_not_average_out(void **state) {
  (void)state;
  Replica runs[100];
  for (int count = 2; count <= 100; count += 14) {
    for (int k = 0; k < count; k++)
      runs[k] = (Replica){{gaussian(), hypot(1, 2)}, {0, 2}, .samples = 1, .method = k % 2};
    assert_near(replicas_average(runs, count).mean.error, hypot(2, 1 / sqrt(count)), 0.02);
  }
}

int main(void) {
  start_tests();
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_low_count_has_a_wide_enough_error),
      cmocka_unit_test(nothing_is_added_to_gaussian_blocks),
      cmocka_unit_test(an_event_counts_whole_however_long_it_lasts),
      cmocka_unit_test(replicas_of_a_rare_count_have_no_bias),
      cmocka_unit_test(a_bias_does_not_average_out),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
