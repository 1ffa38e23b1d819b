/* The wave vectors at which a model tends to order. */
#ifndef LANES_MODEL_WAVES_H
#define LANES_MODEL_WAVES_H

#include "model/model.h"

/* Those of `order`, unless that is uniform. Then they follow from the terms, and have the shortest
 * periods first. A model without the flip also has k = 0. They depend neither on beta nor on the
 * lattice's sides, and stored weights rest on them. */
Order model_waves(const Model *model);

/* Whether exp(2 pi i k.x) is real at every site, and whether it is 1. */
bool wave_is_real(const double *k);
bool wave_is_uniform(const double *k);

/* The shortest step along an axis that leaves all the waves the same, or else `longest`. */
int waves_period(const Order *waves, int axis, int longest);

#endif
