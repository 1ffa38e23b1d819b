#include "model/energy_scales.h"

enum { MOST_LEVELS_A_SITE = 16 };

static double largest_value(const Model *model) {
  double largest = 0;
  for (int c = 0; c < model->values.count; c++)
    largest = fmax(largest, fabs(model->values.of[c]));
  return model->sites == SITES_COLOURS ? 1 : largest;
}

double term_site_range(const Model *model, int term) {
  const double *values = model->values.of, largest = largest_value(model);
  const double spread =
      model->sites == SITES_COLOURS ? 1 : fabs(values[0] - values[model->values.count - 1]);
  double range = 0;
  for (int k = 0; k < model->terms.cluster_count; k++) {
    const int size = terms_cluster(&model->terms, k).size;
    range += model->terms.term_of[k] == term ? size * spread * pow(largest, size - 1) : 0;
  }
  return range;
}

double energy_site_range(const Model *model) {
  double range = model->graph ? model->graph->site_range : 0;
  for (int term = 0; term < model->terms.count; term++)
    range += fabs(model->terms.J[term]) * term_site_range(model, term);
  return range;
}

/* Euclid's algorithm, with remainders at the size of rounding taken as none. Numbers without a
 * common divisor leave one of about that size, which must not be taken for none in turn. */
static double common_divisor(double a, double b) {
  const double rounding = 1e-12 * fmax(a, b), smaller = fmin(a, b);
  if (smaller > 0 && smaller < 1e3 * rounding)
    return smaller;
  while (b > rounding) {
    const double rest = fabs(remainder(a, b));
    a = b;
    b = rest;
  }
  return a;
}

/* What a term's sum moves by multiples of. Two states change every cluster that a site is in, so if
 * those are always an even number the steps are twice as large. */
static double term_step(const Model *model, int term) {
  const bool has_signs = model->sites == SITES_SIGNS && model->values.of[0] == -model->values.of[1];
  double unit = 0, step = 0;
  int touched = 0;
  for (int c = 0; c < model->values.count; c++)
    unit = common_divisor(fabs(model->values.of[c]), unit);
  for (int k = 0; k < model->terms.cluster_count; k++) {
    const int size = model->terms.term_of[k] == term ? terms_cluster(&model->terms, k).size : 0;
    if (size > 0)
      step = common_divisor((1 + has_signs) * pow(unit, size), step);
    touched += size;
  }
  const bool is_even =
      model->lattice.boundary == BOUNDARY_PERIODIC && touched % 2 == 0 &&
      (model->sites == SITES_COLOURS ? model->values.count == 2 : has_signs && unit == 1);
  return is_even ? 2 * step : step;
}

/* Every energy differs from that of a uniform state by whole steps, and is within the bound. */
typedef struct {
  double step, bound, uniform;
} Spectrum;

/* A flip moves E by twice the sum of the site's couplings, and by four times some of them. */
static Spectrum spectrum_of_graph(const Graph *graph) {
  Spectrum all = {0};
  double *sums = NEW(double, graph->sites);
  for (const Bond *bond = graph->bonds; bond < graph->bonds + graph->count; bond++) {
    all.bound += fabs(bond->J);
    all.uniform -= bond->J;
    sums[bond->later] += bond->J;
    if (bond->earlier == bond->later)
      continue;
    sums[bond->earlier] += bond->J;
    all.step = common_divisor(4 * fabs(bond->J), all.step);
  }
  for (int site = 0; site < graph->sites; site++)
    if (fabs(sums[site]) > 1e-12 * graph->site_range)
      all.step = common_divisor(2 * fabs(sums[site]), all.step);
  free(sums);
  return all;
}

static Spectrum spectrum_of_terms(const Model *model) {
  double step = 0, bound = 0, uniform = 0;
  for (int term = 0; term < model->terms.count; term++)
    step = common_divisor(fabs(model->terms.J[term]) * term_step(model, term), step);
  for (int k = 0; k < model->terms.cluster_count; k++) {
    const Cluster cluster = terms_cluster(&model->terms, k);
    const double total =
        model->terms.J[cluster.term] * cluster_placements(&cluster, &model->lattice);
    bound += fabs(total) * pow(largest_value(model), cluster.size);
    uniform -= total * pow(model->values.of[0], cluster.size);
  }
  return (Spectrum){step, bound, uniform};
}

EnergyGrid energy_grid(const Model *model) {
  const Spectrum all = model->graph ? spectrum_of_graph(model->graph) : spectrum_of_terms(model);
  const double step = all.step, bound = all.bound, uniform = all.uniform;
  if (!(2 * bound < step * (MOST_LEVELS_A_SITE * (double)model_sites(model) + 1024)))
    return (EnergyGrid){0};
  const double lowest = uniform - step * ceil((uniform + bound) / step);
  return (EnergyGrid){lowest, step, (int)ceil((bound - lowest) / step) + 1};
}
