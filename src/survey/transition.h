/* Looks for a first-order transition where the energy falls most steeply. */
#ifndef LANES_SURVEY_TRANSITION_H
#define LANES_SURVEY_TRANSITION_H

#include "survey/landscape.h"

/* For `model`, of which the landscape's is a small version. */
Transition transition_find(const Model *model, const Landscape *landscape);

#endif
