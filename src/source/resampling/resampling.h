/* Sampling from a trained net by populations, which are resampled between slabs. Functions are
 * collective unless they say otherwise. */
#ifndef LANES_SOURCE_RESAMPLING_RESAMPLING_H
#define LANES_SOURCE_RESAMPLING_RESAMPLING_H

#include "source/source.h"
#include "train/trainer.h"

typedef struct Resampling Resampling;

/* Not collective. What a rank needs at most, in memory and in each part of the samples. */
void resampling_add_needs(const Job *job, const Team *team, SourceNeeds *needs);

/* Not collective. Borrows the record. */
Resampling *resampling_create(RunRecord *record, const Trainer *trainer);
void resampling_destroy(Resampling *self);

/* Not collective. The plan, which the parts of the samples keep. */
StateArrays resampling_arrays(Resampling *self);
void resampling_share_plan(Resampling *self);

/* As work_on and save_work of a source. The end of the pilot sets the job's `resampled`. */
double resampling_work_on(Resampling *self, SampleRange range);
bool resampling_save(Resampling *self, const Claim *claim, LanesError *error);
/* Not collective. Of the range that is done. False if a weight is not finite. */
bool resampling_hand_out(Resampling *self, const SampleTable *table, int64_t row);

#endif
