#include "output/number_text.h"
#include "base/base.h"

#include <math.h>
#include <stdio.h>

NumberText label_text(const char *label, bool is_term) {
  NumberText cell = {""};
  append(cell.text, sizeof cell.text, "%s%s", is_term ? "term " : "", label);
  return cell;
}

int decimals_for(double error) {
  return error > 0 && isfinite(error) ? (int)fmin(fmax(1 - floor(log10(error * 1.005)), 0), 15) : 8;
}

NumberText estimate_text(Estimate e) {
  NumberText cell = {"-"};
  const int decimals = decimals_for(e.error);
  const bool with_point = decimals == 1;
  if (isfinite(e.value) && !isfinite(e.error))
    snprintf(cell.text, sizeof cell.text, "%.8g(?)", e.value);
  else if (isfinite(e.value))
    snprintf(cell.text, sizeof cell.text, "%.*f(%.*f)", decimals, e.value, with_point,
             with_point ? e.error : e.error * pow(10, decimals));
  return cell;
}

NumberText number_text(int decimals, double value) {
  NumberText cell = {""};
  if (isfinite(value))
    snprintf(cell.text, sizeof cell.text, "%.*f", decimals, value);
  return cell;
}

NumberText rounded_text(double value) {
  NumberText cell = {"-"};
  if (isfinite(value))
    snprintf(cell.text, sizeof cell.text, "%.3g", value);
  return cell;
}
