/* The tables that follow from the energy's distribution: its histogram and its phases. */
#include "analysis/results.h"
#include "output/number_text.h"
#include "output/output.h"

#include <stdio.h>

static void print_histogram(FILE *out, const Results *results) {
  static const char BAR[] = "########################################";
  const Histogram *histogram = &results->histogram;
  const Counting countings = countings_shown(results);
  const char *const names[COUNTING_COUNT] = {"raw", weighting_name(results), "NMCMC"};
  const Estimate *best = histogram->share[MIN(countings - 1, BY_WEIGHT)];
  const double sites = model_sites(&results->job.model);
  double highest = 0;
  for (int bin = 0; bin < histogram->bins.count; bin++)
    highest = fmax(highest, best[bin].value);
  fprintf(
      out,
      "\n  Share of the probability in bins of width %.4g; a bar's full length is four decades.\n",
      histogram->bins.width / sites);
  fprintf(out, "  %8s ", "energy");
  for (Counting k = 0; k < countings; k++)
    fprintf(out, k + 1 < countings ? " %-15s" : " %s\n", names[k]);
  for (int bin = 0; bin < histogram->bins.count; bin++) {
    fprintf(out, "  %8.4f ", bins_centre(&histogram->bins, bin) / sites);
    for (Counting k = 0; k < countings; k++)
      fprintf(out, " %-15s",
              histogram->share[k][bin].value > 0 ? estimate_text(histogram->share[k][bin]).text
                                                 : "0");
    fprintf(out, " |%.*s\n", (int)fmax(10 * (4 + log10(best[bin].value / highest)), 0), BAR);
  }
}

static void print_phases(FILE *out, const Results *results) {
  static const char *const labels[PHASES_COUNT] = {
      "ordered weight",    "disordered weight", "ordered energy",   "disordered energy",
      "equal-weight beta", "latent heat",       "interface tension"};
  fprintf(out, "\n  Two phases, parted at the energy %.4f:\n",
          results->phases.cut / model_sites(&results->job.model));
  for (PhasesQuantity k = 0; k < PHASES_COUNT; k++)
    fprintf(out, "  %-18s %s\n", labels[k], estimate_text(results->phases.of[k]).text);
}

void print_distribution(FILE *out, const Results *results, const AnalysisOptions *options) {
  if (results->phases.found)
    print_phases(out, results);
  if (options->histogram)
    print_histogram(out, results);
}
