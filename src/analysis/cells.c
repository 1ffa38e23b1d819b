#include "analysis/cells.h"
#include "base/base.h"

#include <stdio.h>

const char *observable_label(const LanesModel *model, Observable which) {
  static const char *const labels[OBSERVABLE_COUNT] = {"energy", "|m|", "specific heat",
                                                       "susceptibility", "Binder cumulant"};
  static const char *const of_fields[] = {"action", "|phi|", "Var(action)"};
  return lanes_is_field(model) && which < COUNT_OF(of_fields) ? of_fields[which] : labels[which];
}

int decimals_for(double error) {
  return error > 0 && isfinite(error) ? (int)fmin(fmax(1 - floor(log10(error * 1.005)), 0), 15) : 8;
}

Cell estimate_cell(Estimate e) {
  Cell cell = {"-"};
  const int decimals = decimals_for(e.error);
  const bool with_point = decimals == 1;
  if (isfinite(e.value) && !isfinite(e.error))
    snprintf(cell.text, sizeof cell.text, "%.8g(?)", e.value);
  else if (isfinite(e.value))
    snprintf(cell.text, sizeof cell.text, "%.*f(%.*f)", decimals, e.value, with_point,
             with_point ? e.error : e.error * pow(10, decimals));
  return cell;
}

Cell number_cell(int decimals, double value) {
  Cell cell = {""};
  if (isfinite(value))
    snprintf(cell.text, sizeof cell.text, "%.*f", decimals, value);
  return cell;
}

Cell rounded_cell(double value) {
  Cell cell = {"-"};
  if (isfinite(value))
    snprintf(cell.text, sizeof cell.text, "%.3g", value);
  return cell;
}
