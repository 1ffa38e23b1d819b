/* The family of densities from which frontier draws one site of a field.
 *
 * It is a mixture of quadratic B-splines on evenly spaced nodes. A node has the weight
 * exp(base + coupling x sum_drawn (neighbour - centre) + sum_k output_k shape_k), which with
 * outputs of 0 is the site's own part of the action. The grid covers wherever the couplings let the
 * field go. A logistic density with a share of 1e-9 covers the rest of the line, with tails heavier
 * than the free field's. */
#ifndef LANES_SAMPLER_FRONTIER_FIELD_GRID_H
#define LANES_SAMPLER_FRONTIER_FIELD_GRID_H

#include "model/model.h"

enum { FIELD_SHAPES = 4, FIELD_MAX_SHAPES = 2 * FIELD_SHAPES, FIELD_MAX_NODES = 512 };

typedef struct {
  float base; /* over ln 2, with all neighbours at the grid's centre */
  float coupling;
  float shapes[FIELD_MAX_SHAPES]; /* polynomials of degree 1 to 4, then those of a soft well */
} FieldNode;

typedef struct {
  float steps_in_one;
  float innermost, gap; /* the first positive node, and the steps from there to its mirror image */
  float centre,
      unit; /* the net sees (phi - centre) / unit, and undrawn neighbours count as `centre` */
  float tail_scale;
  int count, shape_count;
  FieldNode nodes[MAX_NEIGHBOURS + 1][FIELD_MAX_NODES]; /* for a site with so many neighbours */
} FieldGrid;

/* False for a nearly massless field, which ranges too far for the nodes to cover or resolve. */
bool field_grid_suits(const Model *model);
/* With `ordered`, it is centred on the positive phase. Release with free(). */
FieldGrid *field_grid_create(const Model *model, bool ordered);

#endif
