/* What only the samplers of a field must pass. */
#include "model/field.h"
#include "sampler/flow/flow.h"
#include "subject.h"

extern const SamplerType frontier_type, flow_type;

static const char PHI4[] = "phi4, m2: -4, lambda: 6";

/* For any density r, <r / q> = 1 and <x^2 r / q> is r's variance, if q is the density of the draws.
 */
static void draws_follow_q_and_it_integrates_to_one(void **state) {
  enum { DRAWS = 1 << 19 };
  const double variance = 0.06;
  Subject s = subject_of(state, 3, false);
  double sums[2] = {0}, squares[2] = {0};
  for (int first = 0; first < DRAWS; first += LANES_TILE) {
    draw(&s, first);
    for (int l = 0; l < LANES_TILE; l++) {
      double radius = 0;
      for (int site = 0; site < 9; site++)
        radius += pow(s.tile.sites[site].lane[l], 2) / variance;
      const double ratio = exp(-radius / 2 - 4.5 * log(2 * M_PI * variance) - s.tile.log_q[l]);
      for (int k = 0; k < 2; k++) {
        const double term = k ? ratio * radius / 9 : ratio;
        sums[k] += term / DRAWS;
        squares[k] += term * term / DRAWS;
      }
    }
  }
  for (int k = 0; k < 2; k++) {
    const double error = sqrt((squares[k] - sums[k] * sums[k]) / DRAWS);
    assert_true(error < 0.006);
    assert_near(sums[k], 1, 4 * error);
  }
  subject_destroy(&s);
}

static void far_fields_are_possible(void **state) {
  Subject s = subject_of(state, 3, false);
  draw(&s, 0);
  for (int l = 0; l < LANES_TILE; l++)
    s.tile.sites[4].lane[l] = (float)(3 * l - 45);
  score(&s);
  for (int l = 0; l < LANES_TILE; l++)
    assert_true(isfinite(s.tile.log_q[l]));
  subject_destroy(&s);
}

/* With all other sites held, the density can be integrated and the draws binned. */
static void one_site_follows_its_density(void **state) {
  enum { SITE = 6, DRAWS = 1 << 19, BINS = 2048 };
  const double range = 16, width = 2 * range / BINS;
  Subject s = subject_of(state, 4, false);
  bool held[16];
  draw(&s, 0);
  for (int site = 0; site < 16; site++) {
    held[site] = site != SITE;
    for (int l = 0; l < LANES_TILE; l++)
      s.tile.sites[site].lane[l] = s.tile.sites[site].lane[0];
  }
  double *p = NEW(double, 2 * BINS), *seen = p + BINS, total = 0;
  for (int bin = 0; bin < BINS; bin++) {
    for (int l = 0; l < LANES_TILE; l++)
      s.tile.sites[SITE].lane[l] = (float)((bin + (l + 0.5) / LANES_TILE) * width - range);
    s.sampler->ops->draw_rest(s.sampler, s.weights, NULL, held, &s.tile, s.work);
    for (int l = 0; l < LANES_TILE; l++)
      p[bin] += exp(s.tile.log_q[l]) * width / LANES_TILE;
    total += p[bin];
  }
  assert_near(total, 1, 2e-7);
  for (int first = 0; first < DRAWS; first += LANES_TILE) {
    s.sampler->ops->draw_rest(s.sampler, s.weights, &(LanesStream){5, LANES_FOR_SAMPLING, first},
                              held, &s.tile, s.work);
    for (int l = 0; l < LANES_TILE; l++)
      seen[(int)((s.tile.sites[SITE].lane[l] + range) / width)]++;
  }
  assert_counts_follow(seen, p, BINS, DRAWS);
  free(p);
  subject_destroy(&s);
}

static void the_inverse_gives_the_noise_back(void **state) {
  for (int L = 5; L <= 6; L++) {
    Subject s = subject_of(state, L, false);
    const LanesRow *noise = ((FlowWork *)s.work)->noise;
    LanesRow drawn[36];
    draw(&s, 0);
    memcpy(drawn, noise, s.sites * sizeof *noise);
    memset((void *)noise, 0, s.sites * sizeof *noise);
    score(&s);
    for (int site = 0; site < s.sites; site++)
      for (int l = 0; l < LANES_TILE; l++)
        assert_near(noise[site].lane[l], drawn[site].lane[l], 5e-5);
    subject_destroy(&s);
  }
}

/* ln |det|, from the lengths of the lines once each is made orthogonal to those before it. */
static double log_volume(int n, double *matrix) {
  double sum = 0;
  for (double *line = matrix, *end = matrix + n * n; line < end; line += n) {
    double square = 0;
    for (int k = 0; k < n; k++)
      square += line[k] * line[k];
    sum += log(square) / 2;
    for (double *later = line + n; later < end; later += n) {
      double along = 0;
      for (int k = 0; k < n; k++)
        along += later[k] * line[k];
      for (int k = 0; k < n; k++)
        later[k] -= along / square * line[k];
    }
  }
  return sum;
}

/* Lanes 2k and 2k + 1 move site k either way. */
static void the_jacobian_matches_differences(void **state) {
  enum { N = 16 };
  const float step = 1e-3F;
  Subject s = subject_of(state, 4, false);
  const LanesRow *noise = ((FlowWork *)s.work)->noise;
  draw(&s, 0);
  double log_q = -N * log(2 * M_PI) / 2, matrix[N][N];
  const double expected = s.tile.log_q[0];
  for (int site = 0; site < N; site++) {
    const float value = s.tile.sites[site].lane[0];
    log_q -= pow(noise[site].lane[0], 2) / 2;
    for (int l = 0; l < LANES_TILE; l++)
      s.tile.sites[site].lane[l] = value + (l / 2 != site ? 0 : l % 2 ? step : -step);
  }
  score(&s);
  for (int i = 0; i < N; i++)
    for (int k = 0; k < N; k++)
      matrix[i][k] = (noise[i].lane[2 * k + 1] - noise[i].lane[2 * k]) / (2 * step);
  log_q += log_volume(N, matrix[0]);
  assert_near(log_q, expected, 5e-3);
  subject_destroy(&s);
}

static void draw_log_w(Subject *s, uint64_t first, double *log_w) {
  Measurement measured;
  draw(s, first);
  model_measure(&s->job.model, s->tile.sites, &measured);
  for (int l = 0; l < LANES_TILE; l++)
    log_w[l] = -measured.energy[l] - s->tile.log_q[l];
}

static double weighted_log_w(Subject *s, const LanesRow *c) {
  double log_w[LANES_TILE], total = 0;
  draw_log_w(s, 0, log_w);
  for (int l = 0; l < LANES_TILE; l++)
    total += c->lane[l] * log_w[l];
  return total;
}

static void add_pathwise(Subject *s, Estimator estimator, const LanesRow *c, LanesRow *gradient) {
  LanesRow force[36];
  SIMD(field_force)(&s->job.model, s->tile.sites, force);
  s->sampler->ops->add_pathwise_gradient(s->sampler, s->weights, estimator, c, force, gradient,
                                         s->work);
}

/* The path gradient is that, less the part in which log q varies at a fixed field. */
static void pathwise_gradients_match_differences(void **state) {
  for (int L = 5; L <= 6; L++) {
    Subject s = subject_of(state, L, true);
    LanesRow *c = gaussian_rows(1), minus_c;
    for (int l = 0; l < LANES_TILE; l++)
      minus_c.lane[l] = -c->lane[l];
    for (Estimator estimator = GRADIENT_REPARAMETERIZATION; estimator <= GRADIENT_PATH;
         estimator++) {
      LanesRow *gradient = NEW(LanesRow, s.sampler->weight_rows);
      draw(&s, 0);
      add_pathwise(&s, estimator, c, gradient);
      if (estimator == GRADIENT_PATH)
        add_pathwise(&s, GRADIENT_REINFORCE, &minus_c, gradient);
      assert_is_gradient(&s, gradient, weighted_log_w, c, 2e-3F);
      free(gradient);
    }
    free(c);
    subject_destroy(&s);
  }
}

/* Projected on a gradient from other samples, so that the mean stands well clear of its noise. */
static void the_three_estimators_agree_in_the_mean(void **state) {
  enum { TILES = 600, PILOTS = 50 };
  Subject s = subject_of(state, 3, true);
  const size_t rows = s.sampler->weight_rows;
  LanesRow *direction = NEW(LanesRow, 2 * rows), *gradient = direction + rows;
  double means[3] = {0}, squares[3] = {0}, baseline = 0;
  for (int tile = -PILOTS; tile < TILES; tile++) {
    double log_w[LANES_TILE];
    LanesRow ones, advantages;
    draw_log_w(&s, (uint64_t)(tile + PILOTS) * LANES_TILE, log_w);
    for (int l = 0; l < LANES_TILE; l++) {
      ones.lane[l] = 1;
      advantages.lane[l] = (float)(log_w[l] - baseline);
      baseline += tile < 0 ? log_w[l] / (PILOTS * LANES_TILE) : 0;
    }
    if (tile < 0)
      add_pathwise(&s, GRADIENT_PATH, &ones, direction);
    for (Estimator k = 0; tile >= 0 && k <= GRADIENT_PATH; k++) {
      memset(gradient, 0, rows * sizeof *gradient);
      add_pathwise(&s, k, k == GRADIENT_REINFORCE ? &advantages : &ones, gradient);
      double along = 0;
      for (size_t i = 0; i < rows; i++)
        for (int l = 0; l < LANES_TILE; l++)
          along += gradient[i].lane[l] * direction[i].lane[l] * s.scales[i].lane[l];
      means[k] += along / TILES;
      squares[k] += along * along / TILES;
    }
  }
  for (Estimator k = 0; k < GRADIENT_PATH; k++) {
    const double error = sqrt(
        (squares[k] + squares[GRADIENT_PATH] - pow(means[k], 2) - pow(means[GRADIENT_PATH], 2)) /
        TILES);
    assert_true(means[GRADIENT_PATH] > 12 * error);
    assert_near(means[k], means[GRADIENT_PATH], 4 * error);
  }
  free(direction);
  subject_destroy(&s);
}

int main(void) {
  start_tests();
  Case frontier = {&frontier_type, "", PHI4}, spline = {&flow_type, "", PHI4};
  Case affine = {&flow_type, "coupling: affine, layers: 3, depth: 2, width: 5", PHI4};
  Case wells = {&frontier_type, "symmetry: none", "phi4, m2: -20, lambda: 1"};
  Case free_field = {&frontier_type, "", "phi4, m2: 0.04, lambda: 0"};
  Case soft_well = {&frontier_type, "symmetry: none", "phi4, m2: -0.4, lambda: 0.05"};
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_prestate(draws_follow_q_and_it_integrates_to_one, &frontier),
      cmocka_unit_test_prestate(far_fields_are_possible, &frontier),
      cmocka_unit_test_prestate(one_site_follows_its_density, &frontier),
      cmocka_unit_test_prestate(one_site_follows_its_density, &wells),
      cmocka_unit_test_prestate(one_site_follows_its_density, &free_field),
      cmocka_unit_test_prestate(one_site_follows_its_density, &soft_well),
  };
  int failed = cmocka_run_group_tests(tests, NULL, NULL);
  for (int k = 0; k < 2; k++) {
    Case *flow = k ? &affine : &spline;
    const struct CMUnitTest of_flows[] = {
        cmocka_unit_test_prestate(draws_follow_q_and_it_integrates_to_one, flow),
        cmocka_unit_test_prestate(far_fields_are_possible, flow),
        cmocka_unit_test_prestate(the_inverse_gives_the_noise_back, flow),
        cmocka_unit_test_prestate(the_jacobian_matches_differences, flow),
        cmocka_unit_test_prestate(pathwise_gradients_match_differences, flow),
        cmocka_unit_test_prestate(the_three_estimators_agree_in_the_mean, flow),
    };
    failed += cmocka_run_group_tests(of_flows, NULL, NULL);
  }
  return failed != 0;
}
