/* The points that a scan's lists and ranges give. */
#include "support.h"

#include "job/scan.h"

/* `option` may be NULL. */
static bool load(const char *scan_text, const char *option, Scan *scan, LanesError *error) {
  char *text = text_of("model: {name: ising, L: 8, beta: 0.44}\nscan:\n  %s\n", scan_text);
  const JobSource source = {"job.yaml", &option, option != NULL, .text = text,
                            .length = strlen(text)};
  const bool ok = scan_load(&source, scan, error);
  free(text);
  return ok;
}

static Scan scan_of(const char *scan_text, const char *option) {
  Scan scan;
  LanesError error;
  if (!load(scan_text, option, &scan, &error))
    fail_msg("%s", error.message);
  return scan;
}

static void values_name_the_points(void **state) {
  (void)state;
  static const char *const cases[][3] = {
      {"model.beta: 0.3:0.38:5", NULL, "beta=0.3 beta=0.32 beta=0.34 beta=0.36 beta=0.38"},
      {"model.beta: [0.1, '0.3 : 0.2 : 2', critical]", NULL,
       "beta=0.1 beta=0.3 beta=0.2 beta=critical"},
      {"model.L: 8:16:3", NULL, "L=8 L=12 L=16"},
      {"model.L: [4,6,8]", NULL, "L=4 L=6 L=8"},
      {"model.L: [64,128]", NULL, "L=64 L=128"},
      {"model.L: 4,6, 8", NULL, "L=4 L=6 L=8"},
      {"model.beta: [4,6,8]", NULL, "beta=4 beta=6 beta=8"},
      {"model.beta: [1,10]", NULL, "beta=1 beta=10"},
      {"model.beta: [0,0.5, 0.75,1]", NULL, "beta=0 beta=0.5 beta=0.75 beta=1"},
      {"model.beta: [0, 44]", NULL, "beta=0 beta=44"},
      {"model.beta: 0.3, 0.4", NULL, "beta=0.3 beta=0.4"},
      {"sampler.name: van, wolff", NULL, "sampler.name=van sampler.name=wolff"},
      {"seed: 8999999999999999997..8999999999999999999", NULL,
       "seed=8999999999999999997 seed=8999999999999999998 seed=8999999999999999999"},
      {"train.time: 1:30:00", NULL, "train.time=5400s"},
      {"train.time: [10:50:05, '1m:2m:3']", NULL,
       "train.time=39005s train.time=60s train.time=90s train.time=120s"},
      {"train.learning_rate: 1e-5:3e-5:3", NULL,
       "train.learning_rate=1e-05 train.learning_rate=2e-05 train.learning_rate=3e-05"},
      {"model.temperature: [1.9:2.1:3, critical]", NULL,
       "temperature=1.9 temperature=2 temperature=2.1 temperature=critical"},
      {"model.beta: [1, 2]", "scan.model.temperature=3..4", "temperature=3 temperature=4"},
      {"model.beta: [1, 2]", "model.temperature=4", "temperature=4"},
      {"", "scan.model.beta=0.1:0.3:3,1", "beta=0.1 beta=0.2 beta=0.3 beta=1"},
      {"- &a {model.L: 4, seed: 1}\n  - {<<: *a, seed: 2}", NULL, "L=4,seed=1 L=4,seed=2"},
  };
  for (size_t k = 0; k < COUNT_OF(cases); k++) {
    Scan scan = scan_of(cases[k][0], cases[k][1]);
    char names[256] = "";
    for (int i = 0; i < scan.count; i++)
      append(names, sizeof names, "%s%s", i ? " " : "", scan.points[i].name);
    assert_string_equal(names, cases[k][2]);
    free(scan.points);
  }
}

static void doubtful_values_are_refused_with_their_cause(void **state) {
  (void)state;
  static const char *const cases[][3] = {
      {"model.beta: [0,40, 0,44]", NULL, "job.yaml:3: model.beta: the comma in '0,40'"},
      {"model.beta: [0,40,0,44]", NULL, "the comma in '0,40'"},
      {"model.beta: [1, 1,5, 2]", NULL, "the comma in '1,5'"},
      {"model.beta: [0,4]", NULL, "the comma in '0,4'"},
      {"model.beta: 1,5", NULL, "the comma in '1,5'"},
      {"model.temperature: [2,269]", NULL, "the comma in '2,269'"},
      {"model.beta: [0,40; 0,44]", NULL, "decimals take a point"},
      {"train.steps: [500, 1,000]", NULL, "the comma in '1,000'"},
      {"train.steps: [500,1,000]", NULL, "the comma in '1,000'"},
      {"train.steps: [500, 2,500]", NULL, "the comma in '2,500'"},
      {"train.time: [1,5h, 2h]", NULL, "the comma in '1,5h'"},
      {"", "scan.train.steps=500,1,000", "--set: train.steps: the comma in '1,000'"},
      {"model.beta:\n  - 0,40", NULL, "without commas"},
      {"- {model.beta: 0,40}", NULL, "a comma stands before '40'"},
      {"{model.beta: 0.3, 0.4}", NULL, "several in brackets"},
      {"model.beta: 0.3:0.5", NULL, "write FROM:TO:N"},
      {"model.beta: 0.3:0.5:0.02", NULL, "not a step"},
      {"model.beta: 0.3:0.5:1", NULL, "from 2 to 4096"},
      {"model.beta: 0.3..0.5", NULL, "gives whole numbers"},
      {"model.beta: 0.3:500:3", NULL, "500 is out of range"},
      {"model.L: 8:32:8", NULL, "not all whole numbers"},
      {"seed: 1..1e15", NULL, "the limit is 4096"},
      {"seed: 1..", NULL, "not a whole number"},
      {"{model.beta: [1], model.temperature: [2]}", NULL, "already sets model.beta"},
  };
  for (size_t k = 0; k < COUNT_OF(cases); k++) {
    Scan scan;
    LanesError error;
    assert_false(load(cases[k][0], cases[k][1], &scan, &error));
    assert_contains(error.message, cases[k][2]);
    free(scan.points);
  }
}

static void assert_same_points(Scan a, Scan b) {
  assert_int_equal(a.count, b.count);
  for (int k = 0; k < a.count; k++) {
    char *first = job_to_yaml(&a.points[k].job), *second = job_to_yaml(&b.points[k].job);
    assert_string_equal(first, second); /* with its seed, folder and parent */
    free(first);
    free(second);
  }
  free(a.points);
  free(b.points);
}

/* Of the one key that takes both signs. */
static Scan masses(const char *values) {
  char *text = text_of("model: {name: phi4, L: 4, lambda: 1}\nscan: {model.m2: [%s]}", values);
  Scan scan;
  LanesError error;
  if (!scan_load(&(JobSource){"job.yaml", .text = text, .length = strlen(text)}, &scan, &error))
    fail_msg("%s", error.message);
  free(text);
  return scan;
}

static void a_range_is_the_typed_list(void **state) {
  (void)state;
  for (int trial = 0; trial < 100; trial++) {
    const int count = integer_in(2, 12), exponent = integer_in(-12, 0);
    const int step = integer_in(1, 99) * (trial % 2 ? 1 : -1);
    const int first = trial % 3 ? integer_in(-999, 999) : -step * integer_in(0, count - 1);
    char list[512] = "", range[128] = "";
    for (int k = 0; k < count; k++)
      append(list, sizeof list, "%s%de%d", k ? ", " : "", first + k * step, exponent);
    append(range, sizeof range, "%de%d:%de%d:%d", first, exponent, first + (count - 1) * step,
           exponent, count);
    assert_same_points(masses(range), masses(list));
  }
}

static void mangled_scans_are_read_or_refused(void **state) {
  (void)state;
  static const char clean[] = "<<: [&a {model.temperature: '2:3:2', seed: 1..2}, *a]\n"
                              "  train: {steps: [&n 10,20], warmup_steps: *n, time: 1m:2m:2}";
  static const char marks[] = "{}[]:,.-&*<$'\n 01e_a";
  int refused = 0;
  for (int trial = 0; trial < 1000; trial++) {
    char *text = text_of("%s", clean);
    for (int edits = integer_in(1, 2); edits > 0; edits--)
      text[integer_in(0, sizeof clean - 2)] = marks[integer_in(0, sizeof marks - 2)];
    Scan scan;
    LanesError error;
    if (!load(text, NULL, &scan, &error)) {
      assert_contains(error.message, "job.yaml:");
      refused++;
    }
    free(scan.points);
    free(text);
  }
  assert_in_range(refused, 500, 990);
}

int main(void) {
  start_tests();
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(values_name_the_points),
      cmocka_unit_test(doubtful_values_are_refused_with_their_cause),
      cmocka_unit_test(mangled_scans_are_read_or_refused),
      cmocka_unit_test(a_range_is_the_typed_list),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
