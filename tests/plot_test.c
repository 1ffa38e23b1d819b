/* What a plot does with points that its axes cannot show, and how a lattice is pictured. */
#include "support.h"

#include "output/report/picture.h"
#include "output/report/run_marks.h"

#include <string.h>

static void assert_has(const char *text, const char *part) {
  if (!strstr(text, part))
    fail_msg("no '%s' in:\n%s", part, text);
}

/* One clear point, and one that may be zero. */
static Plot *faint_plot(Gallery *gallery, Scales scales) {
  Plot *plot = plot_add(gallery, "faint", "x", "y", scales);
  plot_series(plot, "clear", STYLE_POINTS, 0);
  plot_point(plot, 1, (Estimate){100, 1});
  plot_series(plot, "faint", STYLE_POINTS, 1);
  plot_point(plot, 2, (Estimate){-1, 3});
  return plot;
}

static void a_point_that_may_be_zero_becomes_an_upper_limit(void **state) {
  (void)state;
  Gallery gallery = {0};
  Plot *plot = faint_plot(&gallery, LOG_Y | UPPER_LIMITS);
  char *script = plot_finish(plot);
  assert_has(plot->data.text, "# upper limit\n2 6 ");
  assert_has(script, "title 'faint'");
  assert_has(script, "title 'upper limit'");
  assert_null(strstr(script, "Not shown"));
  free(script);
  gallery_release(&gallery);
}

static void or_else_the_plot_says_that_it_is_missing(void **state) {
  (void)state;
  Gallery gallery = {0};
  char *script = plot_finish(faint_plot(&gallery, LOG_Y));
  assert_has(script, "set title 'Not shown: 1 point that may be zero");
  free(script);
  gallery_release(&gallery);
}

static void a_withheld_estimate_breaks_the_line_and_is_counted(void **state) {
  (void)state;
  Gallery gallery = {0};
  Results *run = NEW(Results, 1);
  Omitted omitted = {0};
  Plot *plot = plot_add(&gallery, "gap", "x", "y", AXES_LINEAR);
  plot_series(plot, NULL, STYLE_JOINED_POINTS, 0);
  const Estimate estimates[] = {{5, 1}, {NAN, NAN}, {NAN, 1}, {7, 1}};
  for (int k = 0; k < 4; k++)
    plot_run(plot, run, k, estimates[k], &omitted);
  note_omitted(plot, &omitted);
  char *script = plot_finish(plot);
  assert_string_equal(plot->data.text, "# x, y, error\n0 5 1\n\n3 7 1\n");
  assert_has(script, "Not shown: 2 runs with no value");
  assert_has(script, "set yrange [3.84:8.16]");
  free(script);
  free(run);
  gallery_release(&gallery);
}

/* Each site holds its own number. */
static Plot *numbered_picture(Gallery *gallery, Lattice lattice) {
  const Model model = {.lattice = lattice, .sites = SITES_REAL};
  float sites[64];
  for (int site = 0; site < model_sites(&model); site++)
    sites[site] = (float)site;
  Plot *plot = picture_add(gallery, "numbers", &model, sites);
  free(plot_finish(plot));
  return plot;
}

static void a_picture_has_rows_along_x_and_slices_along_z(void **state) {
  (void)state;
  Gallery gallery = {0};
  assert_string_equal(numbered_picture(&gallery, (Lattice){1, .side = {3, 1, 1}})->data.text,
                      "0 1 2\n0 1 2\n");
  assert_string_equal(numbered_picture(&gallery, (Lattice){2, .side = {2, 3, 1}})->data.text,
                      "0 1\n2 3\n4 5\n");
  const Plot *box = numbered_picture(&gallery, (Lattice){3, .side = {3, 2, 8}});
  assert_has(box->data.text, "0 1 2\n3 4 5\n\n\n12 13 14\n15 16 17\n\n\n24 ");
  assert_has(box->settings.text, "'z = 6'");
  gallery_release(&gallery);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_point_that_may_be_zero_becomes_an_upper_limit),
      cmocka_unit_test(or_else_the_plot_says_that_it_is_missing),
      cmocka_unit_test(a_withheld_estimate_breaks_the_line_and_is_counted),
      cmocka_unit_test(a_picture_has_rows_along_x_and_slices_along_z),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
