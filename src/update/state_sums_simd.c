#include "update/state_sums.h"

#include "model/field.h"

ALWAYS_INLINE double square(double x) {
  return x * x;
}

/* The sum of (phi - phi')^2 over the bonds along one step. */
static double gradient_squares(const Helix *helix, const float *field) {
  double sum = 0;
  for (int k = 0; k < 2; k++) {
    const HelixPart part = helix->parts[k];
#pragma omp simd reduction(+ : sum)
    for (int i = part.first; i < part.end; i++)
      sum += square((double)field[i] - field[i + part.shift]);
  }
  for (const Seam *seam = helix->seams; seam < helix->seams + helix->seam_count; seam++) {
    const double phi = field[seam->site];
    sum += (seam->actual == OUTSIDE ? 0 : square(phi - field[seam->actual])) -
           square(phi - field[seam->assumed]);
  }
  return sum;
}

/* The sum of phi^2 over the sites that lack the neighbour. */
static double edge_squares(const Helix *helix, const float *field) {
  double sum = 0;
  for (const Seam *seam = helix->seams; seam < helix->seams + helix->seam_count; seam++)
    if (seam->actual == OUTSIDE)
      sum += square(field[seam->site]);
  return sum;
}

double SIMD(state_action)(const Model *model, const Helix *helices, const float *field) {
  const FieldAction s = model->action;
  const int sites = model_sites(model), directions = 2 * lattice_bond_count(&model->lattice);
  const bool has_edges = model->lattice.boundary != BOUNDARY_PERIODIC;
  double action = 0;
#pragma omp simd reduction(+ : action)
  for (int i = 0; i < sites; i++)
    action += field_potential(s, field[i]);
  for (int direction = 0; direction < directions; direction += 2)
    action += s.kappa * gradient_squares(&helices[direction], field);
  for (int direction = 0; has_edges && direction < directions; direction++)
    action += s.edge * edge_squares(&helices[direction], field);
  return action;
}

/* Line by line, with each first site apart: stored runs were rounded in this order. */
FieldMoments SIMD(state_moments)(const Model *model, const float *field) {
  const int L = lattice_side(&model->lattice);
  double sum = 0, squares = 0;
  for (const float *line = field; line < field + model_sites(model); line += L) {
    sum += line[0];
    squares += square(line[0]);
#pragma omp simd reduction(+ : sum, squares)
    for (int x = 1; x < L; x++) {
      sum += line[x];
      squares += square(line[x]);
    }
  }
  return (FieldMoments){sum, squares};
}

/* The values of signs and of colours are evenly spaced. */
void SIMD(state_colour_values)(const Model *model, Offset stagger, const uint8_t *restrict colours,
                               float *restrict values) {
  const int *side = model->lattice.side, *odd = stagger.of, L = side[0];
  const float first = (float)model->values.of[0], spacing = (float)model->values.of[1] - first;
  for (int z = 0; z < side[2]; z++) {
    for (int y = 0; y < side[1]; y++, colours += L, values += L) {
      const int exchanges = (y & odd[1]) ^ (z & odd[2]);
      for (int x = 0; x < L; x++)
        values[x] = first + spacing * (float)(colours[x] ^ exchanges ^ (x & odd[0]));
    }
  }
}
