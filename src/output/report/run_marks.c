#include "output/report/run_marks.h"

void omit_run(Omitted *omitted, const Results *run) {
  omitted->unreliable += is_unreliable(run);
  omitted->without_value += !is_unreliable(run);
}

void plot_run(Plot *plot, const Results *run, double x, Estimate y, Omitted *omitted) {
  const double height = plot_point(plot, x, y);
  if (is_unreliable(run))
    plot_doubt(plot, x, height);
  if (isnan(height))
    omit_run(omitted, run);
}

void note_omitted(Plot *plot, const Omitted *omitted) {
  if (omitted->unreliable > 0)
    plot_note(plot, "Not shown: %d unreliable run%s.", omitted->unreliable,
              omitted->unreliable > 1 ? "s" : "");
  if (omitted->without_value > 0)
    plot_note(plot, "Not shown: %d run%s with no value to plot.", omitted->without_value,
              omitted->without_value > 1 ? "s" : "");
}
