#include "plain.h"

#include <string.h>

Offset plain_place(const Lattice *lattice, int site) {
  Offset place;
  for (int axis = 0; axis < MAX_DIMENSIONS; site /= lattice->side[axis++])
    place.of[axis] = site % lattice->side[axis];
  return place;
}

int plain_shifted(const Lattice *lattice, int site, Offset step) {
  const Offset place = plain_place(lattice, site);
  int shifted = 0;
  for (int axis = 0, stride = 1; axis < lattice->dimensions; stride *= lattice->side[axis++]) {
    const int side = lattice->side[axis], at = place.of[axis] + step.of[axis];
    const bool is_open =
        lattice->boundary == BOUNDARY_OPEN ||
        (lattice->boundary == BOUNDARY_CYLINDER && axis == lattice->dimensions - 1);
    if (is_open && (at < 0 || at >= side))
      return OUTSIDE;
    shifted += stride * ((at + MAX_SIDE * side) % side);
  }
  return shifted;
}

int plain_bonds(const Lattice *lattice, Offset steps[MAX_BONDS]) {
  const bool is_triangular = lattice->kind == LATTICE_TRIANGULAR;
  steps[0] = (Offset){{1, 0, 0}};
  steps[1] = (Offset){{0, 1, 0}};
  steps[2] = is_triangular ? (Offset){{1, 1, 0}} : (Offset){{0, 0, 1}};
  return is_triangular ? 3 : lattice->dimensions;
}

static int colour_of(const Model *model, float value) {
  int colour = 0;
  while (colour < model->values.count && (float)model->values.of[colour] != value)
    colour++;
  if (colour == model->values.count)
    abort();
  return colour;
}

double *plain_values(const Model *model, const LanesRow *sites, int lane) {
  double *values = NEW(double, model_sites(model));
  for (int site = 0; site < model_sites(model); site++) {
    const float value = sites[site].lane[lane];
    values[site] = model_is_field(model) ? value : model->values.of[colour_of(model, value)];
  }
  return values;
}

static double cluster_product(const Model *model, const Cluster *cluster, int site,
                              const double *values) {
  const int *first = cluster->offsets[0].of;
  double product = 1;
  for (int i = 0; i < cluster->size; i++) {
    const int *of = cluster->offsets[i].of;
    const Offset step = {{of[0] - first[0], of[1] - first[1], of[2] - first[2]}};
    const int other = plain_shifted(&model->lattice, site, step);
    if (other == OUTSIDE)
      return 0;
    product *= model->sites == SITES_COLOURS ? values[other] == values[site] : values[other];
  }
  return product;
}

double plain_term_sum(const Model *model, int term, const double *values) {
  double sum = 0;
  for (int k = 0; k < model->terms.cluster_count; k++) {
    const Cluster cluster = terms_cluster(&model->terms, k);
    for (int site = 0; cluster.term == term && site < model_sites(model); site++)
      sum += cluster_product(model, &cluster, site, values);
  }
  return sum;
}

double plain_energy(const Model *model, const double *values) {
  double energy = 0;
  for (int term = 0; term < model->terms.count; term++)
    energy -= model->terms.J[term] * plain_term_sum(model, term, values);
  return energy;
}

int configuration_count(const Model *model) {
  return (int)round(pow(model->values.count, model_sites(model)));
}

int configuration_number(const Model *model, const float *values, int stride) {
  int number = 0;
  for (ptrdiff_t site = model_sites(model) - 1; site >= 0; site--)
    number = number * model->values.count + colour_of(model, values[site * stride]);
  return number;
}

void enumerate_sites(const Model *model, uint64_t first, LanesRow *sites) {
  const int colours = model->values.count;
  for (int l = 0; l < LANES_TILE; l++) {
    uint64_t number = first + l;
    for (int site = 0; site < model_sites(model); site++, number /= colours)
      sites[site].lane[l] = (float)model->values.of[number % colours];
  }
}

double *boltzmann_distribution(const Model *model, double *log_z) {
  const int count = configuration_count(model), colours = model->values.count;
  double *p = NEW(double, count), *values = NEW(double, model_sites(model)), z = 0;
  for (int number = 0; number < count; number++) {
    for (int site = 0, rest = number; site < model_sites(model); site++, rest /= colours)
      values[site] = model->values.of[rest % colours];
    z += p[number] = exp(-model->beta * plain_energy(model, values));
  }
  for (int number = 0; number < count; number++)
    p[number] /= z;
  if (log_z)
    *log_z = log(z);
  free(values);
  return p;
}

static void second_derivatives(const Model *model, Covariance m) {
  const FieldAction s = model->action;
  Offset steps[MAX_BONDS];
  const int bonds = plain_bonds(&model->lattice, steps);
  memset(m, 0, sizeof(Covariance));
  for (int site = 0; site < model_sites(model); site++) {
    m[site][site] += 2 * s.mass + 4 * bonds * s.edge;
    for (int bond = 0; bond < bonds; bond++) {
      const int other = plain_shifted(&model->lattice, site, steps[bond]);
      if (other == OUTSIDE)
        continue;
      m[site][site] += 2 * (s.kappa - s.edge);
      m[other][other] += 2 * (s.kappa - s.edge);
      m[site][other] = m[other][site] = -2 * s.kappa;
    }
  }
}

/* The inverse of the second derivatives of S, by Gauss and Jordan. */
double free_covariance(const Model *model, Covariance m) {
  const int sites = model_sites(model);
  double log_z = 0;
  second_derivatives(model, m);
  for (int k = 0; k < sites; k++) {
    const double pivot = m[k][k];
    log_z += log(2 * M_PI / pivot) / 2;
    m[k][k] = 1;
    for (int j = 0; j < sites; j++)
      m[k][j] /= pivot;
    for (int i = 0; i < sites; i++) {
      if (i == k)
        continue;
      const double factor = m[i][k];
      m[i][k] = 0;
      for (int j = 0; j < sites; j++)
        m[i][j] -= factor * m[k][j];
    }
  }
  return log_z;
}
