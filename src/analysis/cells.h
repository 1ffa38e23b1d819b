/* Numbers as tables show them. */
#ifndef LANES_ANALYSIS_CELLS_H
#define LANES_ANALYSIS_CELLS_H

#include "stats/observables.h"

typedef struct {
  char text[64];
} Cell;

const char *observable_label(const LanesModel *model, Observable which);

/* Enough to show two digits of the error. */
int decimals_for(double error);
/* -1.43366(41), or 53.2(1.4) */
Cell estimate_cell(Estimate e);
/* Empty if it is not finite. */
Cell number_cell(int decimals, double value);
/* Three digits, or a dash if it is not finite. */
Cell rounded_cell(double value);

#endif
