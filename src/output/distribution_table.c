/* The tables that follow from the energy's distribution: its histogram, phases and reweighting. */
#include "analysis/results.h"
#include "output/number_text.h"
#include "output/output.h"

#include <stdio.h>

static void print_histogram(FILE *out, const Results *results) {
  static const char BAR[] = "########################################";
  const Histogram *histogram = &results->histogram;
  const bool weighted = results->shows_estimates && !results->job.chain;
  const Estimate *best = histogram->share[weighted ? BY_WEIGHT : BY_DRAW];
  const double sites = model_sites(&results->job.model);
  double highest = 0;
  for (int bin = 0; bin < histogram->bins.count; bin++)
    highest = fmax(highest, best[bin].value);
  fprintf(
      out,
      "\n  Share of the probability in bins of width %.4g; a bar's full length is four decades.\n",
      histogram->bins.width / sites);
  fprintf(out, weighted ? "  %8s  %-15s %-15s %s\n" : "  %8s  %s\n", "energy", "raw", "NIS",
          "NMCMC");
  for (int bin = 0; bin < histogram->bins.count; bin++) {
    fprintf(out, "  %8.4f ", bins_centre(&histogram->bins, bin) / sites);
    for (Counting k = 0; k < (weighted ? COUNTING_COUNT : 1); k++)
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

static void print_reweighted(FILE *out, const Results *results) {
  const bool net = !results->job.chain;
  fprintf(out, "\n  %-12s %8s", "beta", "ESS");
  if (net)
    fprintf(out, " %17s", "ln Z");
  for (Observable k = 0; k < OBSERVABLE_COUNT; k++)
    fprintf(out, " %15s", observable_label(&results->job.model, k));
  fputc('\n', out);
  for (int i = 0; i < results->reweighted_count; i++) {
    const Reweighted *point = &results->reweighted[i];
    fprintf(out, "  %-12.8g %8s", point->beta, number_text(4, point->ess).text);
    if (point->supported && net)
      fprintf(out, " %17s", estimate_text(point->log_z).text);
    for (Observable k = 0; point->supported && k < OBSERVABLE_COUNT; k++)
      fprintf(out, " %15s", estimate_text(point->observables[k]).text);
    fprintf(out, "%s\n", point->supported ? "" : "  beyond what the samples support");
  }
}

void print_distribution(FILE *out, const Results *results, const AnalysisOptions *options) {
  if (results->phases.found)
    print_phases(out, results);
  if (options->histogram)
    print_histogram(out, results);
  if (results->reweighted_count > 0)
    print_reweighted(out, results);
}
