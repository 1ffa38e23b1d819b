#include "support.h"

#include "job/keys.h"

#define MODEL "model:\n  name: ising\n  L: 8\n  beta: 0.44\n"

static bool parse(const char *text, size_t length, Job *job, LanesError *error) {
  return job_load(&(JobSource){.name = "job.yaml", .text = text, .length = length}, job, error);
}

static void mistakes_are_named_with_their_line(void **state) {
  (void)state;
  static const char *const cases[][3] = {
      {MODEL "train:\n  stpes: 5", "job.yaml:6:", "'train.steps'"},
      {MODEL "train:\n  batch_size: 5", "job.yaml:6:", "'train.batch'"},
      {MODEL "trian:\n  steps: 5", "job.yaml:5:", "'train'"},
      {MODEL "sample:\n  steps: 5", "job.yaml:6:", "'train.steps'"},
      {MODEL "  L: 16", "job.yaml:5:", "already set on line 3"},
      {MODEL "model:\n  L: 16", "job.yaml:5:", "duplicate"},
      {MODEL "  states: 3", "job.yaml:5:", "model.states"},
      {"model:\n  name: ising\n  L: 8\n  beta: 0,44", "job.yaml:4:", "without commas"},
      {"model: {name: ising, L: 8, beta: 0,44}", "job.yaml:1:", "comma"},
      {"model: {name: ising, L: 8, beta: -1}", "job.yaml:1:", "out of range"},
      {"model: {name: ising, L: 8, beta: .nan}", "job.yaml:1:", "not a number"},
      {"model: {name: ising, L: 8.5, beta: 1}", "job.yaml:1:", "whole number"},
      {"model: {name: ising, L: 8}", "job.yaml", "model.beta is missing"},
      {"model: {name: isnig, L: 8}", "job.yaml:1:", "not one of ising"},
      {"model: {name: ising, L: 12, beta: 1}\nsampler: {name: han}", "job.yaml:2:", "van"},
      {"model: {name: ising, L: 1025, beta: 1}", "frontier needs L up to 1024", "1025: wolff, "},
      {MODEL "wall_time: 24:00", "job.yaml:5:", "ambiguous"},
      {MODEL "sample: {count: 100.000}", "job.yaml:5:", "ambiguous"},
      {MODEL "sample: {configurations: flase}", "job.yaml:5:", "not one of"},
      {MODEL "seed:", "job.yaml:5:", "no value"},
      {MODEL "train:\n\tsteps: 5", "job.yaml:6:", "tabs"},
      {MODEL "seed: [[[[[[[[1]]]]]]]]", "job.yaml:5:", "not a list"},
      {MODEL "---\n" MODEL, "job.yaml:6:", "second YAML document"},
      {MODEL "# caf\xe9\n", "job.yaml:5:", "UTF-8"},
      {"model:\u00a0\n  name: ising", "job.yaml:", "no-break spaces"},
      {"", "job.yaml", "model.name is missing"},
      {MODEL "scan: {model.bta: [1]}", "job.yaml:5:", "'model.beta'"},
      {MODEL "scna: {seed: [1]}", "job.yaml:5:", "'scan'"},
      {MODEL "scan: {seed: []}", "job.yaml:5:", "no values"},
      {MODEL "scan: {seed: [1], Seed: [2]}", "job.yaml:5:", "duplicate"},
      {MODEL "scan: {seed: [[[[[1]]]]]}", "job.yaml:5:", "not a list"},
      {MODEL "scan: [1, 2]", "job.yaml:5:", "needs keys"},
      {MODEL "scan: {output: [a, b]}", "job.yaml:5:", "cannot be scanned"},
      {MODEL "a: &a [1]\nb: *a", "job.yaml:5:", "unknown key"},
      {MODEL "seed: &a 1\nwall_time: *a", "job.yaml:6:", "aliases"},
      {MODEL "measure: {mutual_information: [stripe]}", "job.yaml:5:", "is not strip"},
  };
  for (size_t k = 0; k < COUNT_OF(cases); k++) {
    Job job;
    LanesError error = {0};
    assert_false(parse(cases[k][0], strlen(cases[k][0]), &job, &error));
    assert_int_equal(error.status, LANES_BAD_INPUT);
    assert_contains(error.message, cases[k][1]);
    assert_contains(error.message, cases[k][2]);
  }
}

static void the_library_is_offered_only_nets(void **state) {
  (void)state;
  static const char *const names[] = {"flow", "hmc", "wolff", "nonsense"};
  for (size_t k = 0; k < COUNT_OF(names); k++) {
    char *text = text_of(MODEL "sampler: {name: %s}", names[k]);
    const JobSource source = {"job", .text = text, .length = strlen(text), .nets_only = true};
    Job job;
    LanesError error;
    assert_false(job_load(&source, &job, &error));
    assert_string_equal(strstr(error.message, "at L = 8"), "at L = 8: frontier, han, van");
    free(text);
  }
}

static void counts_and_durations_have_many_spellings(void **state) {
  (void)state;
  static const char *const counts[] = {"100000", "1e5", "100_000", "1.0E+5", "'100000'"};
  for (size_t k = 0; k < COUNT_OF(counts); k++)
    assert_int_equal(job_of(MODEL "seed: %s", counts[k]).seed, 100000);
  static const struct {
    const char *text;
    double seconds;
  } durations[] = {{"90", 90},     {"90s", 90},       {"15m", 900},          {"1.5 h", 5400},
                   {"7d", 604800}, {"1:30:00", 5400}, {"7-00:00:01", 604801}};
  for (size_t k = 0; k < COUNT_OF(durations); k++)
    assert_near(job_of(MODEL "wall_time: %s", durations[k].text).wall_time, durations[k].seconds,
                0);
}

static void a_file_from_windows_is_the_same_job(void **state) {
  (void)state;
  const Job clean = job_of(MODEL);
  const Job typed =
      job_of("\xef\xbb\xbfModel:\r\n  Name: Ising \r\n  l: 8\r\n  BETA: .44\r\ntrain:\r\n");
  char *a = job_to_yaml(&clean), *b = job_to_yaml(&typed);
  assert_string_equal(a, b);
  free(a);
  free(b);
}

static void printed_jobs_read_back_exactly(void **state) {
  (void)state;
  static const char *const paths[] = {"a b/\xc3\xa9", "x: #y", "\"q\" \\ $(z)", "null", "1e5"};
  for (int trial = 0; trial < 300; trial++) {
    Job job = job_of(MODEL "sampler: {name: van}"), again;
    job.model.beta = uniform();
    job.sampler.symmetry = integer_in(0, 63);
    job.train.learning_rate = exp(5 * gaussian() - 3);
    job.train.time = trial % 2 ? NO_LIMIT : 1 + 1e6 * uniform();
    job.seed = (int64_t)(9e18 * uniform()) + 1;
    snprintf(job.output, sizeof job.output, "%s", paths[trial % COUNT_OF(paths)]);
    char *text = job_to_yaml(&job);
    LanesError error;
    assert_true(parse(text, strlen(text), &again, &error));
    assert_true(again.model.beta == job.model.beta && again.seed == job.seed);
    assert_true(again.train.learning_rate == job.train.learning_rate);
    assert_true(again.train.time == job.train.time);
    assert_int_equal(again.sampler.symmetry, job.sampler.symmetry);
    assert_string_equal(again.output, job.output);
    free(text);
  }
}

static void mangled_files_are_read_or_refused(void **state) {
  (void)state;
  const Job base = job_of(MODEL "train: {steps: 10, time: 1:00:00}");
  char *clean = job_to_yaml(&base);
  const int length = (int)strlen(clean);
  int refused = 0;
  for (int trial = 0; trial < 3000; trial++) {
    static const char marks[] = "{}[]:,-&*!|>'\"#\n\t 0e_.\0\xff";
    char *text = text_of("%s", clean);
    for (int edits = integer_in(1, 3); edits > 0; edits--)
      text[integer_in(0, length - 1)] = marks[integer_in(0, sizeof marks - 2)];
    Job job;
    LanesError error;
    if (parse(text, length, &job, &error)) {
      char *printed = job_to_yaml(&job);
      assert_true(parse(printed, strlen(printed), &job, &error));
      free(printed);
    } else {
      assert_contains(error.message, "job.yaml");
      refused++;
    }
    free(text);
  }
  assert_in_range(refused, 2000, 2999);
  free(clean);
}

static void only_some_changes_continue_a_run(void **state) {
  (void)state;
  static const char *const cases[][3] = {
      {"", "wall_time: 1h\ncheckpoint: {every: 1}", NULL},
      {"sample: {count: 10}", "sample: {count: 11}", NULL},
      {"train: {steps: 10}", "train: {steps: 20}", NULL},
      {"train: {steps: 10, time: 5}", "train: {steps: 10}", NULL},
      {"train: {batch: 96}", "", NULL},
      {"sample: {count: 10}", "sample: {count: 9}", "sample.count"},
      {"train: {steps: 10}", "train: {steps: 10, time: 5}", "train.time"},
      {"train: {batch: 96}", "train: {batch: 32}", "train.batch"},
      {"", "seed: 2", "seed was 1 and is now 2"},
  };
  for (size_t k = 0; k < COUNT_OF(cases); k++) {
    const Job earlier = job_of(MODEL "%s", cases[k][0]);
    Job later = job_of(MODEL "%s", cases[k][1]);
    LanesError error;
    assert_int_equal(job_continue(&later, &earlier, &error), cases[k][2] == NULL);
    if (cases[k][2])
      assert_contains(error.message, cases[k][2]);
    else
      assert_int_equal(later.train.batch, earlier.train.batch);
  }
}

static void the_manual_lists_every_key(void **state) {
  (void)state;
  static char manual[1 << 16];
  FILE *file = fopen(SOURCE_FOLDER "/docs/jobs.md", "r");
  assert_non_null(file);
  assert_true(fread(manual, 1, sizeof manual - 1, file) > 0);
  fclose(file);
  for (int k = 0; k < job_key_count; k++) {
    char row[128] = "";
    append(row, sizeof row, "| `%s` |", job_keys[k].name);
    if (!strstr(manual, row))
      fail_msg("docs/jobs.md has no row for %s", job_keys[k].name);
  }
}

int main(void) {
  start_tests();
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(mistakes_are_named_with_their_line),
      cmocka_unit_test(the_library_is_offered_only_nets),
      cmocka_unit_test(counts_and_durations_have_many_spellings),
      cmocka_unit_test(a_file_from_windows_is_the_same_job),
      cmocka_unit_test(printed_jobs_read_back_exactly),
      cmocka_unit_test(mangled_files_are_read_or_refused),
      cmocka_unit_test(only_some_changes_continue_a_run),
      cmocka_unit_test(the_manual_lists_every_key),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
