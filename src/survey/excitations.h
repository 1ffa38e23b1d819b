/* The cheapest ways to leave the lowest state. */
#ifndef LANES_SURVEY_EXCITATIONS_H
#define LANES_SURVEY_EXCITATIONS_H

#include "survey/landscape.h"

/* Lists them for `model`, of which the landscape's is a small version. Returns whether some change
 * costs nothing, though it is no symmetry. */
bool excitations_find(const Model *model, const Landscape *landscape, Survey *survey);

#endif
