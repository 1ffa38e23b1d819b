/* A model on a lattice that is small enough to survey, and large enough to order as its own. */
#ifndef LANES_SURVEY_SMALL_MODEL_H
#define LANES_SURVEY_SMALL_MODEL_H

#include "model/model.h"

/* With the longest sides cut, to about `most_sites` in all. A model that is not local stays. */
Model small_model(const Model *model, int most_sites);

#endif
