/* The sizes of a model's energies, as far as its terms tell them. */
#ifndef LANES_MODEL_ENERGY_SCALES_H
#define LANES_MODEL_ENERGY_SCALES_H

#include "model/model.h"

/* The most by which a change of one site moves a term's sum, without its J. */
double term_site_range(const Model *model, int term);
/* The same for the energy; 0 without terms. */
double energy_site_range(const Model *model);

/* That of the square Ising model, on which thresholds in energy were chosen. */
enum { USUAL_SITE_RANGE = 8 };

/* Every energy is lowest + k step, for a k below count. A count of 0 means that there is no such
 * grid, or only one that is too fine to be of use. */
typedef struct {
  double lowest, step;
  int count;
} EnergyGrid;

EnergyGrid energy_grid(const Model *model);

#endif
