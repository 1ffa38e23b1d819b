/* Single configurations, as the values of their sites, and their way into and out of tiles. */
#ifndef LANES_SURVEY_CONFIGURATION_H
#define LANES_SURVEY_CONFIGURATION_H

#include "model/model.h"

/* The place of a site's value in the model's list. */
static inline int colour_of(const Model *model, float value) {
  if (model->sites == SITES_COLOURS)
    return (int)value - 1;
  int colour = 0;
  while (colour < model->values.count - 1 && (float)model->values.of[colour] != value)
    colour++;
  return colour;
}

void configuration_to_all_lanes(const Model *model, const float *values, LanesRow *sites);
void configuration_from_lane(const Model *model, const LanesRow *sites, int lane, float *values);

/* The same with a byte for each site, which holds its colour. */
void colours_from_lane(const Model *model, const LanesRow *sites, int lane, uint8_t *colours);
/* Each site takes the value of the one that is `shift` further, along periodic axes only. */
void colours_to_lane(const Model *model, const uint8_t *colours, Offset shift, int lane,
                     LanesRow *sites);

/* How many distinct configurations the model's symmetries make of it. Of the permutations of
 * colours it counts only the cyclic ones, which is all that a uniform state has. */
double configuration_images(const Model *model, const float *values);

/* With |m| for m. */
Measured measured_unsigned(const Model *model, const Measurement *measurement, int lane);
Measured configuration_measure(const Model *model, const float *values);
void measured_add(Measured *sum, double factor, const Measured *term);

#endif
