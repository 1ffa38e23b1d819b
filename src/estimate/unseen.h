/* What a run has not seen. A class of states can be too rare to be drawn, and yet be large in some
 * observable; the samples' scatter then says nothing of it. Each such class gets a share of the
 * probability that is in doubt, and how far that share would move an estimate joins its error. */
#ifndef LANES_ESTIMATE_UNSEEN_H
#define LANES_ESTIMATE_UNSEEN_H

#include "measure/observables.h"
#include "survey/probes.h"
#include "survey/survey.h"

typedef struct {
  double share;
  Measured change; /* a member's, less the run's means */
} RareClass;

/* In sites; 0 for a valley. */
static inline double excitation_volume(const Excitation *excitation) {
  return excitation->box[0] * fmax(excitation->box[1], 1) * fmax(excitation->box[2], 1);
}

/* Those that a run has failed to reach, and whose lack does not average out. */
enum { MISSED_PHASE, MISSED_VALLEYS, MISSED_COUNT };

typedef struct {
  MomentBasis basis; /* at the beta of the estimates */
  Moments means;
  const Survey *survey;
  RareClass excited[MAX_EXCITATIONS]; /* the survey's excitations */
  RareClass missed[MISSED_COUNT];     /* see missed.h */
  double unlisted_share;              /* that states of any other kind may have, and not be seen */
  double uneven_share; /* of q, that may lie on unseen states whose weights are unlike the rest */
} Unseen;

/* How the samples were made. */
typedef struct {
  double beta, count;
  double lifetime; /* for how many samples one excitation counts */
  const Survey *survey;
  const Probes *probes; /* of a net; may be NULL */
  LostValleys lost;     /* by that net */
  double log_z;         /* NaN for chains */
  /* For estimates at another coupling: the term's column, and by how much its J is larger there. */
  int column;
  double more_coupling;
} Draws;

/* ln of the factor by which a state gains weight from the draws to the model of the estimates.
 * Makes its change of energy that at the other coupling. */
double draws_move(const Draws *draws, const Model *model, Measured *change);
/* Whether the run stays near enough to the lowest state for the survey's excitations to be its own.
 */
bool unseen_is_near_lowest(const Unseen *unseen);

/* With nothing missed. Borrows the survey. */
Unseen unseen_of(const MomentBasis *basis, const Moments *means, Draws draws);

Doubt unseen_doubt(const Unseen *unseen, Observable which);
Doubt unseen_doubt_of_log_z(const Unseen *unseen);
/* Of the mean of one of the model's columns. */
Doubt unseen_doubt_of_column(const Unseen *unseen, int column);

/* NaN if the `bias` that its error includes is most of that error, and a large part of the value.
 */
Estimate unless_biased(Observable which, Estimate e, double bias);

#endif
