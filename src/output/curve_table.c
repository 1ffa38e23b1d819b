/* The tables of one run's estimates at other parameters. */
#include "output/number_text.h"
#include "output/output.h"
#include "output/points.h"

enum { MOST_KNOTS_SHOWN = 8 };

/* The first row also brings the headings. */
static void add_reweighted_row(Table *table, const Model *model, const char *parameter,
                               double value, double ess, bool supported, PointEstimates point) {
  if (table->row_count == 0) {
    TABLE_ROW(table, parameter, "ESS");
    table_add_point_headings(table, model, point);
  }
  TABLE_ROW(table, path_of("%.8g", value).text, number_text(4, ess).text);
  if (supported)
    table_add_point(table, model, point);
  else
    table_add_cell(table, "beyond what the samples support");
}

static void add_reweighted(Sheet *sheet, const Results *results) {
  Table *table = sheet_add(sheet, "  Reweighted in beta:");
  for (int i = 0; i < results->reweighted_count; i++) {
    const Reweighted *point = &results->reweighted[i];
    add_reweighted_row(table, &results->job.model, "beta", point->beta, point->ess,
                       point->supported, reweighted_estimates(results, point));
  }
}

static void add_reweighted_coupling(Sheet *sheet, const Results *results) {
  const Model *model = &results->job.model;
  Table *table = sheet_add(sheet, "  Reweighted in the coupling of the term %s:",
                           model->terms.names[results->reweighted_coupling->term]);
  for (int i = 0; i < results->reweighted_coupling_count; i++) {
    const ReweightedCoupling *point = &results->reweighted_coupling[i];
    add_reweighted_row(table, model, "J", point->J, point->ess, point->supported,
                       coupling_estimates(results, point));
  }
}

/* Without its start, where the sites are independent. */
static void add_annealing(Sheet *sheet, const Results *results) {
  const Model *model = &results->job.model;
  const AnnealingCurve *curve = &results->annealing;
  const int shown = MIN(curve->count - 1, MOST_KNOTS_SHOWN);
  Table *table = sheet_add(sheet, "  On the way of annealing:");
  TABLE_ROW(table, model_is_field(model) ? "hopping factor" : "beta");
  table_add_point_headings(table, model, annealing_estimates(curve->points));
  for (int k = 1; k <= shown; k++) {
    const AnnealingPoint *point = &curve->points[k * (curve->count - 1) / shown];
    TABLE_ROW(table, path_of("%.6g", point->t).text);
    table_add_point(table, model, annealing_estimates(point));
  }

  path_list_add(&table->notes,
                path_of("analyze --csv=annealing gives all %d points.", curve->count).text);
}

void print_curves(FILE *out, const Results *results) {
  Sheet sheet = {0};
  if (results->annealing.count > 1)
    add_annealing(&sheet, results);
  if (results->reweighted_count > 0)
    add_reweighted(&sheet, results);
  if (results->reweighted_coupling_count > 0)
    add_reweighted_coupling(&sheet, results);
  sheet_print(out, &sheet);
  sheet_release(&sheet);
}
