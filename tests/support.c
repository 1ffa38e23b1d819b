#include "support.h"

#include "kernel/simd.h"

void check_near(double value, double expected, double tolerance, const char *what, const char *file,
                int line) {
  if (fabs(value - expected) <= tolerance)
    return;
  print_error("%s is %.12g, not %.12g within %.3g\n", what, value, expected, tolerance);
  _fail(file, line);
}

/* Fine bins see a wrong configuration, and coarse ones a small error in many. */
void assert_counts_follow(const double *seen, const double *p, int outcomes, double draws) {
  for (int fewest = 20; fewest <= 2000; fewest *= 100) {
    double chi2 = 0, bins = 0, expected = 0, observed = 0;
    for (int i = 0; i < outcomes; i++) {
      expected += draws * p[i];
      observed += seen[i];
      if (expected >= fewest) {
        chi2 += (observed - expected) * (observed - expected) / expected;
        bins++;
        expected = observed = 0;
      }
    }
    assert_near(chi2, bins, 4.5 * sqrt(2 * bins));
  }
}

void assert_contains(const char *text, const char *part) {
  if (!strstr(text, part))
    fail_msg("\"%s\" does not contain \"%s\"", text, part);
}

void start_tests(void) {
  enum { SKIPPED = 77 };
  LanesError error;
  if (!simd_choose(&error))
    exit(SKIPPED);
  srand48(20270103);
}

double uniform(void) {
  return drand48();
}

double gaussian(void) {
  const double radius = sqrt(-2 * log(1 - uniform()));
  return radius * cos(2 * M_PI * uniform());
}

int integer_in(int low, int high) {
  return low + (int)(uniform() * (high - low + 1));
}

LanesRow *gaussian_rows(size_t count) {
  LanesRow *rows = NEW(LanesRow, count);
  for (size_t i = 0; i < count; i++)
    for (int l = 0; l < LANES_TILE; l++)
      rows[i].lane[l] = (float)gaussian();
  return rows;
}

Job job_of(const char *format, ...) {
  char text[4096];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  Job job;
  LanesError error;
  if (!job_parse_resolved("test.yaml", text, &job, &error))
    fail_msg("%s", error.message);
  return job;
}

void enumerate_sites(const Model *model, uint64_t first, LanesRow *sites) {
  const int colours = model->values.count;
  for (int l = 0; l < LANES_TILE; l++) {
    uint64_t number = first + l;
    for (int site = 0; site < model_sites(model); site++, number /= colours)
      sites[site].lane[l] = (float)model->values.of[number % colours];
  }
}
