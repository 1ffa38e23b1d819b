/* The forms that results are printed in. */
#ifndef LANES_ANALYSIS_OUTPUT_H
#define LANES_ANALYSIS_OUTPUT_H

#include "analysis/fits.h"

void print_table(const Results *results, const AnalysisOptions *options);
void print_distribution(const Results *results, const AnalysisOptions *options);
void print_comparison(const Results *runs, int count);
void print_fits(const Fits *fits);
void print_json(const Results *runs, int count, const Fits *fits);

#endif
