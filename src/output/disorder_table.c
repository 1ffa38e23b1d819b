/* The tables of averages over disorder. */
#include "output/number_text.h"
#include "output/output.h"

enum { MOST_NAMED = 5 };

static const int SHOWN[] = {QUANTITY_FREE_ENERGY,    QUANTITY_OBSERVABLES + OBSERVABLE_ENERGY,
                            QUANTITY_ENTROPY,        QUANTITY_OVERLAPS,
                            QUANTITY_OVERLAP_BINDER, QUANTITY_OVERLAP_LENGTH};

static void add_row(Table *table, const DisorderAverage *average) {
  const Model *model = average_model(average);
  TABLE_ROW(table, lattice_shape_text(&model->lattice).text, path_of("%.8g", model->beta).text,
            path_of("%d", average->count).text);
  for (size_t k = 0; k < COUNT_OF(SHOWN); k++)
    table_add_cell(table, average->withheld ? "-" : estimate_text(average->of[SHOWN[k]]).text);
  if (average->withheld)
    path_list_add(&table->notes,
                  path_of("The average at %s and beta = %.8g is withheld: %s",
                          lattice_text(&model->lattice).text, model->beta, average->withheld)
                      .text);
  for (int i = 0, named = 0; i < average->count && named < MOST_NAMED; i++)
    if (average->runs[i]->verdict.count > 0 && ++named)
      path_list_add(&table->notes, path_of("  %s is unreliable", average->runs[i]->path).text);
  if (average->unreliable > MOST_NAMED)
    path_list_add(&table->notes,
                  path_of("  and so are %d more", average->unreliable - MOST_NAMED).text);
}

void add_disorder_tables(Sheet *sheet, const DisorderAverages *all) {
  Table *table = NULL;
  for (const DisorderAverage *average = all->of; average < all->of + all->count; average++) {
    const Model *model = average_model(average);
    if (average == all->of || !model_same_ensemble(model, average_model(average - 1))) {
      table = sheet_add(sheet, "%s, averaged over disorder", model_ensemble_text(model).text);
      TABLE_ROW(table, "shape", "beta", "instances");
      for (size_t k = 0; k < COUNT_OF(SHOWN); k++)
        table_add_cell(table, results_quantity(average->runs[0], SHOWN[k]).label);
    }
    add_row(table, average);
  }
  if (all->crossing_count == 0)
    return;
  table = sheet_add(sheet, "Crossings of the averages");
  TABLE_ROW(table, "model", "of", "L", "at beta", "height");
  for (const DisorderCrossing *c = all->crossings; c < all->crossings + all->crossing_count; c++)
    TABLE_ROW(table, model_ensemble_text(c->model).text,
              c->which == OVERLAP_BINDER ? "overlap Binder" : "overlap length / L",
              path_of("%d and %d", c->smaller_side, lattice_side(&c->model->lattice)).text,
              estimate_text(c->beta).text, estimate_text(c->height).text);
  path_list_add(&table->notes, "Crossings drift with the size, which their errors leave out.");
}
