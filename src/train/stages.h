/* The lattices of growth: each has about half the sides of the next. */
#ifndef LANES_TRAIN_STAGES_H
#define LANES_TRAIN_STAGES_H

#include "model/model.h"

enum { MAX_HALVINGS = 16 };

/* By the number of halvings, so the model's own is the first. Each has a shorter longest side than
 * the one before, up to `count`; the rest repeat the smallest. */
typedef struct {
  int count;
  Lattice of[MAX_HALVINGS + 1];
} Stages;

Stages stages_of(const Model *model);

#endif
