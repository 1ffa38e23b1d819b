#include "support.h"

#include "job/keys.h"
#include "job/paths.h"

#include <pwd.h>
#include <regex.h>

#define MODEL "model:\n  name: ising\n  L: 8\n  beta: 0.44\n"

#define SPINS                                                                                      \
  "model:\n  name: spins\n  L: 6\n  beta: 0.4\n  terms:\n    a: {clusters: [[[0, 0], [1, 0]]]}\n"

static bool parse(const char *text, size_t length, Job *job, LanesError *error) {
  return job_load(&(JobSource){.name = "job.yaml", .text = text, .length = length}, job, error);
}

/* A job, and two parts of its message. */
static const char *const mistakes[][3] = {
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
    {"model: {name: ising, L: 1025, beta: 1}\nsampler: {name: han}", "power of two",
     "1025: frontier, swendsen-wang, wolff, "},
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
    {MODEL "a: &a [1]\nb: *a", "job.yaml:6:", "unknown key 'b'"},
    {MODEL "a: &a [1]", "job.yaml:5:", "unknown key 'a'"},
    {MODEL "trian: &a {time: 5}\nsample: *a", "job.yaml:5:", "'train'"},
    {MODEL "seed: *a", "job.yaml:5:", "no anchor &a"},
    {MODEL "train: &a\n  <<: *a", "job.yaml:6:", "contains itself"},
    {MODEL "scan: &a [[*a]]", "job.yaml:5:", "contains itself"},
    {MODEL "train: {<<: 5}", "job.yaml:5:", "<< merges keys"},
    {MODEL "seed: [[[[[[[[[[[[[[[[[[[[", "job.yaml:5:", "more than 16 deep"},
    {MODEL "  temperature: 2", "job.yaml:5:", "either model.temperature or model.beta"},
    {"model: {name: ising, L: 8, temperature: 0}", "model.temperature", "out of range"},
    {"model: {name: phi4, L: 8, temperature: 1}", "model.temperature", "only to ising"},
    {"model:\n  name: ising\n  L: 8\n  beta: 0.3, 0.4", "job.yaml:4:", "under scan"},
    {"model: {name: ising, L: 8, beta: '0.3:0.5:3'}", "job.yaml:1:", "under scan"},
    {"model: {name: ising, L: 8, beta: [0.3, 0.4]}", "job.yaml:1:", "under scan"},
    {MODEL "output: $LANES_UNSET/a", "job.yaml:5:", "LANES_UNSET is not set"},
    {MODEL "train:\n  from: a${LANES_UNSET}", "job.yaml:6:", "LANES_UNSET is not set"},
    {MODEL "measure: {mutual_information: $LANES_UNSET}", "job.yaml:5:", "LANES_UNSET is not"},
    {MODEL "output: ${HOME:-a}", "job.yaml:5:", "needs a shell"},
    {MODEL "train: {from: ${HOME}/a}", "job.yaml:5:", "needs quotes"},
    {"```yaml\n" MODEL "```", "job.yaml:1:", "backticks"},
    {MODEL "output: $(pwd)/a", "job.yaml:5:", "needs a shell"},
    {MODEL "measure: {mutual_information: [stripe]}", "job.yaml:5:", "is not strip"},
    {MODEL "  shape: 8x8", "job.yaml:5:", "model.shape"},
    {MODEL "  values: [0, 1]", "job.yaml:5:", "only to spins"},
    {"model: {name: ising, shape: 4x4, dimensions: 3, beta: 1}", "job.yaml:1:", "2 dimensions"},
    {"model: {name: spins, L: 4, beta: 1}", "job.yaml:1:", "needs model.terms"},
    {SPINS "    b: {J: 1}", "job.yaml:7:", "model.terms.b.clusters is missing"},
    {SPINS "    A: {clusters: [[[0, 0]]]}", "job.yaml:7:", "duplicate"},
    {SPINS "    b: {K: 1}", "job.yaml:7:", "model.terms.b.K"},
    {SPINS "    b: {clusters: [[0, 0], [1, 0]]}", "job.yaml:7:", "a list of clusters"},
    {SPINS "  order: [0.5, 0]", "job.yaml:7:", "a list of wave vectors"},
    {SPINS "sampler: {name: annealing}\nsample: {every: 2}", "job.yaml:8:", "metropolis"},
    {SPINS "sampler: {name: metropolis}\nsample: {sweeps: 2}", "job.yaml:8:", "only to annealing"},
    {SPINS "sampler: {name: annealing}\nsample: {population: 1}", "job.yaml:8:", "out of range"},
};

static void mistakes_are_named_with_their_line(void **state) {
  (void)state;
  for (size_t k = 0; k < COUNT_OF(mistakes); k++) {
    Job job;
    LanesError error = {0};
    if (parse(mistakes[k][0], strlen(mistakes[k][0]), &job, &error))
      fail_msg("this was taken: %s", mistakes[k][0]);
    assert_int_equal(error.status, LANES_BAD_INPUT);
    assert_contains(error.message, mistakes[k][1]);
    assert_contains(error.message, mistakes[k][2]);
  }
}

static void suggestions_are_alike_in_spelling_or_meaning(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"temperature", "model.temperature"},
      {"train.temperature", "model.temperature"},
      {"model.T", "model.temperature"},
      {"T", "model.temperature"},
      {"model.temprature", "model.temperature"},
      {"model.Q", "model.states"},
      {"Q", "model.states"},
      {"lr", "train.learning_rate"},
      {"train.lr", "train.learning_rate"},
      {"model.lamda", "model.lambda"},
      {"sample.thermalisation", "sample.thermalization"},
      {"train.n_steps", "train.steps"},
      {"sampler.count", "sample.count"},
      {"modle.name", "model.name"},
      {"walltime", "wall_time"},
      {"sampling", NULL},
      {"model.feild", "model.field"},
      {"model.dimension", "model.dimensions"},
      {"model.boundry", "model.boundary"},
      {"sample.populaton", "sample.population"},
      {"model.anisotropy", NULL},
      {"model.doping", NULL},
      {"train.momentum", NULL},
      {"title", NULL},
  };
  for (size_t k = 0; k < COUNT_OF(cases); k++) {
    char text[256] = "", quoted[64] = "";
    append(text, sizeof text, MODEL "%s: 1", cases[k][0]);
    Job job;
    LanesError error;
    assert_false(parse(text, strlen(text), &job, &error));
    const char *advice = strchr(error.message, ';');
    if (cases[k][1])
      append(quoted, sizeof quoted, "'%s'", cases[k][1]);
    else
      assert_null(strchr(advice, '\''));
    assert_contains(advice, cases[k][1] ? quoted : "has the keys");
  }
}

static void assert_same_job(const char *first, const char *second) {
  const Job a = job_of("%s", first), b = job_of("%s", second);
  char *text_a = job_to_yaml(&a), *text_b = job_to_yaml(&b);
  assert_string_equal(text_a, text_b);
  free(text_a);
  free(text_b);
}

static void aliases_and_merges_are_the_job_written_out(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {MODEL "seed: &a 7\nwall_time: *a", MODEL "seed: 7\nwall_time: 7"},
      {MODEL "train: &a {time: 5}\nsample: {count: 9, <<: *a}",
       MODEL "train: {time: 5}\nsample: {time: 5, count: 9}"},
      {MODEL "train: {steps: 1, <<: [{Steps: 2, <<: {batch: 64}}, {batch: 96, time: 4}]}",
       MODEL "train: {steps: 1, batch: 64, time: 4}"},
      {"defaults: &d {seed: 3, train: {steps: 1, time: 2}}\n<<: *d\ntrain: {steps: 5}\n" MODEL,
       MODEL "seed: 3\ntrain: {steps: 5}"},
      {"common: {a: &a 4, b: &b {time: 1}}\nseed: *a\ntrain: *b\n" MODEL,
       MODEL "seed: 4\ntrain: {time: 1}"},
      {"model: {name: ising, L: 8, temperature: 2.5}", "model: {name: ising, L: 8, beta: 0.4}"},
      {"model: {name: potts, states: 3, L: 8, temperature: critical}",
       "model: {name: potts, states: 3, L: 8, beta: critical}"},
  };
  for (size_t k = 0; k < COUNT_OF(cases); k++)
    assert_same_job(cases[k][0], cases[k][1]);
}

static void a_model_has_many_spellings(void **state) {
  (void)state;
#define ISING(keys) "model: {name: ising, beta: 1, " keys "}"
  static const char *const cases[][2] = {
      {ISING("shape: 8x8"), ISING("L: 8, lattice: square, boundary: periodic, J: 1, field: 0")},
      {ISING("shape: 4x4x4"), ISING("L: 4, dimensions: 3, order: [[0, 0, 0]]")},
      {ISING("shape: 9"), ISING("L: 9, dimensions: 1")},
      {ISING("shape: 6x4"), ISING("shape: [6, 4], dimensions: 2")},
      {ISING("L: 6, order: [[1/3, 1]]"), ISING("L: 6, order: [[0.3333, 0]]")},
      {SPINS, SPINS "  values: [1, -1]\nmodel.terms.a.J: 1"},
      {SPINS "sampler: {name: metropolis}",
       SPINS "sampler: {name: metropolis}\nsample: {every: auto}"},
      {SPINS "sampler: {name: annealing}",
       SPINS "sampler: {name: annealing}\nsample: {population: auto, sweeps: auto}"},
  };
  for (size_t k = 0; k < COUNT_OF(cases); k++)
    assert_same_job(cases[k][0], cases[k][1]);
}

static void terms_are_read_as_written_and_can_be_set(void **state) {
  (void)state;
  static const char text[] = SPINS "    b: {J: 2, clusters: [[[0, 0]], [[0, 1], [-1, 2], [0, 1]]]}";
  static const char *const overrides[] = {"model.terms.a.J=-0.25", "model.values=[0, 2, -1]"};
  Job job;
  LanesError error;
  assert_true(job_load(&(JobSource){"job.yaml", overrides, COUNT_OF(overrides), .text = text,
                                    .length = strlen(text)},
                       &job, &error));
  const Terms *terms = &job.model.terms;
  const Cluster last = terms_cluster(terms, 2), expected = {1, 3, {{{0, 1}}, {{-1, 2}}, {{0, 1}}}};
  assert_int_equal(terms->cluster_count, 3);
  assert_memory_equal(&last, &expected, sizeof last);
  assert_string_equal(terms->names[1], "b");
  assert_true(terms->J[0] == -0.25 && terms->J[1] == 2);
  assert_memory_equal(job.model.values.of, ((double[]){2, 0, -1}), 3 * sizeof(double));
}

static void a_flow_takes_the_gradient_that_its_symmetry_needs(void **state) {
  (void)state;
#define FLOW "model: {name: phi4, L: 4, m2: 1, lambda: 1}\nsampler: {name: flow, symmetry: %s}"
  assert_int_equal(job_of(FLOW, "z2").train.estimator, GRADIENT_PATH);
  assert_int_equal(job_of(FLOW, "rotations").train.estimator, GRADIENT_REINFORCE);
}

/* Each line is twice the last, so line 18 is the first past 2^20 bytes in all. */
static void an_alias_that_grows_too_large_is_refused_where_it_does(void **state) {
  (void)state;
  char text[4096] = "a0: &a0 {}\n";
  for (int k = 1; k < 70; k++)
    append(text, sizeof text, "a%d: &a%d {<<: [*a%d, *a%d]}\n", k, k, k - 1, k - 1);
  Job job;
  LanesError error;
  assert_false(parse(text, strlen(text), &job, &error));
  assert_contains(error.message, "job.yaml:18: with the alias *a16 written out");
}

static void paths_may_start_in_a_users_home(void **state) {
  (void)state;
  char path[KEY_TEXT_BYTES], expected[KEY_TEXT_BYTES] = "";
  LanesError error;
  append(expected, sizeof expected, "%s/runs", getpwnam("root")->pw_dir);
  assert_true(path_expand("~root/runs", path, &error));
  assert_string_equal(path, expected);
  assert_false(path_expand("~no such user/runs", path, &error));
  assert_contains(error.message, "there is no user no such user");
  assert_true(path_expand("./~root/runs", path, &error));
  assert_string_equal(path, "./~root/runs");
}

static void paths_expand_once_and_stored_ones_never(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"$LANES_A/x", "/s p/x"},          {"${LANES_A}x/", "/s px"},  {"$LANES_B", "$LANES_A$$"},
      {"$$LANES_A", "$LANES_A"},         {"$$$LANES_A", "$/s p"},    {"a$/$1$", "a$/$1$"},
      {"~/$LANES_B", "/h$x/$LANES_A$$"}, {"a$LANES_EMPTY.b", "a.b"}, {"$LANES_EMPTY/a", NULL},
  };
  setenv("LANES_A", "/s p", 1);
  setenv("LANES_B", "$LANES_A$$", 1);
  setenv("LANES_EMPTY", "", 1);
  setenv("HOME", "/h$x", 1);
  for (size_t k = 0; k < COUNT_OF(cases); k++) {
    char text[256] = "";
    append(text, sizeof text, MODEL "output: %s\ntrain:\n  from: %s", cases[k][0], cases[k][0]);
    Job job;
    LanesError error;
    assert_int_equal(parse(text, strlen(text), &job, &error), cases[k][1] != NULL);
    if (!cases[k][1]) {
      assert_contains(error.message, "LANES_EMPTY is empty");
      continue;
    }
    assert_string_equal(job.output, cases[k][1]);
    assert_string_equal(job.from, cases[k][1]);
    char *stored = job_to_stored(&job);
    assert_true(job_parse_resolved("stored", stored, NULL, &job, &error));
    assert_string_equal(job.from, cases[k][1]);
    free(stored);
  }
  Job job;
  LanesError error;
  assert_true(job_load(&(JobSource){"$LANES_A.yaml", .text = MODEL, .length = strlen(MODEL)}, &job,
                       &error));
  assert_string_equal(job.output, "runs/$LANES_A");
}

/* The pattern is that of yaml.org/type/float.html, which PyYAML follows. */
static void printed_reals_are_numbers_in_yaml_1_1(void **state) {
  (void)state;
  regex_t number;
  assert_int_equal(regcomp(&number, "learning_rate: ([0-9]+|[0-9]+\\.[0-9]*(e[-+][0-9]+)?)$",
                           REG_EXTENDED | REG_NEWLINE),
                   0);
  for (int trial = 0; trial < 200; trial++) {
    const Job job =
        job_of(MODEL "train: {learning_rate: %de%d}", integer_in(1, 15), integer_in(-12, 10));
    char *text = job_to_yaml(&job);
    assert_int_equal(regexec(&number, text, 0, NULL, 0), 0);
    assert_true(job_of("%s", text).train.learning_rate == job.train.learning_rate);
    free(text);
  }
  regfree(&number);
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
  assert_same_job(MODEL,
                  "\xef\xbb\xbfModel:\r\n  Name: Ising \r\n  l: 8\r\n  BETA: .44\r\ntrain:\r\n");
}

static void printed_jobs_read_back_exactly(void **state) {
  (void)state;
  static const char *const paths[] = {"a b/\xc3\xa9", "x: #y", "\"q\" \\ $(z)",
                                      "null",         "1e5",   "$HOME/$$/${"};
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

static void any_printed_model_reads_back_exactly(void **state) {
  (void)state;
  static const char *const samplers[] = {
      "{name: van}", "{name: metropolis}",
      "{name: metropolis}\nsample: {every: 7, thermalization: 50}", "{name: annealing}",
      "{name: annealing}\nsample: {population: none, sweeps: 9}"};
  for (int trial = 0; trial < 300; trial++) {
    Job job = job_of("%s\nsampler: %s", random_discrete_model(100, INFINITY),
                     samplers[trial % COUNT_OF(samplers)]),
        again;
    if (job.model.type->keys & TAKES_TERMS)
      job.model.terms.J[0] = gaussian() * exp(-10 * uniform());
    char *text = job_to_yaml(&job);
    LanesError error;
    assert_true(parse(text, strlen(text), &again, &error));
    assert_true(model_same(&again.model, &job.model));
    assert_memory_equal(again.model.order.k, job.model.order.k, sizeof job.model.order.k);
    assert_string_equal(job_sampler_name(&again), job_sampler_name(&job));
    assert_true(again.sample.every == job.sample.every && again.train.steps == job.train.steps);
    assert_true(again.sample.population == job.sample.population &&
                again.sample.sweeps == job.sample.sweeps);
    assert_true(job_continue(&again, &job, &error));
    free(text);
  }
}

static void check_mangled(const char *original) {
  const Job base = job_of("%s", original);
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

static void mangled_files_are_read_or_refused(void **state) {
  (void)state;
  check_mangled(MODEL "train: {steps: 10, time: 1:00:00}");
  check_mangled(SPINS
                "    b: {clusters: [[[0, 0]], [[0, 1], [-1, 2], [0, 1]]]}\n"
                "  values: [-1, 0, 1]\n  order: [[1/3, 0], [0, 0.5]]\nsampler: {name: annealing}");
}

static void another_model_does_not_continue_a_run(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"  boundary: open", "model.boundary"},
      {"  lattice: triangular", "model.lattice"},
      {"  values: [0, 1]", "model.values"},
      {"  order: [[0.5, 0]]", "model.order"},
      {"model.terms.a.J: 2", "model.terms.a.J was 1 and is now 2"},
      {"    b: {clusters: [[[0, 0]]]}", "model.terms.b"},
  };
  const Job earlier = job_of(SPINS);
  for (size_t k = 0; k < COUNT_OF(cases); k++) {
    Job later = job_of(SPINS "%s", cases[k][0]);
    LanesError error;
    assert_false(model_same_family(&later.model, &earlier.model));
    assert_false(job_continue(&later, &earlier, &error));
    assert_contains(error.message, cases[k][1]);
  }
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
  for (int k = 0; key_form(k); k++) {
    char row[128] = "";
    append(row, sizeof row, "| `%s` |", key_form(k)->name);
    if (!strstr(manual, row))
      fail_msg("docs/jobs.md has no row for %s", key_form(k)->name);
  }
}

int main(void) {
  start_tests();
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(mistakes_are_named_with_their_line),
      cmocka_unit_test(suggestions_are_alike_in_spelling_or_meaning),
      cmocka_unit_test(aliases_and_merges_are_the_job_written_out),
      cmocka_unit_test(a_model_has_many_spellings),
      cmocka_unit_test(terms_are_read_as_written_and_can_be_set),
      cmocka_unit_test(a_flow_takes_the_gradient_that_its_symmetry_needs),
      cmocka_unit_test(an_alias_that_grows_too_large_is_refused_where_it_does),
      cmocka_unit_test(paths_may_start_in_a_users_home),
      cmocka_unit_test(paths_expand_once_and_stored_ones_never),
      cmocka_unit_test(printed_reals_are_numbers_in_yaml_1_1),
      cmocka_unit_test(the_library_is_offered_only_nets),
      cmocka_unit_test(counts_and_durations_have_many_spellings),
      cmocka_unit_test(a_file_from_windows_is_the_same_job),
      cmocka_unit_test(printed_jobs_read_back_exactly),
      cmocka_unit_test(any_printed_model_reads_back_exactly),
      cmocka_unit_test(mangled_files_are_read_or_refused),
      cmocka_unit_test(another_model_does_not_continue_a_run),
      cmocka_unit_test(only_some_changes_continue_a_run),
      cmocka_unit_test(the_manual_lists_every_key),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
