/* A configuration as a picture: a strip, a plane, or a few slices of a box. */
#ifndef LANES_OUTPUT_REPORT_PICTURE_H
#define LANES_OUTPUT_REPORT_PICTURE_H

#include "output/report/plot.h"

Plot *picture_add(Gallery *gallery, const char *name, const Model *model, const float *sites);

#endif
