/* The table of one run. */
#include "output/number_text.h"

#include "base/base.h"
#include "output/output.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Only a net has a second estimate. */
static void print_cells(FILE *out, const char *name, const char *best, const char *second,
                        const char *tau, const char *exact, const char *pull) {
  char line[512] = "";
  append(line, sizeof line, "  %-18s %-19s ", name, best);
  if (second)
    append(line, sizeof line, "%-17s ", second);
  append(line, sizeof line, "%7s  %-16s %5s", tau, exact, pull);
  size_t length = strlen(line);
  while (line[length - 1] == ' ')
    length--;
  fprintf(out, "%.*s\n", (int)length, line);
}

/* `chain` may be NULL, and `exact` NaN. */
static void print_row(FILE *out, const Results *results, const char *name, Estimate best,
                      const ChainEstimate *chain, double exact) {
  const NumberText second = chain ? estimate_text(chain->estimate) : (NumberText){""};
  print_cells(out, name, estimate_text(best).text, results->job.chain ? NULL : second.text,
              number_text(2, chain ? chain->tau_int : NAN).text,
              number_text(decimals_for(best.error) + 1, exact).text,
              number_text(1, (best.value - exact) / best.error).text);
}

static void print_correlation_rows(FILE *out, const Results *results) {
  const Correlations *best = &results->correlations,
                     *chain = results->job.chain ? best : &results->nmcmc_correlations;
  const bool is_field = model_is_field(&results->job.model), exact = results->has_exact && is_field;
  if (is_field)
    print_row(out, results, "phi^2", best->square.estimate, &chain->square,
              exact ? results->exact.square : NAN);
  if (best->count == 0)
    return;
  const int t = best->mass_distance;
  if (best->is_ordered)
    print_row(out, results, "connected length", best->connected_length,
              &(ChainEstimate){chain->connected_length, NAN}, NAN);
  else
    print_row(out, results, "correlation length", best->length,
              &(ChainEstimate){chain->length, NAN},
              exact ? results->exact.correlation_length : NAN);
  print_row(out, results, path_of("mass, at t = %d", t).text, best->effective_mass[t],
            &(ChainEstimate){chain->effective_mass[t], NAN}, exact ? results->exact.mass : NAN);
  if (best->is_ordered)
    fputs("  The phase is ordered, so the length and the mass are those within it.\n", out);
}

static void print_correlator(FILE *out, const Results *results) {
  const Correlations *best = &results->correlations;
  if (best->count > 0)
    fprintf(out, "\n  %4s  %-20s %-20s %s\n", "t", "G(t)", "connected", "effective mass");
  for (int t = 0; t < best->count; t++)
    fprintf(out, "  %4d  %-20s %-20s %s\n", t, estimate_text(best->function[t]).text,
            estimate_text(best->connected_function[t]).text,
            estimate_text(best->effective_mass[t]).text);
}

/* One line for each row of the table that has a gap. */
static void print_withheld(FILE *out, const Results *results) {
  const char *no_row = results->correlations.is_ordered ? "correlation length" : "connected length";
  Withheld list[MAX_WITHHELD];
  for (int k = 0, count = results_withheld(results, list); k < count; k++) {
    int first = 0;
    while (strcmp(list[first].label, list[k].label) != 0)
      first++;
    if (first == k && strcmp(list[k].label, no_row) != 0)
      fprintf(out, "  - %s%s is withheld: %s\n", list[k].label,
              list[k].is_of_nmcmc ? " by NMCMC" : "", list[k].reason);
  }
}

static void print_estimates(FILE *out, const Results *results) {
  const bool exact = results->has_exact, net = !results->job.chain;
  fputc('\n', out);
  print_cells(out, "", net ? "NIS" : "mean", net ? "NMCMC" : NULL, "tau_int", exact ? "exact" : "",
              exact ? "pull" : "");
  for (int k = net ? 0 : QUANTITY_OBSERVABLES; k < QUANTITY_PHI_SQUARED; k++) {
    const Quantity q = results_quantity(results, k);
    print_row(out, results, q.label, q.best,
              k < QUANTITY_OBSERVABLES ? NULL : &results->chain[k - QUANTITY_OBSERVABLES], q.exact);
  }
  print_correlation_rows(out, results);
  print_withheld(out, results);
}

static void print_information(FILE *out, const Results *results) {
  const Partitions *partitions = &results->job.measure.partitions;
  if (partitions->count > 0)
    fprintf(out, "\n  %-18s %-19s %-17s %-17s %9s %13s\n", "mutual information", "NIS", "NMCMC",
            "uncorrected", "bonds cut", "inner samples");
  for (int k = 0; k < partitions->count; k++) {
    const Information *one = &results->information[k];
    fprintf(out, "  %-18s %-19s %-17s %-17s %9d %13s\n", partitions->of[k].name,
            estimate_text(one->best).text, estimate_text(one->nmcmc).text,
            estimate_text(one->uncorrected).text,
            partition_bonds_cut(&partitions->of[k], lattice_side(&results->job.model.lattice)),
            one->inner_samples > 0 ? number_text(0, one->inner_samples).text : "exact");
  }
}

static void print_diagnostics(FILE *out, const Results *results) {
  const WeightSums *weights = &results->nis.weights;
  const Estimate bound = results->nis.variational_free_energy;
  const double exact = results_exact_free_energy(results);
  fprintf(out, "  ESS %.3g, var(log w) %.3g, acceptance %.3g, slowest mode %.3g, tail index %s\n",
          weights_ess(weights), weights_variance(weights), results->acceptance,
          weights_slowest_mode(weights),
          isfinite(results->tail_index) ? number_text(2, results->tail_index).text : "-");
  if (isfinite(bound.value) && isfinite(exact))
    fprintf(out, "  F_q %s, relative error %.2g\n", estimate_text(bound).text,
            (bound.value - exact) / fabs(exact));
  else if (isfinite(bound.value))
    fprintf(out, "  F_q %s\n", estimate_text(bound).text);
}

void print_table(FILE *out, const Results *results, const AnalysisOptions *options) {
  const Model *model = &results->job.model;
  fprintf(out, "%s: %s, by %s\n", results->path, model_text(model).text,
          job_sampler_name(&results->job));
  fprintf(out, "  %" PRId64 " samples in %.1f s, after %" PRId64 " %s in %.1f s\n",
          results->samples.count, results->samples.seconds, results->train_steps,
          results->job.chain ? "thermalization sweeps" : "training steps", results->train_seconds);
  if (results->job.chain)
    fprintf(out, "  %d chains\n", results->job.sample.chains);
  else
    print_diagnostics(out, results);
  fprintf(out, "  verdict: %s\n", results->verdict.count ? "UNRELIABLE" : "ok");
  for (int i = 0; i < results->verdict.count; i++)
    fprintf(out, "  - %s\n", results->verdict.reasons[i]);
  if (results->shows_estimates)
    print_estimates(out, results);
  else
    fprintf(out, "%s\n", "  No estimates are shown; --force shows them all the same.");
  if (options->correlator)
    print_correlator(out, results);
  if (results->shows_estimates)
    print_information(out, results);
  print_distribution(out, results, options);
}
