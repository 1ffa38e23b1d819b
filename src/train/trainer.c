#include "train/trainer.h"

#include "base/base.h"
#include "model/energy_scales.h"
#include "model/field.h"
#include "train/anchors.h"
#include "train/coefficients.h"
#include "train/rare_phase.h"
#include "train/schedule.h"

#include <inttypes.h>
#include <math.h>
#include <omp.h>
#include <string.h>

/* A batch whose loss is this far above the best one, in nats per site, has blown up. It grows with
 * the energy's scale, and a net may pass through states with a few stray sites, whatever those
 * cost. */
static const double BLOW_UP = 0.1, STRAY_SITES = 3;
/* Sound weights are of order 1. Bounded logits can hide huge ones from the loss. */
static const float LARGEST_WEIGHT = 1e3F;

/* A glass has more rare states than any list of anchors. So a net that can draw at this part of
 * beta makes half of its anchors itself. */
static const double WARM_ANCHOR_BETA = 0.5;

struct TrainerThread {
  _Alignas(64) LanesTile tile;
  void *work;
  LanesRow *force; /* for a pathwise gradient */
};

static bool needs_anchors(const Sampler *sampler, const TrainOptions *options) {
  return options->anchor_every != 0 || sampler->is_conditional;
}

static int force_rows(const Sampler *sampler, const TrainOptions *options) {
  return options->estimator == GRADIENT_REINFORCE ? 0 : model_sites(&sampler->model);
}

double trainer_bytes(const Sampler *sampler, const TrainOptions *options, int threads) {
  const double rows = (double)sampler->weight_rows;
  const double thread =
      (3 * rows + model_sites(&sampler->model) + force_rows(sampler, options)) * sizeof(LanesRow) +
      (double)sampler->ops->work_bytes(sampler, true);
  const double shared = 2 * rows + (double)optimizer_state_rows(sampler, options->optimizer);
  const double anchors = needs_anchors(sampler, options) ? anchors_bytes(&sampler->model) : 0;
  return anchors + threads * thread + shared * sizeof(LanesRow) +
         3.0 * options->batch * sizeof(double);
}

Trainer *trainer_create(const Sampler *sampler, const TrainOptions *options, TrainState *state,
                        const Survey *survey, int sampled_sites, uint64_t seed, const Team *team) {
  Trainer *trainer = NEW(Trainer, 1);
  trainer->sampler = sampler;
  trainer->survey = survey;
  trainer->team = team;
  trainer->options = *options;
  trainer->seed = seed;
  trainer->weights = NEW(LanesRow, sampler->weight_rows);
  trainer->scales = NEW(LanesRow, sampler->weight_rows);
  sampler->ops->initialize(sampler, seed, trainer->weights, trainer->scales);
  optimizer_create(&trainer->optimizer, sampler, options->optimizer, team);
  trainer->state = state;
  trainer->second_beta = options->anchor_every > 0
                             ? rare_phase_beta(&sampler->model, survey, sampled_sites)
                             : sampler->model.beta;
  if (needs_anchors(sampler, options) && !schedule_finished(options, state))
    trainer->anchors = anchors_create(&sampler->model, survey, trainer->second_beta, seed, team);
  trainer->log_w = NEW(double, 3 * options->batch);
  trainer->gradient = gradient_create(sampler->weight_rows, team);
  trainer->threads = NEW(TrainerThread, team->threads);
  /* Each thread touches its own memory first, which places it on that thread's NUMA node. */
#pragma omp parallel for schedule(static, 1) num_threads(team->threads)
  for (int k = 0; k < team->threads; k++)
    trainer->threads[k] = (TrainerThread){
        .tile.sites = NEW(LanesRow, model_sites(&sampler->model)),
        .work = sampler_work(sampler, true),
        .force = NEW(LanesRow, force_rows(sampler, options)),
    };
  return trainer;
}

void trainer_destroy(Trainer *trainer) {
  if (!trainer)
    return;
  for (int k = 0; k < trainer->team->threads; k++) {
    free(trainer->threads[k].tile.sites);
    free(trainer->threads[k].work);
    free(trainer->threads[k].force);
  }
  optimizer_destroy(&trainer->optimizer);
  free(trainer->threads);
  gradient_destroy(trainer->gradient);
  free(trainer->anchors);
  free(trainer->log_w);
  free(trainer->scales);
  free(trainer->weights);
  free(trainer);
}

void trainer_destroy_with_sampler(Trainer *trainer) {
  Sampler *sampler = trainer ? (Sampler *)trainer->sampler : NULL;
  trainer_destroy(trainer);
  sampler_destroy(sampler);
}

static double annealed_beta(const Trainer *trainer) {
  return trainer->sampler->model.beta * schedule_beta_fraction(&trainer->options, trainer->state);
}

static bool seeks_rare_phase(const Trainer *trainer) {
  return trainer->second_beta != trainer->sampler->model.beta;
}

static double boost_at(const Trainer *trainer, double energy) {
  return rare_phase_boost(&trainer->sampler->model, trainer->survey, trainer->second_beta,
                          trainer->state->rare_phase_offset, energy);
}

static void differentiate(const Trainer *trainer, const Coefficients *c, TrainerThread *thread) {
  const Sampler *sampler = trainer->sampler;
  sampler->ops->add_gradient(sampler, trainer->weights, &thread->tile, c,
                             gradient_next_term(trainer->gradient, omp_get_thread_num()),
                             thread->work);
}

static void differentiate_paths(const Trainer *trainer, const LanesRow *c, TrainerThread *thread) {
  const Sampler *sampler = trainer->sampler;
  const float beta = (float)annealed_beta(trainer);
  SIMD(field_force)(&sampler->model, thread->tile.sites, thread->force);
  for (int site = 0; beta != 1 && site < model_sites(&sampler->model); site++)
    for (int l = 0; l < LANES_TILE; l++)
      thread->force[site].lane[l] *= beta;
  sampler->ops->add_pathwise_gradient(
      sampler, trainer->weights, trainer->options.estimator, c, thread->force,
      gradient_next_term(trainer->gradient, omp_get_thread_num()), thread->work);
}

static void set_beta(const Trainer *trainer, double factor, TrainerThread *thread) {
  if (trainer->sampler->ops->set_beta_fraction)
    trainer->sampler->ops->set_beta_fraction(
        factor * schedule_beta_fraction(&trainer->options, trainer->state), thread->work);
}

static void evaluate_anchors(const Trainer *trainer, int64_t first, TrainerThread *thread) {
  const Sampler *sampler = trainer->sampler;
  const int batch = trainer->options.batch, count = (int)MIN(batch - first, LANES_TILE);
  const LanesStream stream = {trainer->seed, LANES_FOR_ANCHOR_SHIFTS,
                              (uint64_t)(trainer->state->step * batch + first)};
  const int64_t turn = trainer->state->step / trainer->options.anchor_every + first / LANES_TILE;
  if (sampler->ops->set_beta_fraction && turn % 2 == 0) {
    set_beta(trainer, WARM_ANCHOR_BETA, thread);
    sampler->ops->draw(sampler, trainer->weights, &stream, &thread->tile, thread->work);
  } else {
    anchors_fill(&sampler->model, trainer->survey, trainer->anchors, &stream, thread->tile.sites);
  }
  set_beta(trainer, 1, thread);
  sampler->ops->score(sampler, trainer->weights, &thread->tile, thread->work);
  Measurement measured;
  model_measure(&sampler->model, thread->tile.sites, &measured);
  double log_w[LANES_TILE];
  for (int l = 0; l < count; l++)
    log_w[l] = -annealed_beta(trainer) * measured.energy[l] - thread->tile.log_q[l] +
               boost_at(trainer, measured.energy[l]);
  const Coefficients c = coefficients_of_anchors(log_w, count, &trainer->annealed);
  differentiate(trainer, &c, thread);
}

static void set_borders(const Trainer *trainer, uint64_t first, TrainerThread *thread) {
  const Sampler *sampler = trainer->sampler;
  const LanesStream stream = {trainer->seed, LANES_FOR_ANCHOR_SHIFTS, first};
  sampler->ops->choose_region(sampler, first / LANES_TILE, thread->work);
  anchors_fill_groups(&sampler->model, trainer->anchors, &stream, thread->tile.sites);
}

/* Takes each border's own ln Z out of a whole tile's log w, and keeps their variance. */
static void centre_groups(double *log_w) {
  for (double *group = log_w; group < log_w + LANES_TILE; group += BORDER_GROUP) {
    const double mean = weights_of(group, BORDER_GROUP).mean;
    for (int l = 0; l < BORDER_GROUP; l++)
      group[l] = (group[l] - mean) * sqrt(BORDER_GROUP / (BORDER_GROUP - 1.0));
  }
}

/* Draw, weigh, differentiate. */
static void evaluate_tile(Trainer *trainer, int64_t first, TrainerThread *thread) {
  const Sampler *sampler = trainer->sampler;
  const Model *model = &sampler->model;
  const int batch = trainer->options.batch, count = (int)MIN(batch - first, LANES_TILE);
  const LanesStream stream = {trainer->seed, LANES_FOR_TRAINING,
                              (uint64_t)(trainer->state->step * batch + first)};
  if (sampler->is_conditional)
    set_borders(trainer, stream.first, thread);
  set_beta(trainer, 1, thread);
  sampler->ops->draw(sampler, trainer->weights, &stream, &thread->tile, thread->work);

  Measurement measured;
  model_measure(model, thread->tile.sites, &measured);
  double *log_w = trainer->log_w + first;
  const double beta = annealed_beta(trainer);
  for (int l = 0; l < count; l++) {
    const double boost = log_w[2 * batch + l] = boost_at(trainer, measured.energy[l]);
    log_w[l] = -beta * measured.energy[l] - thread->tile.log_q[l] + boost;
    log_w[batch + l] = -model->beta * measured.energy[l] - thread->tile.log_q[l] + boost;
  }

  if (sampler->is_conditional) {
    centre_groups(log_w);
    centre_groups(log_w + batch);
  }
  if (trainer->options.estimator == GRADIENT_REINFORCE) {
    const Coefficients c = coefficients_of_draws(log_w, measured.energy, thread->tile.control,
                                                 count, trainer->options.tempering);
    differentiate(trainer, &c, thread);
  } else {
    const LanesRow c = coefficients_of_paths(log_w, count, trainer->options.tempering);
    differentiate_paths(trainer, &c, thread);
  }
}

static bool diverged(const Trainer *trainer, const char *symptom, LanesError *error) {
  return LANES_FAIL(error, LANES_FAILED,
                    "training diverged at step %" PRId64 ": %s. Start again in another folder "
                    "with a lower train.learning_rate",
                    trainer->state->step, symptom);
}

/* Five standard errors of the batch's loss. */
static double loss_margin(const WeightSums *batch) {
  return 5 * sqrt(weights_variance(batch) / batch->count);
}

bool trainer_evaluate(Trainer *trainer, LanesError *error) {
  const Team *team = trainer->team;
  const int batch = trainer->options.batch;
  const int64_t tiles = CEIL_DIV(batch, LANES_TILE), end = team_share(team, team->rank + 1, tiles);
  memset(trainer->log_w, 0, sizeof(double) * 3 * batch);
  gradient_clear(trainer->gradient);
#pragma omp parallel for schedule(dynamic) num_threads(team->threads)
  for (int64_t tile = team_share(team, team->rank, tiles); tile < end; tile++)
    evaluate_tile(trainer, tile * LANES_TILE, &trainer->threads[omp_get_thread_num()]);
  team_sum(team, trainer->log_w, 3 * batch);

  trainer->annealed = weights_of(trainer->log_w, batch);
  trainer->batch = weights_of(trainer->log_w + batch, batch);
  if (trainer->options.anchor_every > 0 && trainer->anchors &&
      trainer->state->step % trainer->options.anchor_every == 0) {
#pragma omp parallel for schedule(dynamic) num_threads(team->threads)
    for (int64_t tile = team_share(team, team->rank, tiles); tile < end; tile++)
      evaluate_anchors(trainer, tile * LANES_TILE, &trainer->threads[omp_get_thread_num()]);
  }

  const double loss = -trainer->annealed.mean;
  const Model *model = &trainer->sampler->model;
  const double allowed = (1 + BLOW_UP * model_sites(model)) * fmax(model->beta, 1) *
                             fmax(energy_site_range(model) / USUAL_SITE_RANGE, 1) +
                         STRAY_SITES * model->beta * energy_site_range(model);
  if (!isfinite(loss))
    return diverged(trainer, "log q is not finite", error);
  if (loss - loss_margin(&trainer->annealed) > trainer->state->best_loss + allowed)
    return diverged(trainer, "F_q has jumped far above its best value", error);
  return true;
}

void trainer_update(Trainer *trainer) {
  TrainState *state = trainer->state;
  const WeightSums *batch = &trainer->annealed;
  gradient_close(trainer->gradient);
  const double start = clock_seconds();
  const ExactSum *gradient = gradient_reduce(trainer->gradient, trainer->optimizer.weight_bounds);
  const double reduced = clock_seconds();
  /* Dividing by the spread of log w keeps the gradient's size steady as the net improves. The
   * batch's own spread would mute just those batches that found a rare, heavy sample. */
  const double variance = weights_variance(batch);
  state->variance += (state->variance > 0 ? 0.02 : 1) * (variance - state->variance);
  const OptimizerStep step = {
      .number = state->step - state->stage_step + 1,
      .rate = schedule_rate(&trainer->options, state),
      .gradient_factor = 1 / (batch->count * (sqrt(state->variance) + 1e-4)),
  };
  optimizer_step(&trainer->optimizer, &step, gradient, trainer->scales, trainer->weights);

  trainer->reduction_seconds += reduced - start;
  trainer->optimizer_seconds += clock_seconds() - reduced;
  if (schedule_beta_fraction(&trainer->options, state) == 1) /* the loss may rise with beta */
    state->best_loss = fmin(state->best_loss, loss_margin(batch) - batch->mean);
  const int count = trainer->options.batch;
  if (seeks_rare_phase(trainer))
    state->rare_phase_offset +=
        rare_phase_adjustment(trainer->log_w + count, trainer->log_w + 2 * count, count);
  train_state_record(state,
                     (HistoryRow){.weights = trainer->batch,
                                  .rate = step.rate,
                                  .beta = annealed_beta(trainer),
                                  .seconds = state->seconds,
                                  .L = lattice_longest_side(&trainer->sampler->model.lattice)});
  schedule_review(&trainer->options, seeks_rare_phase(trainer), state);
}

static bool all_below(const LanesRow *rows, size_t count, float limit) {
  bool below = true;
  for (size_t i = 0; i < count; i++)
    for (int l = 0; l < LANES_TILE; l++)
      below &= fabsf(rows[i].lane[l]) < limit;
  return below;
}

bool trainer_collect(Trainer *trainer, LanesError *error) {
  optimizer_collect(&trainer->optimizer);
  return (all_below(trainer->weights, trainer->sampler->weight_rows, LARGEST_WEIGHT) &&
          all_below(trainer->optimizer.state, trainer->optimizer.state_rows, INFINITY)) ||
         diverged(trainer, "the weights have blown up", error);
}
