/* What slow cooling shows of a small model: its energy scale, its lowest state and its valleys. */
#ifndef LANES_SURVEY_LANDSCAPE_H
#define LANES_SURVEY_LANDSCAPE_H

#include "survey/short_chain.h"

enum { GRID_STEPS = 72 };
/* What a stage should have on a lattice of some hundred sites or more. */
enum { SETTLING_SWEEPS = 1024 };

/* The survey's populations and chains, each with its own random numbers. */
typedef enum {
  RUN_COOLING,
  RUN_VALLEYS,
  RUN_ORDER,
  RUN_TRANSITION /* and all above it */
} SurveyRun;
enum { SURVEY_SEED = 1 };

typedef struct {
  const Model *model;
  int64_t sweeps;     /* that one stage of the survey may take */
  double hot_energy;  /* the mean of some states at beta = 0 */
  double spread;      /* their standard deviation, over sqrt N */
  double hot_m2;      /* what chance alone gives to <m^2> */
  float *lowest;      /* a field's is uniform, at its mean-field value */
  Measured measured;  /* of that, with |m| for m */
  bool is_degenerate; /* it has shown more states of that energy than the images of one */
  LanesRow *valleys;  /* quenched ends; NULL for a model with cluster moves */
} Landscape;

/* On as large a lattice as a stage can settle. */
Model landscape_model(const Model *model);
/* Borrows the model. */
Landscape landscape_of(const Model *model);
void landscape_release(Landscape *landscape);
/* The uniform states, and the quenched ends of as many coolings as one stage can make. Only their
 * sites have a meaning. The caller destroys them. */
Population *landscape_bottoms(const Landscape *landscape);

/* A uniform state, but staggered for an antiferromagnet. It is the lowest if the model has cluster
 * moves. */
void cold_state(const Model *model, float *values);

/* A geometric grid, from where sites are all but independent to where they are frozen. */
double landscape_beta(const Landscape *landscape, double step);
/* Energies that differ by less are the same, but for rounding. */
double landscape_resolution(const Landscape *landscape);

#endif
