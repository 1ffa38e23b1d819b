#include "sampler/frontier/field_grid.h"
#include "base/base.h"
#include "model/field.h"

#include <string.h>

/* The step, in units of a site's width. The splines' ripple adds about 1e-6 a site to Var(ln w),
 * and grows as the step's sixth power. */
static const double STEP = 0.28, WIDEST_STEP = 0.45;
/* Lets the last layer's weights be about as large as the others. */
static const double GAINS[FIELD_SHAPES] = {0.3, 0.1, 0.03, 0.015};
/* The higher shapes must not outgrow the action far out. */
static const double LARGEST_HIGH_SHAPE = 10;

static double step_of(const FieldScales *scales) {
  return fmax(STEP * scales->width, (scales->outer - scales->inner) / (FIELD_MAX_NODES / 2.0 - 2));
}

bool field_grid_suits(const Model *model) {
  const FieldScales scales = model->scales;
  return !field_is_light(model) && step_of(&scales) <= WIDEST_STEP * scales.width;
}

/* Nodes lie at odd multiples of half a step, and leave out the barrier between two deep wells. */
static void place_nodes(const FieldScales *scales, FieldGrid *grid) {
  const double step = step_of(scales);
  const double first = floor(scales->inner / step) + 0.5;
  const int half = (int)ceil(scales->outer / step - first) + 1;
  grid->steps_in_one = (float)(1 / step);
  grid->innermost = (float)(first / grid->steps_in_one);
  grid->gap = (float)(2 * first);
  grid->count = 2 * half;
}

static double phi_at(const FieldGrid *grid, int node) {
  const int beyond = node - grid->count / 2;
  return beyond < 0 ? -grid->innermost + (beyond + 1) / (double)grid->steps_in_one
                    : grid->innermost + beyond / (double)grid->steps_in_one;
}

/* The splines blur the weights, by a variance of step^2 / 4. So for the density exp(f), a node
 * needs f - step^2 (f'^2 + f'') / 8. The net supplies the part of that which is quadratic in its
 * outputs. Only differences between nodes matter. In a deep well they are tiny beside the action
 * itself, so what all nodes share is taken out before rounding to floats. */
static void set_action(FieldAction s, int neighbours, const FieldGrid *grid, FieldNode *nodes) {
  const double step = 1 / (double)grid->steps_in_one, blur = step * step / 8, centre = grid->centre;
  double bases[FIELD_MAX_NODES], top = -INFINITY;
  for (int b = 0; b < grid->count; b++) {
    const double phi = phi_at(grid, b),
                 slope = field_slope(s, phi) + 2 * neighbours * s.kappa * phi;
    const double coupling = 2 * s.kappa * (phi - centre + 2 * blur * slope);
    nodes[b].coupling = (float)coupling;
    bases[b] = neighbours * centre * coupling - field_site_potential(s, neighbours, phi) -
               blur * (slope * slope - 12 * s.lambda * phi * phi);
    top = fmax(top, bases[b]);
  }
  for (int b = 0; b < grid->count; b++)
    nodes[b].base = (float)(M_LOG2E * (bases[b] - top));
}

/* Polynomials that are orthonormal under a site's mean-field distribution. In a deep double well
 * they choose the well, move both wells, move one against the other, and widen them. */
static void set_shapes(FieldAction s, int neighbours, double mean, FieldGrid *grid) {
  double p[FIELD_MAX_NODES], before[FIELD_MAX_NODES] = {0}, now[FIELD_MAX_NODES];
  double top = -INFINITY, total = 0, norm = 0;
  for (int b = 0; b < grid->count; b++) {
    const double phi = fabs(phi_at(grid, b)), pull = 2 * neighbours * s.kappa * mean * phi;
    p[b] = pull + log1p(exp(-2 * pull)) - field_site_potential(s, neighbours, phi);
    top = fmax(top, p[b]);
    now[b] = 1;
  }
  for (int b = 0; b < grid->count; b++)
    total += p[b] = exp(p[b] - top) + 1e-9;
  grid->shape_count = FIELD_SHAPES;
  for (int k = 0; k < FIELD_SHAPES; k++) { /* the three-term recurrence of a symmetric weight */
    double squares = 0;
    for (int b = 0; b < grid->count; b++) {
      const double next = phi_at(grid, b) * now[b] - norm * before[b];
      before[b] = now[b];
      now[b] = next;
      squares += p[b] * next * next / total;
    }
    norm = sqrt(squares);
    const double bound = k < 2 ? INFINITY : LARGEST_HIGH_SHAPE;
    for (int b = 0; b < grid->count; b++) {
      now[b] /= norm;
      grid->nodes[0][b].shapes[k] = (float)(GAINS[k] * fmax(fmin(now[b], bound), -bound));
    }
  }
}

/* In a soft well the whole field drifts by several widths of a site, and the first sites must be
 * spread that widely, with the well's own skew. The polynomials above would need outputs in the
 * hundreds for that. These shapes are the pull and the stiffness of the undrawn neighbours, and
 * those of U. */
static void add_soft_well_shapes(FieldAction s, double width, FieldGrid *grid) {
  for (int b = 0; b < grid->count; b++) {
    const double phi = phi_at(grid, b), shift = (phi - grid->centre) / width;
    const double rise = field_potential(s, phi) - field_potential(s, grid->centre);
    const double shapes[FIELD_SHAPES] = {GAINS[0] * shift, GAINS[1] * shift * shift,
                                         width * field_slope(s, phi), rise / 2};
    for (int k = 0; k < FIELD_SHAPES; k++)
      grid->nodes[0][b].shapes[grid->shape_count + k] = (float)shapes[k];
  }
  grid->shape_count += FIELD_SHAPES;
}

FieldGrid *field_grid_create(const Model *model, bool ordered) {
  const FieldAction s = model->action;
  const FieldScales scales = model->scales;
  FieldGrid *grid = NEW(FieldGrid, 1);
  grid->centre = ordered ? (float)scales.mean : 0;
  grid->unit = (float)fmin(scales.rms, 1 / sqrt(2 * s.kappa));
  grid->tail_scale = (float)(scales.outer / 4);
  place_nodes(&scales, grid);
  const int neighbours = 2 * lattice_bond_count(&model->lattice);
  set_shapes(s, neighbours, scales.mean, grid);
  if (ordered && scales.mean > scales.width && -s.mass < 2 * s.kappa)
    add_soft_well_shapes(s, scales.width, grid);
  for (int count = 1; count <= neighbours; count++) {
    FieldAction at_edge = s;
    at_edge.mass += (neighbours - count) * s.edge;
    memcpy(grid->nodes[count], grid->nodes[0], sizeof grid->nodes[0]);
    set_action(at_edge, count, grid, grid->nodes[count]);
  }
  return grid;
}
