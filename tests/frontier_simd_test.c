/* What frontier's net sees, against plain sums over the border. */
#include "subject.h"

#include "model/waves.h"
#include "sampler/frontier/frontier.h"
#include "train/stages.h"

#include <complex.h>

static const Frontier *watched;
static FrontierHead real_head;
static const LanesRow *all_sites;

static bool is_within(int step, Range range, int period, int distance) {
  return step >= range.from + (int)(range.from_spread * (float)distance) &&
         step < range.to + (int)(range.to_spread * (float)distance) && step >= -(period / 2) &&
         step < period - period / 2;
}

/* The sum of the values in lane 0 times a wave, whose phase counts from the site. */
static double complex plain_sum(const Window *window, int site, const double *k) {
  const Stack s = watched->border.stack;
  const Lattice *lattice = &watched->sampler.model.lattice;
  const int area = s.columns * s.rows, x = site % s.columns, y = site % area / s.columns,
            z = site / area;
  double complex sum = 0;
  for (int dy = -s.rows; dy <= s.rows; dy++) {
    for (int dx = -s.columns; dx <= s.columns; dx++) {
      const int there_x = (x + dx + s.column_period) % s.column_period,
                there_y = (y + dy + s.row_period) % s.row_period,
                column = there_y * s.columns + there_x;
      const int slab =
          window->on_floor ? window->layer : z - window->layer - (column >= site % area);
      const bool is_line = window->rows.from == 0 && window->rows.to == 1;
      if (there_x >= s.columns || there_y >= s.rows || slab < 0 ||
          (window->on_floor ? slab >= z : (dy == 0 && !is_line) || slab < z - s.depth) ||
          !is_within(dx, window->columns, s.column_period, s.slabs - z) ||
          !is_within(dy, window->rows, s.row_period, s.slabs - z))
        continue;
      const Offset step = offset_sum(lattice_place(lattice, slab * area + column), -1,
                                     lattice_place(lattice, site));
      sum += (all_sites[slab * area + column].lane[0] - watched->channels.centre) *
             watched->channels.scale *
             cexp(2 * M_PI * I * (k[0] * step.of[0] + k[1] * step.of[1] + k[2] * step.of[2]));
    }
  }
  return sum;
}

/* The sign that the head applies is the same for all windows. */
static void read_and_compare(void *state, const FrontierSite *site, LanesRow *inputs) {
  const ScalarChannels *channels = &watched->channels;
  real_head.read(state, site, inputs);
  double sign = 0;
  for (int i = 0; i < watched->border.window_count; i++) {
    const Window *window = &watched->border.windows[i];
    const ChannelPart part = channels->of[window->channel].part;
    if (window->channel >= channels->odd_count)
      continue;
    const double complex sum =
        plain_sum(window, site->number,
                  part == PART_VALUE ? (double[3]){0}
                                     : channels->waves.k[channels->of[window->channel].wave]);
    const double expected = part == PART_SINE ? cimag(sum) : creal(sum),
                 found = inputs[i].lane[0] / site->spans[i].scale;
    if (sign == 0 && fabs(expected) > 0.05)
      sign = copysign(1, found * expected);
    assert_near(found, sign * expected, sign ? 2e-3 : 0.06);
  }
}

static void windows_are_sums_over_the_border(void **state) {
  (void)state;
  static const char *const larger[] = {
      "model: {name: ising, beta: 0.2, shape: 11x10x5}",
      "model: {name: ising, beta: 0.2, shape: 10x7x4, boundary: open, J: -1}",
      "model: {name: ising, beta: 0.2, shape: 27x9, lattice: triangular, J: -1}"};
  for (int trial = 0; trial < 60; trial++) {
    const Job job = job_of("%s\nsampler: {name: frontier}",
                           trial < 3 ? larger[trial] : random_discrete_model(100, INFINITY));
    if (job.model.sites == SITES_COLOURS)
      continue;
    Subject s = subject_of_job(&job, false);
    Frontier *frontier = (Frontier *)s.sampler;
    watched = frontier;
    all_sites = s.tile.sites;
    real_head = frontier->head;
    frontier->head.read = read_and_compare;
    draw(&s, 0);
    draw(&s, LANES_TILE); /* nothing is left over from the walk before */
    subject_destroy(&s);
  }
}

#define PAIRS(name, J, a, b) #name ": {J: " #J ", clusters: [[[0, 0], " a "], [[0, 0], " b "]]}"

static void waves_follow_from_the_terms(void **state) {
  (void)state;
  static const struct {
    const char *model;
    Order waves;
  } cases[] = {
      {"ising", {1, {{0}}}},
      {"ising, J: -1, dimensions: 3", {1, {{0.5, 0.5, 0.5}}}},
      {"ising, J: -1, field: 1", {2, {{0}, {0.5, 0.5}}}},
      {"ising, J: -1, lattice: triangular", {1, {{1 / 3.0, 1 / 3.0}}}},
      {"ising, order: [[0.25, 0]]", {1, {{0.25}}}},
      {"spins, terms: {" PAIRS(a, 1, "[1, 0]", "[0, 1]") ", " PAIRS(b, -1, "[1, 1]", "[1, -1]") "}",
       {2, {{0.5, 0}, {0, 0.5}}}},
      {"spins, terms: {triangles: {clusters: [[[0, 0], [1, 0], [1, 1]], [[0, 0], [0, 1], [1, "
       "1]]]}}",
       {2, {{0}, {1 / 3.0, 1 / 3.0}}}},
  };
  for (size_t k = 0; k < COUNT_OF(cases); k++) {
    const Job job = job_of("model: {L: 12, beta: 1, name: %s}", cases[k].model);
    const Order waves = model_waves(&job.model);
    assert_true(order_same(&waves, &cases[k].waves));
  }
}

static void growth_keeps_the_period_of_the_order(void **state) {
  (void)state;
  static const struct {
    const char *keys, *shapes;
  } cases[] = {
      {"L: 100", "100x100 50x50 25x25 13x13 "},
      {"L: 50, J: -1", "50x50 26x26 14x14 "},
      {"L: 51, J: -1", "51x51 27x27 13x13 "},
      {"L: 30, J: -1, lattice: triangular", "30x30 15x15 9x9 "},
      {"shape: 4x40", "4x40 4x20 4x10 "},
      {"L: 24, dimensions: 3", "24x24x24 12x12x12 6x6x6 "},
  };
  for (size_t k = 0; k < COUNT_OF(cases); k++) {
    const Job job = job_of("model: {name: ising, beta: 1, %s}", cases[k].keys);
    const Stages stages = stages_of(&job.model);
    char found[128] = "";
    for (int stage = 0; stage < stages.count; stage++)
      append(found, sizeof found, "%s ", lattice_shape_text(&stages.of[stage]).text);
    assert_string_equal(found, cases[k].shapes);
  }
}

int main(void) {
  start_tests();
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(windows_are_sums_over_the_border),
      cmocka_unit_test(waves_follow_from_the_terms),
      cmocka_unit_test(growth_keeps_the_period_of_the_order),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
