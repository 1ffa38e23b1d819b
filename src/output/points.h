/* Estimates away from a run's own parameters: reweighted, combined, or on the way of annealing. */
#ifndef LANES_OUTPUT_POINTS_H
#define LANES_OUTPUT_POINTS_H

#include "analysis/combined.h"
#include "output/sheet.h"

#include <jansson.h>

/* All borrowed. `log_z` and `columns` are NULL where a curve does not have them. */
typedef struct {
  const Estimate *log_z, *observables, *columns;
} PointEstimates;

PointEstimates reweighted_estimates(const Results *results, const Reweighted *point);
PointEstimates coupling_estimates(const Results *results, const ReweightedCoupling *point);
PointEstimates annealing_estimates(const AnnealingPoint *point);
PointEstimates combined_estimates(const CurvePoint *point);

void json_add_point(json_t *object, const Model *model, PointEstimates point);

/* These add cells to the table's last row. */
void table_add_point_headings(Table *table, const Model *model, PointEstimates point);
void table_add_point(Table *table, const Model *model, PointEstimates point);

#endif
