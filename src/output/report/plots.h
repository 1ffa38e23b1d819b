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

#endif
