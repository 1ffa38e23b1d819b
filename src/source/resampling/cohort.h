/* Consecutive populations that a rank draws side by side, on all its threads. */
#ifndef LANES_SOURCE_RESAMPLING_COHORT_H
#define LANES_SOURCE_RESAMPLING_COHORT_H

#include "source/resampling/plan.h"
#include "source/resampling/stack_drawer.h"
#include "store/claim.h"
#include "store/columns.h"

/* What all cohorts of a run share. */
typedef struct {
  StackDrawer drawer;
  Plan plan;
  LanesRow *floor_weights; /* that draw the floors, if the plan has several */
  double parting;          /* the energy per site between two phases; NaN if there are none */
  int64_t train_steps;
  int threads;
  StackWork *work; /* of each thread */
} Resampler;

typedef struct {
  const Resampler *resampler;
  int64_t first;     /* the number of its first population */
  int count, size;   /* populations, and members of each */
  int tiles;         /* of each */
  size_t rows;       /* of a tile's state; a pilot keeps no configurations */
  int64_t *progress; /* the slabs that each has drawn */
  int64_t *saved;    /* the same, when it was last saved */
  LanesRow *states;
  Member *members;
  char *notes;       /* of a pilot, which is not resampled; NULL otherwise. Borrowed. */
  size_t note_bytes; /* of a tile */
} Cohort;

double cohort_bytes(size_t rows, int populations, int size);
/* Takes up whatever an earlier start has saved of these populations. */
Cohort cohort_create(const Resampler *resampler, int64_t first, int count, int size, char *notes);
void cohort_destroy(Cohort *cohort);

/* Draws for about so long, or until a signal. Returns the share that is done, which ends at 1. */
double cohort_work(Cohort *cohort, double seconds);
/* Those from population `first` on. */
bool cohort_save(const Cohort *cohort, int64_t first, const Claim *claim, LanesError *error);
/* Puts the samples from `first` up to `end` into the rows from `row` on. False if a weight is not
 * finite. */
bool cohort_hand_out(const Cohort *cohort, int64_t first, int64_t end, const SampleTable *table,
                     int64_t row);

/* For the files of this folder. */
LanesRow *cohort_state(const Cohort *cohort, int tile);
/* The random numbers of a tile from that slab on. */
LanesStream cohort_stream(const Cohort *cohort, LanesPurpose purpose, int tile, int64_t slab);
/* Adds the outlook at that stop to the weights, in place of the one before. */
void resampler_steer(const Resampler *resampler, int stop, const StackWork *work, Member *members);
/* A new tile up to the first stop, steered there. */
void resampler_draw_floors(const Resampler *resampler, const LanesRow *weights,
                           const LanesStream *stream, LanesRow *state, size_t rows, Member *members,
                           StackWork *work);
/* Writes or reads. A file of other weights or of another release fails. */
void resampler_transfer_stamp(StoreFile *file, const Resampler *resampler, int size);
/* Draws a tile up to the first stop, several times over, and keeps one floor for each member. */
void cohort_choose_floors(const Cohort *cohort, int tile, StackWork *work);
void cohort_load(Cohort *cohort);

#endif
