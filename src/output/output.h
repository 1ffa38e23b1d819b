/* The forms that results are printed in. */
#ifndef LANES_OUTPUT_OUTPUT_H
#define LANES_OUTPUT_OUTPUT_H

#include "analysis/disorder_averages.h"
#include "analysis/fits.h"
#include "output/sheet.h"
#include "store/scan_folder.h"

#include <jansson.h>
#include <stdio.h>

/* Everything that one call of analyze has worked out. */
typedef struct {
  const AnalysisOptions *options;
  const Results *runs;
  int count;
  const PathList *left_out; /* a sentence on each run that could not be analysed */
  Combined combined;
  Fits fits;
  DisorderAverages disorder;
} Analysis;

/* Among so many runs, one instance of random couplings is neither reweighted nor shown in full. */
static inline bool is_one_of_many(const Results *run, int count) {
  return count > 64 && disorder_is_drawn(&run->job.model.disorder);
}

static inline bool is_annealed(const Results *results) {
  return results->job.source == SOURCE_ANNEALING;
}

/* A Markov chain of its own, or NMCMC. */
static inline bool has_chain(const Results *results) {
  return results->sampling.is_proposed || !results->sampling.is_weighted;
}

/* How many of the ways to count a sample the run's histogram shows. */
static inline Counting countings_shown(const Results *results) {
  if (!results->shows_estimates || !results->sampling.is_weighted)
    return BY_DRAW + 1;
  return results->sampling.is_proposed ? COUNTING_COUNT : BY_WEIGHT + 1;
}

/* What tables and plots call its weighted estimates. */
static inline const char *weighting_name(const Results *results) {
  return results->sampling.is_proposed ? "NIS" : "weighted";
}

/* Tables for people: of one run, a part of that, and of all together. */
void print_table(FILE *out, const Results *results, const AnalysisOptions *options);
void print_distribution(FILE *out, const Results *results, const AnalysisOptions *options);
void print_curves(FILE *out, const Results *results);
Sheet combined_tables(const Analysis *analysis);
void add_disorder_tables(Sheet *sheet, const DisorderAverages *all);

/* What --json prints. */
json_t *json_document(const Analysis *analysis);

/* The names that --csv takes, then NULL. */
extern const char *const csv_tables[];
void print_csv(FILE *out, const json_t *document, const char *table);

#endif
