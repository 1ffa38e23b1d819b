/* Minimises the variational free energy, beta F_q = <beta E + log q>.
 *
 * A step is trainer_evaluate, then trainer_update. Between the two the weights are known to be
 * sound and nothing has changed yet, so that is where a checkpoint is taken. */
#ifndef LANES_TRAIN_TRAINER_H
#define LANES_TRAIN_TRAINER_H

#include "survey/survey.h"
#include "train/gradient.h"
#include "train/optimizer.h"
#include "train/state.h"

typedef struct TrainerThread TrainerThread;

typedef struct {
  const Sampler *sampler;
  const Survey *survey;
  const Team *team;
  TrainOptions options;
  uint64_t seed;

  LanesRow *weights, *scales;
  Optimizer optimizer;
  TrainState *state; /* borrowed; its seconds are the caller's to keep, the same on every rank */

  uint8_t *anchors;   /* NULL if the job uses none */
  double second_beta; /* see rare_phase.h */
  TrainerThread *threads;
  Gradient *gradient;
  double *log_w; /* the batch at the annealed beta, at the job's, and the boosts in both */
  WeightSums annealed, batch;                  /* the first two */
  double reduction_seconds, optimizer_seconds; /* so far, for benchmarks */
} Trainer;

/* What one rank needs. */
double trainer_bytes(const Sampler *sampler, const TrainOptions *options, int threads);
/* Collective. Borrows the survey. It and the sites are those of the job in every stage of growth.
 */
Trainer *trainer_create(const Sampler *sampler, const TrainOptions *options, TrainState *state,
                        const Survey *survey, int sampled_sites, uint64_t seed, const Team *team);
void trainer_destroy(Trainer *trainer);
void trainer_destroy_with_sampler(Trainer *trainer);

/* Collective. Draws and differentiates this step's batch. Fails if training has diverged. */
bool trainer_evaluate(Trainer *trainer, LanesError *error);
/* Collective. */
void trainer_update(Trainer *trainer);
/* Collective. Brings the optimiser's state together for a checkpoint; fails unless all is sound. */
bool trainer_collect(Trainer *trainer, LanesError *error);

#endif
