/* What fills a table of samples: a net, Markov chains, or annealing. A source is first prepared, a
 * step at a time, and then fills. Each operation from `create` on is collective, unless it says
 * otherwise, and gives the same bits on any ranks and threads. */
#ifndef LANES_SOURCE_SOURCE_H
#define LANES_SOURCE_SOURCE_H

#include "store/claim.h"
#include "store/columns.h"
#include "store/record.h"
#include "store/state_arrays.h"
#include "survey/probes.h"

typedef struct SourceOps SourceOps;

typedef struct {
  const SourceOps *ops;
  RunRecord *record; /* borrowed. What a source chooses for itself goes into its job. */
  const Team *team;
} Source;

/* Of rank 0, in bytes, besides the table that it fills. */
typedef struct {
  double memory, checkpoint;
  double part;    /* the state that each part of the samples holds */
  double weights; /* a count */
} SourceNeeds;

/* The second prepares the nets for mutual information. */
typedef enum { PREPARE_MAIN, PREPARE_CONDITIONAL } Preparation;

/* The checkpoint holds the state from which sampling starts. Each part of the samples holds that in
 * which it ended, so the two can never part. */
typedef enum { IN_CHECKPOINT, IN_PART } StatePlace;

typedef struct {
  char text[160];
} SourceText;

typedef struct {
  int64_t first, count;
} SampleRange;

struct SourceOps {
  const char *step_name;  /* of preparation, as in "stopped at training step 12" */
  const char *steps_name; /* as in "12 training steps" */
  bool (*needs)(const Job *job, const Team *team, double table_bytes, SourceNeeds *needs,
                LanesError *error);
  /* Each worker is asked for a multiple of so many samples, except at the ends. */
  int64_t (*granule)(const Job *job);

  /* In the state that the record's counters say, but with the arrays of a new run. */
  Source *(*create)(RunRecord *record, const Team *team);
  void (*destroy)(Source *source);

  /* Not collective. Valid on rank 0, after `gather`; `scatter` follows a change of them. */
  StateArrays (*arrays)(Source *source, StatePlace place);
  bool (*gather)(Source *source, LanesError *error);
  void (*scatter)(Source *source);

  /* A step is `evaluate`, which may be NULL, and then `advance`; a checkpoint comes between them.
   * Preparation is over when record_is_prepared says so. A source that ends it by itself sets
   * train.steps to the steps that it has taken. A signal may cut `advance` short, and then it
   * changes nothing. */
  bool (*evaluate)(Source *source, Preparation which, LanesError *error);
  void (*advance)(Source *source, Preparation which);
  /* Not collective. A line of progress, or the one that ends preparation. */
  SourceText (*describe)(const Source *source, Preparation which, bool has_ended);

  /* Optional. Checks the prepared source against short chains. A signal cuts it short. */
  void (*probe)(Source *source, Probes *probes);
  /* Not collective; on rank 0, after `gather`. Some configurations to look at, as [example][site],
   * on the lattice of job_example_model.
   */
  void (*examples)(Source *source, int count, float *sites);
  /* Optional, for samples that take long. It works for a moment towards the `fill` of that range,
   * and returns the share that is done; `fill` follows once that is 1. An empty range stands for a
   * pilot, which comes before the first sample and may change which columns there are. */
  double (*work_on)(Source *source, SampleRange range);
  /* Keeps that work for a restart. */
  bool (*save_work)(Source *source, const Claim *claim, LanesError *error);
  /* Makes the `count` samples from `first` on, which follow those made before. Each rank gets its
   * team_share of them, in the rows from `row` on. If a signal cuts it short, it changes nothing
   * and fails with LANES_STOPPED. */
  bool (*fill)(Source *source, int64_t first, int64_t count, const SampleTable *table, int64_t row,
               LanesError *error);
};

const SourceOps *source_ops(const Job *job);

#endif
