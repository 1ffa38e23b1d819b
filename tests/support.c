#include "support.h"

#include "kernel/simd.h"

void check_near(double value, double expected, double tolerance, const char *what, const char *file,
                int line) {
  if (fabs(value - expected) <= tolerance)
    return;
  print_error("%s is %.12g, not %.12g within %.3g\n", what, value, expected, tolerance);
  _fail(file, line);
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

void enumerate_spins(int sites, uint64_t first, LanesRow *spins) {
  for (int site = 0; site < sites; site++)
    for (int l = 0; l < LANES_TILE; l++)
      spins[site].lane[l] = (first + l) >> site & 1 ? 1 : -1;
}
