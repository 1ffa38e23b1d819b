/* What every neural sampler must pass. Each one in sampler_types is tested with its defaults,
 * and with every variant below that names it or no sampler. van and frontier also meet random
 * lattices and terms. */
#include "subject.h"

#include "sampler/averaged.h"
#include "sampler/masked/cascade.h"

#define ISING "ising, beta: 0.3"
#define POTTS(Q) "potts, beta: 0.6, states: " #Q
#define SPIN_ONE                                                                                   \
  "spins, beta: 0.5, values: [-1, 0, 1], terms: {pair: {J: 1, clusters: [[[0, 0], [1, 0]], [[0, "  \
  "0], [0, 1]]]}, crystal: {J: -1, clusters: [[[0, 0], [0, 0]]]}}"
#define PHI4 "phi4, m2: -4, lambda: 6"

static const struct {
  const char *sampler, *keys, *model;
} variants[] = {
    {NULL, "", PHI4},
    {"flow", "", "phi4, m2: -10, lambda: 1"},
    {"frontier", "symmetry: [z2, rotations]", "phi4, m2: -0.4, lambda: 0.05"}, /* a soft well */
    {"flow", "coupling: affine, spectral: no, depth: 4, width: 17, layers: 3", PHI4},
    {NULL, "", POTTS(3)},
    {"han", "width: 1, activation: prelu, neighbours: no, symmetry: [reflections]", POTTS(2)},
    {"han", "", POTTS(13)},
    {"frontier", "width: 8", POTTS(64)},
    {NULL, "", ISING},
    {NULL, "symmetry: [z2, reflections, rotations]", ISING},
    {NULL, "symmetry: [translations], translation_step: 2", ISING},
    {NULL, "bias: yes", ISING},
    {NULL, "", ISING ", J: 0.6"},
    {NULL, "", ISING ", field: 0.5"},
    {NULL, "symmetry: [z2]", SPIN_ONE},
    {"frontier", "depth: 1", ISING},
    {"frontier", "depth: 4, width: 40, inner_width: 33", ISING},
    {"van", "depth: 1, symmetry: translations-y", ISING},
    {"van", "depth: 3, width: 3, activation: prelu, skip: no, neighbours: no", ISING},
    {"han", "depth: 3, width: 5, skip: no", ISING},
    {"han", "width: 1, activation: prelu, neighbours: no, symmetry: none", ISING},
};

static bool fits(void **state, int L) {
  const Case *test = *state;
  const Job job = job_of("model: {name: %s, L: %d}", test->model, L);
  return test->type->takes(&job.model) && (L % 2 == 0 || !strstr(test->keys, "translation_step"));
}

enum { STATES = 1 << 16 };

static int colours_of(const Subject *s) {
  return s->job.model.values.count;
}

/* The largest lattice whose configurations can be listed, or 0. */
static int listable_side(void **state, int largest) {
  const Job job = job_of("model: {name: %s, L: 4}", ((const Case *)*state)->model);
  const int colours = job.model.values.count;
  for (int L = largest; L >= 3; L--)
    if (fits(state, L) && pow(colours, L * L) <= STATES)
      return L;
  return 0;
}

/* The number of a lane's configuration, counting only the sites that are not `held`. */
static int number_of(const Subject *s, const bool *held, int l) {
  int number = 0;
  for (int site = s->sites - 1; site >= 0; site--) {
    int colour = 0;
    while ((float)s->job.model.values.of[colour] != s->tile.sites[site].lane[l])
      colour++;
    number = held && held[site] ? number : number * colours_of(s) + colour;
  }
  return number;
}

static double *all_probabilities(Subject *s) {
  const int count = configuration_count(&s->job.model);
  double *q = NEW(double, STATES);
  for (int first = 0; first < count; first += LANES_TILE) {
    enumerate_sites(&s->job.model, first, s->tile.sites);
    score(s);
    for (int l = 0; l < MIN(count - first, LANES_TILE); l++)
      q[first + l] = exp(s->tile.log_q[l]);
  }
  return q;
}

static void assert_q_sums_to_one(Subject *s) {
  double *q = all_probabilities(s), total = 0;
  for (int i = 0; i < STATES; i++)
    total += q[i];
  assert_near(total, 1, 1e-10);
  free(q);
}

static void q_sums_to_one(void **state) {
  for (int L = listable_side(state, 4); L > 0; L = listable_side(state, L - 1)) {
    Subject s = subject_of(state, L, false);
    assert_q_sums_to_one(&s);
    subject_destroy(&s);
  }
}

static void assert_draws_follow_q(Subject *s, int draws) {
  double *q = all_probabilities(s), *seen = NEW(double, STATES);
  for (int first = 0; first < draws; first += LANES_TILE) {
    draw(s, first);
    for (int l = 0; l < LANES_TILE; l++)
      seen[number_of(s, NULL, l)]++;
  }
  assert_counts_follow(seen, q, STATES, draws);
  free(seen);
  free(q);
}

static void draws_follow_q(void **state) {
  if (!listable_side(state, 4))
    skip(); /* the test with held sites covers these */
  Subject s = subject_of(state, listable_side(state, 4), false);
  assert_draws_follow_q(&s, 1 << 19);
  subject_destroy(&s);
}

static void the_control_variate_has_mean_zero(void **state) {
  Subject s = subject_of(state, 4, false);
  double mean = 0, square = 0;
  for (int first = 0; first < 1 << 16; first += LANES_TILE) {
    draw(&s, first);
    for (int l = 0; l < LANES_TILE; l++) {
      mean += s.tile.control[l];
      square += s.tile.control[l] * s.tile.control[l];
    }
  }
  assert_int_equal(square > 0, s.job.sampler.type->has_control);
  assert_near(mean, 0, 4 * sqrt(square));
  subject_destroy(&s);
}

/* A flow scores by its inverse, in single precision. */
static double rounding(const Subject *s) {
  return s->job.sampler.layers ? 2e-4 : model_is_field(&s->job.model) ? 2e-6 : 1e-11;
}

static const int larger_sizes[] = {7, 10, 16};

static void draw_and_score_agree(void **state) {
  for (size_t k = 0; k < COUNT_OF(larger_sizes); k++) {
    if (!fits(state, larger_sizes[k]))
      continue;
    Subject s = subject_of(state, larger_sizes[k], false);
    draw(&s, 64);
    const LanesTile drawn = s.tile;
    score(&s);
    for (int l = 0; l < LANES_TILE; l++)
      assert_near(s.tile.log_q[l], drawn.log_q[l], rounding(&s));
    subject_destroy(&s);
  }
}

static void a_sample_does_not_depend_on_its_lane(void **state) {
  enum { SHIFT = 13 };
  const uint64_t first = UINT32_MAX - 20; /* where the counter carries */
  Subject s = subject_of(state, 8, false);
  draw(&s, first);
  const LanesTile earlier = s.tile;
  draw(&s, first + SHIFT);
  assert_memory_equal(s.tile.log_q, earlier.log_q + SHIFT, (LANES_TILE - SHIFT) * sizeof(double));
  assert_true(s.tile.log_q[0] != earlier.log_q[0]);
  subject_destroy(&s);
}

static void q_has_the_symmetries_asked_for(void **state) {
  enum { L = 8 };
  static const struct {
    unsigned flag;
    int xx, xy, dx, yx, yy, dy, sign;
  } moves[] = {
      {SYMMETRY_Z2, 1, 0, 0, 0, 1, 0, -1},          {SYMMETRY_REFLECTIONS, -1, 0, 0, 0, 1, 0, 1},
      {SYMMETRY_ROTATIONS, 0, -1, 0, 1, 0, 0, 1},   {SYMMETRY_TRANSLATIONS_Y, 1, 0, 0, 0, 1, 3, 1},
      {SYMMETRY_TRANSLATIONS, 1, 0, 2, 0, 1, 6, 1},
  };
  Subject s = subject_of(state, L, false);
  for (size_t k = 0; k < COUNT_OF(moves); k++) {
    if (!(s.job.sampler.symmetry & moves[k].flag) || (moves[k].sign < 0 && !s.job.model.has_flip))
      continue;
    draw(&s, 0);
    const LanesTile drawn = s.tile;
    LanesRow before[L * L];
    memcpy(before, s.tile.sites, sizeof before);
    for (int site = 0; site < L * L; site++) {
      const int x = site % L, y = site / L;
      const int from = lattice_site_at(&s.job.model.lattice,
                                       (Offset){{moves[k].xx * x + moves[k].xy * y + moves[k].dx,
                                                 moves[k].yx * x + moves[k].yy * y + moves[k].dy}});
      for (int l = 0; l < LANES_TILE; l++)
        s.tile.sites[site].lane[l] = (float)moves[k].sign * before[from].lane[l];
    }
    score(&s);
    for (int l = 0; l < LANES_TILE; l++)
      assert_near(s.tile.log_q[l], drawn.log_q[l], colours_of(&s) > 2 ? 1e-4 : 10 * rounding(&s));
  }
  subject_destroy(&s);
}

static void q_ignores_the_names_of_colours(void **state) {
  Subject s = subject_of(state, 8, false);
  const int count = s.job.model.sites == SITES_COLOURS ? colours_of(&s) : 0;
  int names[MAX_VALUES];
  for (int c = 0; c < count; c++) {
    const int other = integer_in(0, c);
    names[c] = other < c ? names[other] : 0;
    names[other] = c + 1;
  }
  draw(&s, 0);
  const LanesTile drawn = s.tile;
  for (int site = 0; count && site < s.sites; site++)
    for (int l = 0; l < LANES_TILE; l++)
      s.tile.sites[site].lane[l] = (float)names[(int)s.tile.sites[site].lane[l] - 1];
  score(&s);
  for (int l = 0; l < LANES_TILE; l++) /* sums over colours round in another order */
    assert_near(s.tile.log_q[l], drawn.log_q[l], 1e-3);
  subject_destroy(&s);
}

static double weighted_log_q(Subject *s, const LanesRow *c) {
  score(s);
  double total = 0;
  for (int l = 0; l < LANES_TILE; l++)
    total += c->lane[l] * s->tile.log_q[l];
  return total;
}

/* Uses up the subject. */
static void check_gradient(Subject s) {
  LanesRow *c = gaussian_rows(1), *gradient = NEW(LanesRow, s.sampler->weight_rows);
  draw(&s, 0);
  s.sampler->ops->add_gradient(s.sampler, s.weights, &s.tile, &(Coefficients){.log_q = *c},
                               gradient, s.work);
  /* The larger ln q is, the longer a step must be to stand out from its rounding. */
  const float step = colours_of(&s) > 16 ? 2e-2F : model_is_field(&s.job.model) ? 5e-3F : 1e-3F;
  assert_is_gradient(&s, gradient, weighted_log_q, c, step);
  free(gradient);
  free(c);
  subject_destroy(&s);
}

static void gradient_matches_differences(void **state) {
  for (size_t k = 0; k < COUNT_OF(larger_sizes); k++)
    if (fits(state, larger_sizes[k]))
      check_gradient(subject_of(state, larger_sizes[k], true));
}

static void held_sites_stay_and_the_rest_follows_q(void **state) {
  enum { DRAWS = 1 << 16 };
  Subject s = subject_of(state, 4, false);
  bool held[16];
  for (int site = 0; site < 16; site++)
    held[site] =
        site != 9 && (site != 2 || colours_of(&s) > 16) && (site != 14 || colours_of(&s) > 3);
  double *q = NEW(double, 2 * STATES), *seen = q + STATES, total = 0;
  LanesRow given[16];
  for (int site = 0; site < 16; site++)
    for (int l = 0; l < LANES_TILE; l++)
      given[site].lane[l] = (float)s.job.model.values.of[site % 3 > 0];
  for (int first = 0; s.sampler->ops->draw_rest && first < DRAWS; first += LANES_TILE) {
    memcpy(s.tile.sites, given, sizeof given);
    const LanesStream stream = {5, LANES_FOR_SAMPLING, first};
    s.sampler->ops->draw_rest(s.sampler, s.weights, &stream, held, &s.tile, s.work);
    for (int site = 0; site < 16; site++)
      if (held[site])
        assert_memory_equal(&s.tile.sites[site], &given[site], sizeof *given);
    for (int l = 0; l < LANES_TILE; l++) {
      const int number = number_of(&s, held, l);
      total += seen[number]++ ? 0 : exp(s.tile.log_q[l]);
      q[number] = exp(s.tile.log_q[l]);
    }
  }
  if (s.sampler->ops->draw_rest) {
    assert_near(total, 1, 1e-12);
    assert_counts_follow(seen, q, STATES, DRAWS);
  }
  free(q);
  subject_destroy(&s);
}

/* With a random choice of the symmetries that the model has. */
static Subject random_net(void **state, int most_sites, double most_configurations,
                          bool for_training) {
  Job job = job_of("%s\nsampler: {name: %s}",
                   random_discrete_model(most_sites, most_configurations), (const char *)*state);
  job.sampler.neighbours = integer_in(0, 5) > 0;
  job.sampler.bias = integer_in(0, 1);
  job.sampler.symmetry = 0;
  for (unsigned flag = SYMMETRY_Z2; flag <= SYMMETRY_TRANSLATIONS_Z; flag *= 2) {
    job.sampler.symmetry |= flag;
    if (integer_in(0, flag <= SYMMETRY_ROTATIONS ? 1 : 3) ||
        averaged_objection(&job.model, &job.sampler))
      job.sampler.symmetry &= ~flag;
  }
  return subject_of_job(&job, for_training);
}

static void it_is_a_distribution_on_any_model(void **state) {
  for (int trial = 0; trial < 60; trial++) {
    Subject s = random_net(state, 12, trial % 4 ? 1 << 12 : 20000, false);
    assert_q_sums_to_one(&s);
    assert_draws_follow_q(&s, 1 << 15);
    subject_destroy(&s);
  }
}

static void it_has_its_gradient_on_any_model(void **state) {
  for (int trial = 0; trial < 40; trial++)
    check_gradient(random_net(state, 30, INFINITY, true));
}

static void it_stays_finite_at_any_temperature(void **state) {
  for (int trial = 0; trial < 90; trial++) {
    Job job = job_of("%s\nsampler: {name: %s}", random_discrete_model(64, INFINITY),
                     (const char *)*state);
    job.model.beta = (double[]){0, 7, 100}[trial % 3];
    Subject s = subject_of_job(&job, true);
    LanesRow *c = gaussian_rows(1), *gradient = NEW(LanesRow, s.sampler->weight_rows);
    enumerate_sites(&job.model, (uint64_t)(uniform() * 0x1p62), s.tile.sites);
    score(&s);
    s.sampler->ops->add_gradient(s.sampler, s.weights, &s.tile, &(Coefficients){.log_q = *c},
                                 gradient, s.work);
    for (int l = 0; l < LANES_TILE; l++) {
      assert_true(isfinite(s.tile.log_q[l]));
      if (job.model.beta == 0)
        assert_near(s.tile.log_q[l], -s.sites * log(colours_of(&s)), 1e-3);
      for (size_t row = 0; row < s.sampler->weight_rows; row++)
        assert_true(isfinite(gradient[row].lane[l]));
    }
    free(gradient);
    free(c);
    subject_destroy(&s);
  }
}

/* Over the configurations whose number is `fixed`, modulo `fixed_count`. */
static double sum_over_rest(const double *p, int count, int fixed_count, int fixed) {
  double sum = 0;
  for (int number = fixed; number < count; number += fixed_count)
    sum += p[number];
  return sum;
}

/* The true odds between any two values lie within what the net can say, without the quarter that
 * the squashing adds. At the last site that leaves no room at all. */
static void the_terms_bracket_each_true_conditional(void **state) {
  (void)state;
  for (int trial = 0; trial < 200; trial++) {
    const Job job =
        job_of("%s\nsampler: {name: van, symmetry: none}", random_discrete_model(14, 20000));
    if (masked_head_of(&job.model) != HEAD_TERMS)
      continue;
    Subject s = subject_of_job(&job, false);
    const CascadeLevel *level = ((const Cascade *)s.sampler)->levels;
    const SiteTerms *terms = &level->net.terms;
    const int Q = colours_of(&s), count = configuration_count(&job.model),
              number = integer_in(0, count - 1);
    double *p = boltzmann_distribution(&job.model, NULL);
    enumerate_sites(&job.model, number, s.tile.sites);
    for (int site = 0, step = 1; site < s.sites; site++, step *= Q) {
      LanesRow logits[MAX_VALUES] = {0}, slopes[MAX_VALUES];
      const UndrawnPart *parts = terms->undrawn + site * terms->channels;
      const LanesRow *others[MAX_EXACT_OTHERS];
      site_terms_gather(terms, site, level->lattice_sites, s.tile.sites, others);
      SIMD(site_terms_logits)(terms, site, others, logits, slopes);
      double misses[MAX_VALUES];
      for (int c = 0; c < Q; c++) {
        misses[c] = log(sum_over_rest(p, count, step * Q, number % step + c * step)) -
                    (c < terms->channels ? logits[c].lane[0] - parts[c].guess : 0);
        for (int other = 0; other < c; other++)
          assert_near(misses[c], misses[other], MIN(terms->channels, 2) * parts->range + 1e-4);
      }
      assert_true(site < s.sites - 1 || parts->range == 0);
    }
    free(p);
    subject_destroy(&s);
  }
}

/* The orders are counted by hand. */
static void symmetry_groups_follow_the_geometry(void **state) {
  (void)state;
  static const struct {
    const char *model, *keys;
    int order;
  } cases[] = {
      {"L: 3, dimensions: 3", "[reflections]", 8},
      {"L: 3, dimensions: 3", "[rotations]", 24},
      {"L: 3, dimensions: 3", "[rotations, reflections, translations-z]", 48 * 27},
      {"shape: 3x3x4", "[rotations, translations-z], translation_step: 2", 8 * 2},
      {"shape: 6x4", "[rotations, translations-x]", 2 * 6},
      {"L: 4, boundary: cylinder", "[rotations, reflections, translations]", 4 * 4},
      {"L: 4, boundary: open", "[z2, rotations, reflections], bias: yes", 2 * 8},
      {"L: 4, lattice: triangular", "[reflections, translations-x]", 4 * 16},
      {"L: 4, lattice: triangular, boundary: open", "[rotations]", 2},
      {"L: 5, dimensions: 1, field: 1", "[reflections, translations]", 2 * 5},
  };
  for (size_t k = 0; k < COUNT_OF(cases); k++) {
    const Job job = job_of("model: {name: " ISING ", %s}\nsampler: {name: van, symmetry: %s}",
                           cases[k].model, cases[k].keys);
    Sampler *inner = job.sampler.type->create(&job.model, &job.sampler);
    const double cost = inner->draw_fmas;
    Sampler *averaged = averaged_create(inner, &job.sampler);
    assert_near(averaged->draw_fmas / cost, cases[k].order, 0);
    sampler_destroy(averaged);
  }
}

static void assert_q_stays(Subject *s, const PointSymmetry *turn, Offset shift, float sign) {
  const Lattice *lattice = &s->job.model.lattice;
  draw(s, 0);
  const LanesTile drawn = s->tile;
  s->tile.sites = NEW(LanesRow, s->sites);
  for (int site = 0; site < s->sites; site++) {
    const int image = symmetry_image(lattice, turn, shift, lattice_place(lattice, site));
    for (int l = 0; l < LANES_TILE; l++)
      s->tile.sites[image].lane[l] = sign * drawn.sites[site].lane[l];
  }
  score(s);
  for (int l = 0; l < LANES_TILE; l++)
    assert_near(s->tile.log_q[l], drawn.log_q[l],
                s->sampler->symmetric_by_construction ? 1e-4 : 1e-10);
  free(drawn.sites);
}

static void it_has_the_symmetries_asked_for_on_any_model(void **state) {
  for (int trial = 0; trial < 100; trial++) {
    Subject s = random_net(state, 27, INFINITY, false);
    const unsigned asked = s.job.sampler.symmetry;
    PointSymmetry all[MAX_POINT_SYMMETRIES];
    const int count = model_point_symmetries(&s.job.model, all);
    const PointSymmetry *turn = &all[integer_in(0, count - 1)];
    if (!(asked & SYMMETRY_ROTATIONS && symmetry_is_rotation(turn)) &&
        !(asked & SYMMETRY_REFLECTIONS &&
          (symmetry_keeps_axes(turn) || asked & SYMMETRY_ROTATIONS)))
      turn = all;
    const unsigned along[] = {SYMMETRY_TRANSLATIONS_X, SYMMETRY_TRANSLATIONS_Y,
                              SYMMETRY_TRANSLATIONS_Z};
    Offset shift;
    for (int axis = 0; axis < MAX_DIMENSIONS; axis++)
      shift.of[axis] = asked & (along[axis] | SYMMETRY_TRANSLATIONS) &&
                       model_translates_along(&s.job.model, axis);
    assert_q_stays(&s, turn, shift, asked & SYMMETRY_Z2 && s.job.model.has_flip ? -1 : 1);
    subject_destroy(&s);
  }
}

static void a_symmetry_that_the_model_lacks_is_named(void **state) {
  (void)state;
  static const struct {
    const char *model;
    unsigned symmetry;
    int step;
    const char *part;
  } cases[] = {
      {ISING ", L: 4, field: 1", SYMMETRY_Z2, 1, "z2"},
      {POTTS(3) ", L: 4", SYMMETRY_Z2, 1, NULL},
      {ISING ", L: 4, dimensions: 1", SYMMETRY_ROTATIONS, 1, "rotations"},
      {ISING ", shape: 4x6, lattice: triangular", SYMMETRY_REFLECTIONS, 1, "reflections"},
      {ISING ", L: 4, boundary: open", SYMMETRY_TRANSLATIONS, 1, "translations"},
      {ISING ", L: 4, boundary: cylinder", SYMMETRY_TRANSLATIONS_Y, 1, "translations-y"},
      {ISING ", L: 4", SYMMETRY_TRANSLATIONS_Z, 1, "translations-z"},
      {ISING ", shape: 6x4", SYMMETRY_TRANSLATIONS_X, 3, NULL},
      {ISING ", shape: 6x4", SYMMETRY_TRANSLATIONS, 3, "translation_step"},
  };
  for (size_t k = 0; k < COUNT_OF(cases); k++) {
    const Job job = job_of("model: {name: %s}", cases[k].model);
    const char *objection =
        averaged_objection(&job.model, &(SamplerOptions){.symmetry = cases[k].symmetry,
                                                         .translation_step = cases[k].step});
    assert_int_equal(objection != NULL, cases[k].part != NULL);
    if (objection && cases[k].part)
      assert_contains(objection, cases[k].part);
  }
}

static void weights_carry_over_whole_or_not_at_all(void **state) {
  (void)state;
  static const struct {
    const char *parent, *child;
    bool carries;
  } cases[] = {
      {SPIN_ONE ", L: 4", SPIN_ONE ", L: 4", true},
      {POTTS(3) ", L: 4", POTTS(5) ", L: 4", true},
      {POTTS(3) ", L: 4", SPIN_ONE ", L: 4", false},
      {ISING ", shape: 4x9", ISING ", L: 6", false},
      {ISING ", L: 4, boundary: open", ISING ", L: 4", false},
  };
  for (size_t k = 0; k < COUNT_OF(cases); k++) {
    const Job before = job_of("model: {name: %s}\nsampler: {name: van}", cases[k].parent),
              after = job_of("model: {name: %s}\nsampler: {name: van}", cases[k].child);
    Subject parent = subject_of_job(&before, false), s = subject_of_job(&after, false);
    assert_int_equal(s.sampler->ops->inherit(s.sampler, s.weights, parent.sampler, parent.weights,
                                             &(LanesError){0}),
                     cases[k].carries);
    if (cases[k].carries)
      assert_memory_equal(s.weights, parent.weights, s.sampler->weight_rows * sizeof(LanesRow));
    subject_destroy(&s);
    subject_destroy(&parent);
  }
}

int main(void) {
  start_tests();
  const struct CMUnitTest for_any_model[] = {
      cmocka_unit_test(the_terms_bracket_each_true_conditional),
      cmocka_unit_test(symmetry_groups_follow_the_geometry),
      cmocka_unit_test(a_symmetry_that_the_model_lacks_is_named),
      cmocka_unit_test(weights_carry_over_whole_or_not_at_all),
  };
  int failed = cmocka_run_group_tests(for_any_model, NULL, NULL);
  for (int k = 0; k < 2; k++) {
    char *name = k ? "frontier" : "van";
    const struct CMUnitTest on_random_models[] = {
        cmocka_unit_test_prestate(it_is_a_distribution_on_any_model, name),
        cmocka_unit_test_prestate(it_has_its_gradient_on_any_model, name),
        cmocka_unit_test_prestate(it_stays_finite_at_any_temperature, name),
        cmocka_unit_test_prestate(it_has_the_symmetries_asked_for_on_any_model, name),
    };
    failed += cmocka_run_group_tests(on_random_models, NULL, NULL);
  }
  for (const SamplerType *const *type = sampler_types; *type; type++) {
    if (!type[1]) /* the last one's cases do not move when others gain tests */
      start_tests();
    for (size_t k = 0; k < COUNT_OF(variants); k++) {
      if (variants[k].sampler && strcmp(variants[k].sampler, (*type)->name) != 0)
        continue;
      Case test = {*type, variants[k].keys, variants[k].model};
      if (!fits(&(void *){&test}, 4))
        continue;
      const struct CMUnitTest for_all[] = {
          cmocka_unit_test_prestate(the_control_variate_has_mean_zero, &test),
          cmocka_unit_test_prestate(draw_and_score_agree, &test),
          cmocka_unit_test_prestate(a_sample_does_not_depend_on_its_lane, &test),
          cmocka_unit_test_prestate(q_has_the_symmetries_asked_for, &test),
          cmocka_unit_test_prestate(gradient_matches_differences, &test),
      };
      const struct CMUnitTest for_spins[] = {
          /* field_sampler_simd_test.c has their continuous forms */
          cmocka_unit_test_prestate(q_sums_to_one, &test),
          cmocka_unit_test_prestate(draws_follow_q, &test),
          cmocka_unit_test_prestate(q_ignores_the_names_of_colours, &test),
          cmocka_unit_test_prestate(held_sites_stay_and_the_rest_follows_q, &test),
      };
      print_message("%s {%s} on %s\n", (*type)->name, test.keys, test.model);
      failed += cmocka_run_group_tests(for_all, NULL, NULL);
      if (!strstr(test.model, "phi4"))
        failed += cmocka_run_group_tests(for_spins, NULL, NULL);
    }
  }
  return failed != 0;
}
