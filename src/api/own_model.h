/* A caller's LanesModel, as a model that has only `measure`. */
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

#endif
