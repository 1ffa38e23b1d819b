/* Numbers as tables show them. */
#ifndef LANES_OUTPUT_NUMBER_TEXT_H
#define LANES_OUTPUT_NUMBER_TEXT_H

#include "stats/estimate.h"

#include <stdbool.h>

typedef struct {
  char text[64];
} NumberText;

/* A user may name a term like any other row, so its label says what it is. */
NumberText label_text(const char *label, bool is_term);

/* Enough to show two digits of the error. */
int decimals_for(double error);
/* -1.43366(41), or 53.2(1.4) */
NumberText estimate_text(Estimate e);
/* Empty if it is not finite. */
NumberText number_text(int decimals, double value);
/* Three digits, or a dash if it is not finite. */
NumberText rounded_text(double value);

#endif
