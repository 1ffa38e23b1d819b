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
  if (!job_parse_resolved("test.yaml", text, NULL, &job, &error))
    fail_msg("%s", error.message);
  return job;
}

Lattice random_lattice(int most_sites) {
  for (;;) {
    Lattice lattice = {integer_in(1, 3), {1, 1, 1}, .boundary = integer_in(0, 2)};
    lattice.kind = lattice.dimensions == 2 ? integer_in(0, 1) : LATTICE_SQUARE;
    const int longest = 1 + (int)(1.3 * pow(most_sites, 1.0 / lattice.dimensions));
    const bool has_equal_sides = integer_in(0, 1);
    bool fits = lattice.dimensions > 1 || lattice.boundary != BOUNDARY_CYLINDER;
    for (int axis = 0; axis < lattice.dimensions; axis++) {
      lattice.side[axis] = axis > 0 && has_equal_sides ? lattice.side[0] : integer_in(2, longest);
      fits &= lattice.side[axis] >= SHORTEST_PERIODIC_SIDE || !lattice_wraps(&lattice, axis);
    }
    if (fits && lattice_sites(&lattice) <= most_sites)
      return lattice;
  }
}

const char *lattice_keys(const Lattice *lattice) {
  static char text[128];
  snprintf(text, sizeof text, "shape: %s, lattice: %s, boundary: %s",
           lattice_shape_text(lattice).text, lattice_kind_names[lattice->kind],
           boundary_names[lattice->boundary]);
  return text;
}

/* Offsets span less than a side, so no cluster wraps onto itself. */
static void append_random_terms(const Lattice *lattice, char *text, size_t size) {
  const int count = integer_in(1, 3), reach = integer_in(1, 2), even = integer_in(0, 1);
  for (int term = 0; term < count; term++) {
    append(text, size, "%st%d: {J: %.2f, clusters: [[", term ? ", " : "", term, gaussian());
    const int offsets = even ? 2 * integer_in(1, 2) : integer_in(1, 3);
    for (int i = 0; i < offsets; i++) {
      for (int axis = 0; axis < lattice->dimensions; axis++)
        append(text, size, "%s%d",
               axis ? ", "
               : i  ? ", ["
                    : "[",
               integer_in(0, MIN(reach, lattice->side[axis] - 1)) - 1);
      append(text, size, "]");
    }
    append(text, size, "]]}");
  }
}

/* Every wave vector fits the lattice. */
static void append_random_order(const Lattice *lattice, char *text, size_t size) {
  append(text, size, ", order: [");
  for (int left = integer_in(1, 3); left > 0; left--) {
    for (int axis = 0; axis < lattice->dimensions; axis++) {
      const int side = lattice->side[axis] + !lattice_wraps(lattice, axis);
      append(text, size, "%s%d/%d", axis ? ", " : "[", integer_in(-1, side / 2), side);
    }
    append(text, size, "]%s", left > 1 ? ", " : "]");
  }
}

const char *random_discrete_model(int most_sites, double most_configurations) {
  static const struct {
    int values;
    const char *keys;
  } kinds[] = {
      {2, "ising"},
      {2, "ising, J: -0.7"},
      {2, "ising, field: 0.4"},
      {3, "potts, states: 3"},
      {2, "spins, values: [-1, 1]"},
      {2, "spins, values: [-0.7, 0.7]"},
      {2, "spins, values: [0, 1]"},
      {3, "spins, values: [-1, 0, 1]"},
      {4, "spins, values: [-0.6, 0.1, 1, 1.3]"},
  };
  static char text[1024];
  const int kind = integer_in(0, COUNT_OF(kinds) - 1);
  const Lattice lattice =
      random_lattice((int)fmin(most_sites, log(most_configurations) / log(kinds[kind].values)));
  snprintf(text, sizeof text, "model: {name: %s, beta: %.2f, %s", kinds[kind].keys,
           0.1 + 0.4 * uniform(), lattice_keys(&lattice));
  if (!strstr(text, "potts") && integer_in(0, 2) == 0)
    append_random_order(&lattice, text, sizeof text);
  if (strstr(text, "spins")) {
    append(text, sizeof text, ", terms: {");
    append_random_terms(&lattice, text, sizeof text);
    append(text, sizeof text, "}");
  }
  append(text, sizeof text, "}");
  return text;
}

LanesRow *random_sites(const Model *model) {
  LanesRow *sites = gaussian_rows(model_sites(model));
  for (int site = 0; !model_is_field(model) && site < model_sites(model); site++)
    for (int l = 0; l < LANES_TILE; l++)
      sites[site].lane[l] = (float)model->values.of[integer_in(0, model->values.count - 1)];
  return sites;
}
