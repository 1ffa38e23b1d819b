/* The table of one run. */
#include "output/number_text.h"

#include "base/base.h"
#include "output/output.h"
#include "source/source.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* The rows of estimates of one run. */
typedef struct {
  FILE *out;
  const Results *results;
  int name_width;
} Rows;

/* Only a net has a second estimate, and annealing has no chain with a tau. */
static void print_cells(const Rows *rows, const char *name, const char *best, const char *second,
                        const char *tau, const char *exact, const char *pull) {
  char line[512] = "";
  append(line, sizeof line, "  %-*s %-19s ", rows->name_width, name, best);
  if (rows->results->sampling.is_proposed)
    append(line, sizeof line, "%-17s ", second);
  if (has_chain(rows->results))
    append(line, sizeof line, "%7s  ", tau);
  append(line, sizeof line, "%-16s %5s", exact, pull);
  size_t length = strlen(line);
  while (line[length - 1] == ' ')
    length--;
  fprintf(rows->out, "%.*s\n", (int)length, line);
}

/* `chain` may be NULL, and `exact` NaN. */
static void print_row(const Rows *rows, const char *name, Estimate best, const ChainEstimate *chain,
                      double exact) {
  const NumberText second = chain ? estimate_text(chain->estimate) : (NumberText){""};
  print_cells(rows, name, estimate_text(best).text, second.text,
              number_text(2, chain ? chain->tau_int : NAN).text,
              number_text(decimals_for(best.error) + 1, exact).text,
              number_text(1, (best.value - exact) / best.error).text);
}

static void print_correlation_rows(const Rows *rows) {
  const Results *results = rows->results;
  const Correlations *best = &results->correlations,
                     *chain = results->sampling.is_proposed ? &results->nmcmc_correlations : best;
  const int t = best->mass_distance;
  const Quantity length =
      results_quantity(results, best->has_plateau ? QUANTITY_CONNECTED_LENGTH : QUANTITY_LENGTH);
  print_row(rows, length.label, length.best,
            &(ChainEstimate){best->has_plateau ? chain->connected_length : chain->length, NAN},
            length.exact);
  print_row(rows, path_of("mass, at t = %d", t).text, best->effective_mass[t],
            &(ChainEstimate){chain->effective_mass[t], NAN},
            results->has_exact ? results->exact.mass : NAN);
  if (best->has_plateau)
    fputs(best->is_ordered
              ? "  The phase is ordered, so the length and the mass are those within it.\n"
              : "  The length and the mass are those of the fluctuations about the mean.\n",
          rows->out);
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
  const char *no_row =
      results->correlations.has_plateau ? "correlation length" : "connected length";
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

/* NULL for a quantity that only weights give. */
static const ChainEstimate *chain_estimate_of(const Results *results, int which) {
  if (which < QUANTITY_COLUMNS)
    return which < QUANTITY_OBSERVABLES ? NULL : &results->chain[which - QUANTITY_OBSERVABLES];
  return &(results->sampling.is_proposed ? results->nmcmc_columns
                                         : results->columns)[which - QUANTITY_COLUMNS];
}

static void print_estimates(FILE *out, const Results *results) {
  const bool exact = results->has_exact, is_weighted = results->sampling.is_weighted;
  const int end = QUANTITY_COLUMNS + model_column_count(&results->job.model);
  Rows rows = {out, results, (int)strlen("correlation length")};
  for (int k = QUANTITY_COLUMNS; k < end; k++) {
    const Quantity q = results_quantity(results, k);
    rows.name_width = MAX(rows.name_width, (int)strlen(label_text(q.label, q.is_term).text));
  }
  fputc('\n', out);
  print_cells(&rows, "", is_weighted ? weighting_name(results) : "mean", "NMCMC", "tau_int",
              exact ? "exact" : "", exact ? "pull" : "");
  for (int k = is_weighted ? 0 : QUANTITY_OBSERVABLES; k < end; k++) {
    const Quantity q = results_quantity(results, k);
    print_row(&rows, label_text(q.label, q.is_term).text, q.best, chain_estimate_of(results, k),
              q.exact);
  }
  for (int k = QUANTITY_OVERLAPS; k < QUANTITY_LENGTH; k++) {
    const Quantity q = results_quantity(results, k);
    if (q.name)
      print_row(&rows, q.label, q.best, NULL, NAN);
  }
  if (results->correlations.count > 0)
    print_correlation_rows(&rows);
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
            partition_bonds_cut(&partitions->of[k], &results->job.model.lattice),
            one->inner_samples > 0 ? number_text(0, one->inner_samples).text : "exact");
  }
}

static void print_diagnostics(FILE *out, const Results *results) {
  const WeightSums *weights = &results->plain_weights;
  const Estimate bound = results->variational_free_energy;
  const double exact = results_exact_free_energy(results);
  if (job_is_resampled(&results->job))
    fprintf(out,
            "  %.0f populations of %" PRId64 ", resampled at %.0f stops; %.0f effective families\n "
            " without resampling: ESS %.3g, var(log w) %.3g\n",
            results->populations.count, results->sampling.group, results->job.resampled.stops,
            weights_effective_count(&results->families), weights_ess(weights),
            weights_variance(weights));
  else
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

static void print_sampling(FILE *out, const Results *results) {
  const SampleOptions *sample = &results->job.sample;
  const Sampling *sampling = &results->sampling;
  if (job_has_net(&results->job))
    print_diagnostics(out, results);
  else if (sampling->group > 1)
    fprintf(out, "  %" PRId64 " populations of %" PRId64 ", each annealed in %" PRId64 " sweeps\n",
            CEIL_DIV(results->samples.count, sampling->group), sampling->group, sample->sweeps);
  else if (sampling->is_weighted)
    fprintf(out, "  each annealed alone, in %" PRId64 " sweeps\n", sample->sweeps);
  else if (sample->every > 1)
    fprintf(out, "  %d chains, with %" PRId64 " sweeps from one sample to the next\n",
            sampling->chains, sample->every);
  else
    fprintf(out, "  %d chains\n", sampling->chains);
}

void print_table(FILE *out, const Results *results, const AnalysisOptions *options) {
  const Model *model = &results->job.model;
  fprintf(out, "%s: %s, by %s\n", results->path, model_text(model).text,
          job_sampler_name(&results->job));
  fprintf(out, "  %" PRId64 " samples in %.1f s, after %" PRId64 " %s in %.1f s\n",
          results->samples.count, results->samples.seconds, results->train_steps,
          source_ops(&results->job)->steps_name, results->train_seconds);
  print_sampling(out, results);
  if (model->graph)
    fprintf(out, "  lowest energy %.12g, which is %.9g a site, in sample %" PRId64 "\n",
            results->lowest.energy, results->lowest.energy / model_sites(model),
            results->lowest.sample);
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
  print_curves(out, results);
}
