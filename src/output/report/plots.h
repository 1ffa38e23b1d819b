/* The report's plots. */
#ifndef LANES_OUTPUT_REPORT_PLOTS_H
#define LANES_OUTPUT_REPORT_PLOTS_H

#include "output/output.h"
#include "output/report/axes.h"
#include "output/report/plot.h"

/* Training, weights, histograms and correlators. Each plot overlays a few of the runs. */
void add_run_plots(Gallery *gallery, const Analysis *analysis, const Axes *axes);
void add_annealing_plots(Gallery *gallery, const Analysis *analysis, const Axes *axes);
void add_information_plots(Gallery *gallery, const Analysis *analysis, const Axes *axes);
void add_configuration_plots(Gallery *gallery, const Analysis *analysis, const Axes *axes);

/* Results against the keys that differ. */
void add_scan_plots(Gallery *gallery, const Analysis *analysis, const Axes *axes);

/* In place of those, where there are averages. */
void add_disorder_plots(Gallery *gallery, const DisorderAverages *all);
void paint_overlap_histogram(Plot *plot, const Overlaps *overlaps, const char *label, int colour);

#endif
