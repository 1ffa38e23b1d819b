/* How much each sample of a tile counts in the gradient. Only the first `count` lanes are used. */
#ifndef LANES_TRAIN_COEFFICIENTS_H
#define LANES_TRAIN_COEFFICIENTS_H

#include "sampler/sampler.h"
#include "stats/weights.h"

/* For samples that the net has drawn. */
Coefficients coefficients_of_draws(const double *log_w, const double *energy, const double *control,
                                   int count, double tempering);
/* For a gradient with the noise held fixed: w^tempering, with a mean of 1. */
LanesRow coefficients_of_paths(const double *log_w, int count, double tempering);

/* For configurations from elsewhere, given the weights of the net's own batch. */
Coefficients coefficients_of_anchors(const double *log_w, int count, const WeightSums *batch);

#endif
