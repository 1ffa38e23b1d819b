#include "output/report/quantities.h"

#include "output/number_text.h"

#include <string.h>

static bool are_alike(const Quantity *a, const Quantity *b) {
  return a->name && b->name && a->is_term == b->is_term && strcmp(a->name, b->name) == 0;
}

PlottedQuantities quantities_of(const Analysis *analysis) {
  PlottedQuantities all = {0};
  for (int which = 0; which < QUANTITY_KINDS; which++) {
    for (int i = 0; i < analysis->count; i++) {
      const Quantity quantity = results_quantity(&analysis->runs[i], which);
      bool is_new = quantity.name != NULL;
      for (int k = 0; k < all.count; k++)
        is_new &= !are_alike(&all.of[k].first, &quantity);
      if (is_new) {
        all.of = resize(all.of, all.count + 1, sizeof *all.of);
        all.of[all.count++] = (PlottedQuantity){quantity, which};
      }
    }
  }
  return all;
}

int quantity_in(const PlottedQuantity *quantity, const Results *run) {
  for (int which = 0; which < QUANTITY_KINDS; which++) {
    const Quantity own = results_quantity(run, which);
    if (are_alike(&own, &quantity->first))
      return which;
  }
  return -1;
}

Path quantity_name(const PlottedQuantity *quantity) {
  return path_of("%s%s", quantity->first.is_term ? "term-" : "", quantity->first.name);
}

Path quantity_axis(const PlottedQuantity *quantity) {
  const Quantity *first = &quantity->first;
  const int observable = quantity->which - QUANTITY_OBSERVABLES;
  const bool per_site =
      observable <= OBSERVABLE_SPECIFIC_HEAT && observable != OBSERVABLE_ABS_MAGNETIZATION;
  return path_of("%s%s", label_text(first->label, first->is_term).text,
                 first->is_term ? ", per site"
                 : per_site     ? " per site"
                                : "");
}

bool quantity_spans_decades(const PlottedQuantity *quantity) {
  return quantity->which == QUANTITY_OBSERVABLES + OBSERVABLE_SUSCEPTIBILITY ||
         quantity->which == QUANTITY_LENGTH;
}
