#include "source/resampling/floor_training.h"

#include "store/state_arrays.h"
#include "train/schedule.h"
#include "train/trainer.h"

#include <omp.h>
#include <string.h>

/* With two steps for each slab, it costs about half as much as the pilot. */
enum { BATCH = 64, STEPS_A_SLAB = 2, MOST_STEPS = 1024, WARMUP_STEPS = 20 };
static const double RATE_SHARE = 0.5; /* of the job's */

/* As a sampler, it draws floors for a model with no energy, and gives minus ln w for ln q. */
struct FloorTraining {
  Sampler sampler;
  Resampler *resampler;
  TrainState state;
  Trainer *trainer;
};

static const Resampler *resampler_of(const Sampler *sampler) {
  return ((const FloorTraining *)sampler)->resampler;
}

static size_t work_bytes(const Sampler *sampler, bool for_training) {
  (void)for_training;
  return resampler_of(sampler)->drawer.layout.configuration * sizeof(LanesRow);
}

static void start_work(const Sampler *sampler, bool for_training, void *work) {
  (void)sampler;
  (void)for_training;
  (void)work;
}

static void initialize(const Sampler *sampler, uint64_t seed, LanesRow *weights, LanesRow *scales) {
  const StackDrawer *drawer = &resampler_of(sampler)->drawer;
  drawer->sampler->ops->initialize(drawer->sampler, seed, weights, scales);
  memcpy(weights, drawer->weights, sampler->weight_rows * sizeof *weights);
}

static void draw(const Sampler *sampler, const LanesRow *weights, const LanesStream *stream,
                 LanesTile *tile, void *work) {
  const Resampler *resampler = resampler_of(sampler);
  const StateLayout *layout = &resampler->drawer.layout;
  Member members[LANES_TILE];
  resampler_draw_floors(resampler, weights, stream, work, layout->configuration, members,
                        &resampler->work[omp_get_thread_num()]);
  memcpy(tile->sites, (LanesRow *)work + layout->floor,
         model_sites(&sampler->model) * sizeof(LanesRow));
  for (int l = 0; l < LANES_TILE; l++)
    tile->log_q[l] = -members[l].log_w;
}

static void add_gradient(const Sampler *sampler, const LanesRow *weights, const LanesTile *tile,
                         const Coefficients *c, LanesRow *gradient, void *work) {
  const Resampler *resampler = resampler_of(sampler);
  const Sampler *net = resampler->drawer.sampler;
  (void)work;
  net->ops->add_floor_gradient(net, weights, tile, c, gradient,
                               resampler->work[omp_get_thread_num()].work);
}

static void measure_nothing(const Model *model, const LanesRow *sites, Measurement *result) {
  (void)model;
  (void)sites;
  memset(result->energy, 0, sizeof result->energy);
}

static const ModelType no_energy = {"floor", .measure = measure_nothing};
static const SamplerOps floor_ops = {.work_bytes = work_bytes,
                                     .start_work = start_work,
                                     .initialize = initialize,
                                     .draw = draw,
                                     .add_gradient = add_gradient};

static Path file_of(const FloorTraining *self) {
  return path_of("%s/" POPULATIONS_FOLDER "/pilot-floors.h5", self->resampler->drawer.job->output);
}

static StateArrays arrays_of(FloorTraining *self) {
  const RowShape row = {STORE_FLOAT, .width = LANES_TILE};
  const Optimizer *optimizer = &self->trainer->optimizer;
  return (StateArrays){3,
                       {{"state", {.type = STORE_INT8}, sizeof self->state, &self->state},
                        {"weights", row, self->sampler.weight_rows, self->trainer->weights},
                        {"optimizer", row, optimizer->state_rows, optimizer->state}}};
}

static bool transfer(StoreFile *file, FloorTraining *self, LanesError *error) {
  const StateArrays arrays = arrays_of(self);
  resampler_transfer_stamp(file, self->resampler, BATCH);
  state_arrays_transfer(file, &arrays);
  return file_close(file, error);
}

static void start(FloorTraining *self, const TrainOptions *options, const Team *team) {
  trainer_destroy(self->trainer);
  train_state_start(&self->state);
  self->trainer = trainer_create(&self->sampler, options, &self->state, NULL, 0,
                                 self->resampler->drawer.job->seed, team);
}

/* A damaged file makes it start again. */
static void load(FloorTraining *self, const TrainOptions *options, const Team *team) {
  bool is_loaded = team->rank == 0 && path_exists(file_of(self).text);
  if (is_loaded) {
    StoreFile file;
    file_open(&file, file_of(self).text);
    is_loaded = transfer(&file, self, &(LanesError){0});
  }
  team_broadcast(team, &is_loaded, sizeof is_loaded);
  if (!is_loaded)
    start(self, options, team);
  const StateArrays arrays = arrays_of(self);
  for (int k = 0; is_loaded && k < arrays.count; k++)
    team_broadcast(team, arrays.of[k].data, arrays.of[k].rows * row_bytes(arrays.of[k].shape));
}

FloorTraining *floor_training_create(Resampler *resampler, const TrainOptions *options,
                                     const Team *team) {
  const Sampler *net = resampler->drawer.sampler;
  const TrainOptions own = {.steps = MIN(STEPS_A_SLAB * net->slabs.count, MOST_STEPS),
                            .time = NO_LIMIT,
                            .target_ess = NO_LIMIT,
                            .batch = BATCH,
                            .optimizer = options->optimizer,
                            .learning_rate = RATE_SHARE * options->learning_rate,
                            .tempering = options->tempering,
                            .warmup_steps = WARMUP_STEPS};
  FloorTraining *self = NEW(FloorTraining, 1);
  self->resampler = resampler;
  self->sampler = *net;
  self->sampler.ops = &floor_ops;
  self->sampler.model =
      (Model){&no_energy, {1, .side = {net->slabs.depth * net->slabs.area, 1, 1}}, .beta = 1};
  start(self, &own, team);
  load(self, &own, team);
  return self;
}

void floor_training_destroy(FloorTraining *self) {
  if (self)
    trainer_destroy(self->trainer);
  free(self);
}

/* If it diverges, the floors stay as they were. */
bool floor_training_advance(FloorTraining *self) {
  Trainer *trainer = self->trainer;
  if (!trainer_evaluate(trainer, &(LanesError){0}))
    return true;
  if (!schedule_finished(&trainer->options, &self->state)) {
    trainer_update(trainer);
    return false;
  }
  if (trainer_collect(trainer, &(LanesError){0}))
    memcpy(self->resampler->floor_weights, trainer->weights,
           self->sampler.weight_rows * sizeof(LanesRow));
  return true;
}

bool floor_training_save(FloorTraining *self, const Claim *claim, LanesError *error) {
  const Team *team = self->trainer->team;
  optimizer_collect(&self->trainer->optimizer);
  bool ok = true;
  if (team->rank == 0) {
    const Path path = file_of(self), draft = claim_draft(claim, path.text);
    StoreFile file;
    file_create(&file, draft.text);
    ok = folder_commit(draft.text, path.text, transfer(&file, self, error), error);
  }
  return team_agree(team, ok, error);
}
