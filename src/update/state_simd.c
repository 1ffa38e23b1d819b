#include "update/state.h"

#include <string.h>

void SIMD(state_values)(const Model *model, const void *state, int first, int count,
                        float *restrict values) {
  if (model_is_field(model)) {
    memcpy(values, (const float *)state + first, count * sizeof *values);
    return;
  }
  const uint8_t *colours = (const uint8_t *)state + first;
  const int lowest = model->type->colour_value(0), step = model->type->colour_value(1) - lowest;
  for (int i = 0; i < count; i++)
    values[i] = (float)(lowest + step * colours[i]);
}
