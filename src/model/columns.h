/* What a model measures besides its energy and order parameter. Each column is stored for every
 * sample, and its mean is estimated, shown and plotted by its name alone. */
#ifndef LANES_MODEL_COLUMNS_H
#define LANES_MODEL_COLUMNS_H

#include "model/model.h"

/* For a column that is no term's. */
enum { NO_TERM = -1 };

typedef struct {
  const char *name, *label; /* a term's are borrowed from the model */
  const char *stored_name;
  int term;
} ModelColumn;

typedef struct {
  int count;
  ModelColumn of[MAX_MEASURED];
} ModelColumns;

/* A field has phi^2. A polarized model has the mean of s, and then come the terms of a model that
 * takes them from the job. */
ModelColumns model_columns(const Model *model);
int model_column_count(const Model *model);

#endif
