/* What every neural sampler must pass. Each one in lanes_sampler_types is tested with its defaults,
 * and with every variant below that names it or no sampler. */
#include "support.h"

#include "model/lattice.h"

static const struct {
  const char *sampler, *keys;
} variants[] = {
    {NULL, ""},
    {NULL, "symmetry: [z2, reflections, rotations]"},
    {NULL, "symmetry: [translations], translation_step: 2"},
    {NULL, "bias: yes"},
    {"frontier", "depth: 1"},
    {"frontier", "depth: 4, width: 40, inner_width: 33"},
    {"van", "depth: 1, symmetry: translations-y"},
    {"van", "depth: 3, width: 3, activation: prelu, skip: no, neighbours: no"},
    {"han", "depth: 3, width: 5, skip: no"},
    {"han", "width: 1, activation: prelu, neighbours: no, symmetry: none"},
};

typedef struct {
  const LanesSamplerType *type;
  const char *keys;
} Case;

/* A sampler whose weights have been shaken, so that every one of them matters. */
typedef struct {
  Job job;
  LanesSampler *sampler;
  LanesRow *weights, *scales;
  LanesTile tile;
  void *work;
  int sites;
} Subject;

static void shake(const Subject *s, double size, LanesRow *rows) {
  for (size_t i = 0; i < s->sampler->weight_rows; i++)
    for (int l = 0; l < LANES_TILE; l++)
      rows[i].lane[l] += (float)(size * gaussian() * s->scales[i].lane[l]);
}

static Subject subject_of(void **state, int L, bool for_training) {
  const Case *test = *state;
  Subject s = {.sites = L * L};
  s.job = job_of("model: {name: ising, L: %d, beta: 0.3}\nsampler: {name: %s, %s}", L,
                 test->type->name, test->keys);
  s.sampler = lanes_sampler_create(&s.job.model, &s.job.sampler);
  s.weights = NEW(LanesRow, s.sampler->weight_rows);
  s.scales = NEW(LanesRow, s.sampler->weight_rows);
  s.sampler->ops->initialize(s.sampler, 7, s.weights, s.scales);
  shake(&s, 0.12, s.weights);
  s.tile.sites = NEW(LanesRow, s.sites);
  s.work = lanes_sampler_work(s.sampler, for_training);
  return s;
}

static void subject_destroy(Subject *s) {
  free(s->work);
  free(s->tile.sites);
  free(s->scales);
  free(s->weights);
  lanes_sampler_destroy(s->sampler);
}

static void draw(Subject *s, uint64_t first) {
  const LanesStream stream = {11, LANES_FOR_SAMPLING, first};
  s->sampler->ops->draw(s->sampler, s->weights, &stream, &s->tile, s->work);
}

static void score(Subject *s) {
  s->sampler->ops->score(s->sampler, s->weights, &s->tile, s->work);
}

static bool fits(void **state, int L) {
  const Case *test = *state;
  const Job job = job_of("model: {name: ising, L: %d, beta: 0.3}", L);
  return test->type->takes(&job.model) && (L % 2 == 0 || !strstr(test->keys, "translation_step"));
}

enum { STATES = 1 << 16 }; /* at L = 4 */

static double *all_probabilities(Subject *s) {
  double *q = NEW(double, STATES);
  for (int first = 0; first < 1 << s->sites; first += LANES_TILE) {
    enumerate_spins(s->sites, first, s->tile.sites);
    score(s);
    for (int l = 0; l < LANES_TILE; l++)
      q[first + l] = exp(s->tile.log_q[l]);
  }
  return q;
}

static void q_sums_to_one(void **state) {
  for (int L = fits(state, 3) ? 3 : 4; L <= 4; L++) {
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
  Subject s = subject_of(state, 4, false);
  double *q = all_probabilities(&s), *seen = NEW(double, STATES);
  for (int first = 0; first < DRAWS; first += LANES_TILE) {
    draw(&s, first);
    for (int l = 0; l < LANES_TILE; l++) {
      int bits = 0;
      for (int site = 0; site < s.sites; site++)
        bits |= (s.tile.sites[site].lane[l] > 0) << site;
      seen[bits]++;
    }
  }
  assert_counts_follow(seen, q, STATES, DRAWS);
  free(seen);
  free(q);
  subject_destroy(&s);
}

static void the_control_variate_has_mean_zero(void **state) {
  Subject s = subject_of(state, 4, false);
  double mean = 0, square = 0;
  for (int first = 0; first < 1 << 18; first += LANES_TILE) {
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
      assert_near(s.tile.log_q[l], drawn.log_q[l], 1e-11);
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
      {LANES_Z2, 1, 0, 0, 0, 1, 0, -1},          {LANES_REFLECTIONS, -1, 0, 0, 0, 1, 0, 1},
      {LANES_ROTATIONS, 0, -1, 0, 1, 0, 0, 1},   {LANES_TRANSLATIONS_Y, 1, 0, 0, 0, 1, 3, 1},
      {LANES_TRANSLATIONS, 1, 0, 2, 0, 1, 6, 1},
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
      assert_near(s.tile.log_q[l], drawn.log_q[l], 1e-10);
  }
  subject_destroy(&s);
}

/* sum_l c[l] log q, at the weights + step * direction */
static double objective(Subject *s, const LanesRow *c, const LanesRow *direction, float step) {
  LanesRow *kept = s->weights;
  s->weights = NEW(LanesRow, s->sampler->weight_rows);
  for (size_t i = 0; i < s->sampler->weight_rows; i++)
    for (int l = 0; l < LANES_TILE; l++)
      s->weights[i].lane[l] = kept[i].lane[l] + step * direction[i].lane[l];
  score(s);
  free(s->weights);
  s->weights = kept;
  double total = 0;
  for (int l = 0; l < LANES_TILE; l++)
    total += c->lane[l] * s->tile.log_q[l];
  return total;
}

/* Along a random direction within each matrix in turn, so that no layer hides behind a larger. */
static void check_gradient(void **state, int L) {
  const float step = 1e-3F;
  Subject s = subject_of(state, L, true);
  const size_t rows = s.sampler->weight_rows;
  LanesRow *c = gaussian_rows(1), *gradient = NEW(LanesRow, rows);
  draw(&s, 0);
  s.sampler->ops->add_gradient(s.sampler, s.weights, &s.tile, &(LanesCoefficients){.log_q = *c},
                               gradient, s.work);
  for (size_t m = 0; m < s.sampler->matrix_count; m += 1 + s.sampler->matrix_count / 24) {
    const LanesMatrix matrix = s.sampler->matrices[m];
    LanesRow *direction = NEW(LanesRow, rows);
    double slope = 0, squares = 0;
    for (size_t i = matrix.first; i < matrix.first + matrix.rows; i++) {
      for (int l = 0; l < LANES_TILE; l++) {
        direction[i].lane[l] = (float)gaussian() * s.scales[i].lane[l];
        slope += direction[i].lane[l] * gradient[i].lane[l];
        squares += pow(s.scales[i].lane[l] * gradient[i].lane[l], 2);
      }
    }
    const double here = objective(&s, c, direction, 0);
    const double ahead = (objective(&s, c, direction, step) - here) / step;
    const double behind = (here - objective(&s, c, direction, -step)) / step;
    /* The two sides differ where the step crosses a PReLU's kink. */
    assert_near((ahead + behind) / 2, slope,
                0.02 * sqrt(squares) + 0.01 + fabs(ahead - behind) / 2);
    free(direction);
  }
  free(gradient);
  free(c);
  subject_destroy(&s);
}

static void gradient_matches_differences(void **state) {
  for (size_t k = 0; k < COUNT_OF(larger_sizes); k++)
    if (fits(state, larger_sizes[k]))
      check_gradient(state, larger_sizes[k]);
}

static void held_sites_stay_and_the_rest_is_normalised(void **state) {
  enum { FREE_SITES = 3 };
  Subject s = subject_of(state, 4, false);
  bool held[16];
  for (int site = 0; site < 16; site++)
    held[site] = site != 2 && site != 9 && site != 14;
  double q[1 << FREE_SITES] = {0}, total = 0;
  for (int first = 0; s.sampler->ops->draw_rest && first < 1 << 16; first += LANES_TILE) {
    for (int site = 0; site < 16; site++)
      for (int l = 0; l < LANES_TILE; l++)
        s.tile.sites[site].lane[l] = site % 3 ? 1 : -1;
    const LanesStream stream = {5, LANES_FOR_SAMPLING, first};
    s.sampler->ops->draw_rest(s.sampler, s.weights, &stream, held, &s.tile, s.work);
    int bits = 0;
    for (int site = 0; site < 16; site++) {
      const float spin = s.tile.sites[site].lane[0];
      assert_true(!held[site] || spin == (site % 3 ? 1 : -1));
      bits = held[site] ? bits : 2 * bits + (spin > 0);
    }
    total += q[bits] > 0 ? 0 : exp(s.tile.log_q[0]);
    q[bits] = exp(s.tile.log_q[0]);
  }
  if (s.sampler->ops->draw_rest)
    assert_near(total, 1, 1e-12);
  subject_destroy(&s);
}

int main(void) {
  start_tests();
  int failed = 0;
  for (const LanesSamplerType *const *type = lanes_sampler_types; *type; type++) {
    for (size_t k = 0; k < COUNT_OF(variants); k++) {
      if (variants[k].sampler && strcmp(variants[k].sampler, (*type)->name) != 0)
        continue;
      Case test = {*type, variants[k].keys};
      const struct CMUnitTest tests[] = {
          cmocka_unit_test_prestate(q_sums_to_one, &test),
          cmocka_unit_test_prestate(draws_follow_q, &test),
          cmocka_unit_test_prestate(the_control_variate_has_mean_zero, &test),
          cmocka_unit_test_prestate(draw_and_score_agree, &test),
          cmocka_unit_test_prestate(a_sample_does_not_depend_on_its_lane, &test),
          cmocka_unit_test_prestate(q_has_the_symmetries_asked_for, &test),
          cmocka_unit_test_prestate(gradient_matches_differences, &test),
          cmocka_unit_test_prestate(held_sites_stay_and_the_rest_is_normalised, &test),
      };
      print_message("%s {%s}\n", (*type)->name, test.keys);
      failed += cmocka_run_group_tests(tests, NULL, NULL);
    }
  }
  return failed != 0;
}
