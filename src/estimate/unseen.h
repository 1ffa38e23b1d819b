/* What a run has not seen. A class of states can be too rare to be drawn, and yet be large in some
 * observable; the samples' scatter then says nothing of it. Each such class gets a share of the
 * probability that is in doubt, and how far that share would move an estimate joins its error. */
#ifndef LANES_ESTIMATE_UNSEEN_H
#define LANES_ESTIMATE_UNSEEN_H

#include "measure/observables.h"
#include "survey/probes.h"

typedef struct {
  double share;
  double energy, magnetization; /* a member's, less the run's means */
  int width, height;            /* of a droplet */
} RareClass;

enum { DROPLET_SHAPES = 5 };

typedef struct {
  MomentBasis basis; /* at the beta of the estimates */
  Moments means;
  RareClass droplets[DROPLET_SHAPES]; /* rectangles of another colour or sign in an ordered phase */
  RareClass other_phase;              /* at a first-order transition; see phases.h */
  double uneven_share; /* of q, that may lie on unseen states whose weights are unlike the rest */
} Unseen;

/* How the samples were made. */
typedef struct {
  double beta, count;
  bool by_chains;
  const Probes *probes; /* of a net; may be NULL */
} Draws;

/* With no doubt about the other phase. */
Unseen unseen_of(const MomentBasis *basis, const Moments *means, Draws draws);

/* What the classes add to an error. */
typedef struct {
  double random; /* averages out over runs, as scatter does */
  double bias;   /* does not; it has the sign of what is missing */
} Doubt;

Doubt unseen_doubt(const Unseen *unseen, Observable which);
Doubt unseen_doubt_of_log_z(const Unseen *unseen);

/* No error is below the rounding of long sums. */
static inline Estimate with_doubt(Estimate e, Doubt doubt) {
  const double rounding = 1e-12 + 1e-14 * fabs(e.value);
  return (Estimate){e.value, hypot(hypot(e.error, rounding), hypot(doubt.random, doubt.bias))};
}

/* NaN if the `bias` that its error includes is most of that error, and a large part of the value.
 */
Estimate unless_biased(Observable which, Estimate e, double bias);

#endif
