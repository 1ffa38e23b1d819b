#include "analysis/cells.h"

#include <stdio.h>

const char *const observable_labels[OBSERVABLE_COUNT] = {"energy", "|m|", "specific heat",
                                                         "susceptibility", "Binder cumulant"};

int decimals_for(double error) {
  return error > 0 && isfinite(error) ? (int)fmin(fmax(1 - floor(log10(error * 1.005)), 0), 15) : 8;
}

Cell estimate_cell(Estimate e) {
  Cell cell = {"-"};
  const int decimals = decimals_for(e.error);
  const bool with_point = decimals == 1 || !isfinite(e.error);
  if (isfinite(e.value))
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
