/* What short seeded chains show of a model before it is sampled. Defaults, errors and the verdict
 * rest on it, and never a value. It depends on the model alone, and a run stores it. */
#ifndef LANES_SURVEY_SURVEY_H
#define LANES_SURVEY_SURVEY_H

#include "model/model.h"

/* A first-order transition at any beta: the energy has two well-parted peaks there. The sides are
 * the states below and above transition_parting. Its energies are per site. */
typedef struct {
  double beta;  /* where the sides weigh the same on the model's lattice; NaN if none was found */
  double slack; /* by how much their log odds may be off there: three errors, and more if it was
                   found on a smaller lattice */
  Measured ordered, disordered; /* means there, of |m| for m */
  double ordered_phases;        /* how many, by symmetry */
} Transition;

/* A class of states above the lowest that was found: a box of changed sites in it, or a valley. Its
 * odds against the lowest are count exp(-beta change.energy). */
typedef struct {
  double count;               /* of such states for each lowest one, on the model's lattice */
  Measured change;            /* of a member; its energy is a total, and above 0; with |m| for m */
  double box[MAX_DIMENSIONS]; /* its sides; 0 for a valley */
  double step_squared;        /* the mean over changed sites; for colours, of their unit vectors */
} Excitation;

enum { MAX_EXCITATIONS = 24 };

/* All doubles, for it is stored as an array of them. Its layout is part of the file format. */
typedef struct {
  double is_ordered; /* at the model's beta: |m| is large and hardly fluctuates */
  Transition transition;
  Measured
      lowest; /* its energy is a total; with |m| for m. A field's is uniform, at scales.mean. */
  double lowest_count; /* of its distinct images; 0 if it was only found on a smaller lattice */
  double hot_energy;   /* the total at beta = 0; NaN for a field */
  double excitation_count;
  Excitation excitations[MAX_EXCITATIONS]; /* single sites, the cheapest first; larger boxes;
                                              valleys; droplets */
} Survey;

/* On one thread, in a few seconds at most if the model is local. A signal cuts it short, so what
 * it gives must not be kept after one. */
Survey survey_of(const Model *model);

static inline bool survey_is_first_order(const Survey *survey) {
  return !isnan(survey->transition.beta);
}

/* The energy per site midway between the phases. */
static inline double transition_parting(const Transition *transition) {
  return (transition->ordered.energy + transition->disordered.energy) / 2;
}

/* The values of a configuration of very low energy, on the model's own lattice. */
void survey_lowest_state(const Model *model, float *sites);
/* That configuration in every lane, except that some even lanes get the bottoms of other valleys,
 * which are low enough to count at the model's beta. */
void survey_low_states(const Model *model, LanesRow *sites);

#endif
