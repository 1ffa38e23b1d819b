/* Near a first-order transition, the phase that weighs next to nothing can still carry much of
 * <m^4> or of the specific heat. So the net is trained to draw it on purpose. Its target is a
 * mixture: the Boltzmann distribution, and a small share of that at a second beta where the other
 * phase prevails. Estimates need no change, for the weights exp(-beta E) / q undo the excess. */
#ifndef LANES_TRAIN_RARE_PHASE_H
#define LANES_TRAIN_RARE_PHASE_H

#include "survey/survey.h"

/* The model's own beta if the other phase is common anyway, or too rare to matter on a lattice of
 * `final_sites`, which is sampled. */
double rare_phase_beta(const Model *model, const Survey *survey, double final_sites);

/* ln of the mixture over the Boltzmann factor. Where the phases part, the second term is
 * exp(offset) times the first. */
double rare_phase_boost(const Model *model, const Survey *survey, double second_beta, double offset,
                        double energy);

/* How to move the offset, so that the second term keeps its share. `log_w` is that of the mixture.
 */
double rare_phase_adjustment(const double *log_w, const double *boosts, int count);

#endif
