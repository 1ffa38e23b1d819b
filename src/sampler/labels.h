/* The output heads know a site by its label: +-1 if it has two values, and otherwise 1 to Q. */
#ifndef LANES_SAMPLER_LABELS_H
#define LANES_SAMPLER_LABELS_H

#include "model/model.h"

typedef struct {
  int count;
  bool differ; /* from the values */
  float values[MAX_VALUES], labels[MAX_VALUES];
} Labels;

static inline Labels labels_of(const Model *model) {
  Labels labels = {.count = model->values.count};
  for (int c = 0; c < labels.count; c++) {
    labels.values[c] = (float)model->values.of[c];
    labels.labels[c] = (float)(model->sites == SITES_SIGNS ? 1 - 2 * c : c + 1);
    labels.differ |= labels.values[c] != labels.labels[c];
  }
  return labels;
}

/* From the model's values to the labels, or back. */
static inline void labels_convert(const Labels *labels, bool to_labels, const LanesRow *from,
                                  LanesRow *to) {
  LanesRow result = {0};
  for (int c = 0; c < labels->count; c++) {
    const float before = (to_labels ? labels->values : labels->labels)[c],
                after = (to_labels ? labels->labels : labels->values)[c];
    EACH_LANE (l)
      result.lane[l] = from->lane[l] == before ? after : result.lane[l];
  }
  *to = result;
}

#endif
