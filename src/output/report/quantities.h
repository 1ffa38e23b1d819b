/* Quantities as plots show them. Runs may differ in their columns, so these go by name. */
#ifndef LANES_OUTPUT_REPORT_QUANTITIES_H
#define LANES_OUTPUT_REPORT_QUANTITIES_H

#include "output/output.h"

typedef struct {
  Quantity first; /* of the first run that has it */
  int which;      /* its number there */
} PlottedQuantity;

/* Each that any run has, once. Release `of` with free(). */
typedef struct {
  PlottedQuantity *of;
  int count;
} PlottedQuantities;

PlottedQuantities quantities_of(const Analysis *analysis);

/* Its number in `run`, or -1. */
int quantity_in(const PlottedQuantity *quantity, const Results *run);

/* For the name of a file, and for an axis. */
Path quantity_name(const PlottedQuantity *quantity);
Path quantity_axis(const PlottedQuantity *quantity);
bool quantity_spans_decades(const PlottedQuantity *quantity);

#endif
