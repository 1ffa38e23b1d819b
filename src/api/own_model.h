/* A caller's LanesModel as a model. The job may add its values, terms and order. */
#ifndef LANES_API_OWN_MODEL_H
#define LANES_API_OWN_MODEL_H

#include "lanes/error.h"
#include "lanes/model.h"
#include "model/model.h"

/* What the model points to. */
typedef struct {
  ModelType type;
  LanesModel given;
} OwnModel;

/* Fills both. `model` borrows `own`, which must not move. */
bool own_model_adopt(const LanesModel *given, OwnModel *own, Model *model, LanesError *error);
/* Fails unless the terms, if there are any, give the energy that the caller measures. */
bool own_model_check_terms(const Model *model, LanesError *error);
/* From the model's values to the caller's states, in rising order. The two may be the same rows. */
void own_model_states(const Model *model, const LanesRow *sites, LanesRow *states);

#endif
