/* Where populations stop to be resampled, and what steers them there.
 *
 * At a stop, a member's weight counts its energy and its q so far, and an outlook: an estimate of
 * ln Z of the undrawn rest, which is linear in the features of its border. Any outlook leaves Z
 * without bias, and a good one keeps the weights even. */
#ifndef LANES_SOURCE_RESAMPLING_PLAN_H
#define LANES_SOURCE_RESAMPLING_PLAN_H

#include "job/job.h"

enum { FEWEST_OF_A_PHASE = 16 }; /* samples, to judge it by */

typedef struct {
  int stop_count, feature_count;
  int64_t stops[MAX_STOPS]; /* how many slabs are drawn before each */
  double *slopes;           /* [stop][feature] */
  int floors; /* that a member draws; with several, the first stop comes right after them */
} Plan;

/* What a tile of the pilot notes at a stop. After the last stop comes one for the end. */
typedef struct {
  _Alignas(64) double log_w[LANES_TILE];
  LanesRow features[];
} PilotNote;

static inline size_t pilot_note_bytes(const Plan *plan) {
  return sizeof(PilotNote) + plan->feature_count * sizeof(LanesRow);
}

static inline size_t pilot_tile_bytes(const Plan *plan) {
  return (plan->stop_count + 1) * pilot_note_bytes(plan);
}

/* The notes of all its tiles, one after another. */
typedef struct {
  const char *notes;
  int tiles;
  bool has_phases;
} PilotNotes;

/* The stops that a pilot tries, for a net whose ln w has this variance over the whole stack. */
void plan_offer_stops(Plan *plan, const Slabs *slabs, double variance, bool has_phases);

/* Before the fit. The pilot's plain weights in the ordered phase, and in the disordered one. */
void plan_weigh_phases(const Plan *plan, PilotNotes pilot, WeightSums phases[2]);

/* Fits the slopes, and keeps the stops that pay. Gives the pilot's plain ln w, and returns the
 * n Var(ln Z) that it expects of n members. */
double plan_fit(Plan *plan, const Slabs *slabs, PilotNotes pilot, int threads, double *log_w);

/* The time that a sample takes, in units of one without stops. */
double plan_cost(const Plan *plan, const Slabs *slabs);

#endif
