/* The monotonic maps y(x) of one site that a flow's couplings apply: affine, or a
 * rational-quadratic spline (Durkan et al., arXiv:1906.04032). Parameters of 0 give the identity.
 * Changing the signs of x and of the odd parameters changes the sign of y. */
#ifndef LANES_SAMPLER_FLOW_TRANSFORM_H
#define LANES_SAMPLER_FLOW_TRANSFORM_H

#include "kernel/simd.h"
#include "lanes/tile.h"

enum { SPLINE_MAX_BINS = 16 };

typedef struct {
  int bins;      /* an even number; 0 is affine */
  int odd, even; /* how many parameters */
} Transform;

static inline Transform transform_of(int bins) {
  return bins ? (Transform){bins, 3 * bins / 2 - 1, 3 * bins / 2} : (Transform){0, 1, 1};
}

/* Away from the prior, or towards it. */
typedef enum { FLOW_OUT, FLOW_IN } FlowDirection;

/* Replaces x by y going out, and y by x going in. `slope` gets dy/dx. */
SIMD_DECLARE(void, transform_apply,
             (const Transform *transform, FlowDirection direction, const LanesRow *odd,
              const LanesRow *even, LanesRow *value, LanesRow *slope));

/* Carries the derivative of F across the map, where F holds `jacobian` x ln(dy/dx). Going in,
 * `adjoint` is dF/dy and becomes dF/dx. Going out it is the reverse, and x counts as a function of
 * y. `odd_out` and `even_out` get F's derivatives by the parameters. */
SIMD_DECLARE(void, transform_differentiate,
             (const Transform *transform, FlowDirection direction, const LanesRow *odd,
              const LanesRow *even, const LanesRow *x, const LanesRow *jacobian, LanesRow *adjoint,
              LanesRow *odd_out, LanesRow *even_out));

#endif
