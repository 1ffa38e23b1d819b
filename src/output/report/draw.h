/* Saving plots, and running gnuplot on them. */
#ifndef LANES_OUTPUT_REPORT_DRAW_H
#define LANES_OUTPUT_REPORT_DRAW_H

#include "lanes/error.h"
#include "output/report/plot.h"

/* Writes NAME.dat and NAME.gp into `folder` for each plot that has data, and has gnuplot draw
 * NAME.svg. */
bool gallery_draw(Gallery *gallery, const char *folder, bool *drawn, LanesError *error);

#endif
