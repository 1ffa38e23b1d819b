/* What every neural sampler must pass. Each one in sampler_types is tested with its defaults,
 * and with every variant below that names it or no sampler. */
#include "subject.h"

#include "lattice/lattice.h"

#define ISING "ising, beta: 0.3"
#define POTTS(Q) "potts, beta: 0.6, states: " #Q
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
  return s->job.model.type->colour_count(&s->job.model);
}

/* The largest lattice whose configurations can be listed, or 0. */
static int listable_side(void **state, int largest) {
  const Job job = job_of("model: {name: %s, L: 4}", ((const Case *)*state)->model);
  const int colours = job.model.type->colour_count(&job.model);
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
    while ((float)s->job.model.type->colour_value(colour) != s->tile.sites[site].lane[l])
      colour++;
    number = held && held[site] ? number : number * colours_of(s) + colour;
  }
  return number;
}

static double *all_probabilities(Subject *s) {
  const int count = (int)round(pow(colours_of(s), s->sites));
  double *q = NEW(double, STATES);
  for (int first = 0; first < count; first += LANES_TILE) {
    enumerate_sites(&s->job.model, first, s->tile.sites);
    score(s);
    for (int l = 0; l < MIN(count - first, LANES_TILE); l++)
      q[first + l] = exp(s->tile.log_q[l]);
  }
  return q;
}

static void q_sums_to_one(void **state) {
  for (int L = listable_side(state, 4); L > 0; L = listable_side(state, L - 1)) {
    Subject s = subject_of(state, L, false);
    double *q = all_probabilities(&s), total = 0;
    for (int i = 0; i < STATES; i++)
      total += q[i];
    assert_near(total, 1, 1e-10);
    free(q);
    subject_destroy(&s);
  }
}

static void draws_follow_q(void **state) {
  enum { DRAWS = 1 << 19 };
  if (!listable_side(state, 4))
    skip(); /* the test with held sites covers these */
  Subject s = subject_of(state, listable_side(state, 4), false);
  double *q = all_probabilities(&s), *seen = NEW(double, STATES);
  for (int first = 0; first < DRAWS; first += LANES_TILE) {
    draw(&s, first);
    for (int l = 0; l < LANES_TILE; l++)
      seen[number_of(&s, NULL, l)]++;
  }
  assert_counts_follow(seen, q, STATES, DRAWS);
  free(seen);
  free(q);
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
    if (!(s.job.sampler.symmetry & moves[k].flag))
      continue;
    draw(&s, 0);
    const LanesTile drawn = s.tile;
    LanesRow before[L * L];
    memcpy(before, s.tile.sites, sizeof before);
    for (int site = 0; site < L * L; site++) {
      const int x = site % L, y = site / L;
      const int from = lattice_site(L, moves[k].xx * x + moves[k].xy * y + moves[k].dx,
                                    moves[k].yx * x + moves[k].yy * y + moves[k].dy);
      for (int l = 0; l < LANES_TILE; l++)
        s.tile.sites[site].lane[l] = (float)moves[k].sign * before[from].lane[l];
    }
    score(&s);
    for (int l = 0; l < LANES_TILE; l++)
      assert_near(s.tile.log_q[l], drawn.log_q[l], 10 * rounding(&s));
  }
  subject_destroy(&s);
}

static void q_ignores_the_names_of_colours(void **state) {
  Subject s = subject_of(state, 8, false);
  const int count = s.job.model.states;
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

static void check_gradient(void **state, int L) {
  Subject s = subject_of(state, L, true);
  LanesRow *c = gaussian_rows(1), *gradient = NEW(LanesRow, s.sampler->weight_rows);
  draw(&s, 0);
  s.sampler->ops->add_gradient(s.sampler, s.weights, &s.tile, &(Coefficients){.log_q = *c},
                               gradient, s.work);
  /* The larger ln q is, the longer a step must be to stand out from its rounding. */
  const float step = s.job.model.states > 16 ? 2e-2F : model_is_field(&s.job.model) ? 5e-3F : 1e-3F;
  assert_is_gradient(&s, gradient, weighted_log_q, c, step);
  free(gradient);
  free(c);
  subject_destroy(&s);
}

static void gradient_matches_differences(void **state) {
  for (size_t k = 0; k < COUNT_OF(larger_sizes); k++)
    if (fits(state, larger_sizes[k]))
      check_gradient(state, larger_sizes[k]);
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
      given[site].lane[l] = (float)s.job.model.type->colour_value(site % 3 > 0);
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

int main(void) {
  start_tests();
  int failed = 0;
  for (const SamplerType *const *type = sampler_types; *type; type++) {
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
