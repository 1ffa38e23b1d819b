#include "analysis/verdict.h"
#include "base/base.h"
#include "estimate/nis.h"
#include "estimate/phases.h"
#include "lanes/lanes.h"
#include "source/drawer.h"
#include "stats/tail.h"
#include "train/growth.h"
#include "train/schedule.h"

#include <string.h>

enum { ROWS_AT_ONCE = 1 << 14 };

struct LanesNet {
  Job job;
  Team team;
  TrainState state;
  Trainer *trainer;
  void *work; /* for lanes_net_draw */
};

static GrowthTarget target_of(const LanesNet *net) {
  return (GrowthTarget){&net->job.model, &net->job.sampler};
}

static bool check_model(const LanesModel *model, LanesError *error) {
  const bool sound = model->type && model->type->name && model->type->measure && model->L >= 3 &&
                     model->L <= 4096 && model->beta >= 0 && model->states >= 0 &&
                     model->states != 1 && model->states <= LANES_MAX_COLOURS;
  return sound || LANES_FAIL(error, LANES_BAD_INPUT,
                             "a model needs a name and a measure, L from 3 to 4096, beta from 0, "
                             "and 0 or 2 to %d states",
                             LANES_MAX_COLOURS);
}

static bool load(const LanesModel *model, const char *text, Job *job, LanesError *error) {
  const JobSource source = {"the job",      .cores = 1,       .text = text, .length = strlen(text),
                            .model = model, .nets_only = true};
  if (!simd_choose(error) || (model && !check_model(model, error)) ||
      !job_load(&source, job, error))
    return false;
  job->measure.correlator = job->sample.configurations = false;
  return (!*job_lender(job) && job->measure.partitions.count == 0) ||
         LANES_FAIL(error, LANES_BAD_INPUT,
                    "train.from and mutual information need the lanes command");
}

LanesNet *lanes_net_create(const LanesModel *model, const char *job, LanesError *error) {
  LanesNet *net = NEW(LanesNet, 1);
  if (!load(model, job, &net->job, error)) {
    free(net);
    return NULL;
  }
  net->team = team_of_threads();
  train_state_start(&net->state);
  net->state.halvings = growth_first_halvings(target_of(net), &net->job.train, 0);
  net->trainer =
      growth_start(target_of(net), &net->job.train, &net->state, net->job.seed, &net->team);
  return net;
}

void lanes_net_destroy(LanesNet *net) {
  if (!net)
    return;
  trainer_destroy_with_sampler(net->trainer);
  free(net->work);
  free(net);
}

bool lanes_net_train(LanesNet *net, LanesError *error) {
  const double start = clock_seconds() - net->state.seconds;
  free(net->work); /* growth changes its size */
  net->work = NULL;
  while (trainer_evaluate(net->trainer, error)) {
    net->state.seconds = clock_seconds() - start;
    if (schedule_finished(&net->job.train, &net->state))
      return trainer_collect(net->trainer, error);
    growth_advance(target_of(net), &net->trainer);
  }
  return false;
}

/* Only a model with a first-order transition needs the level_sums, to tell its phases apart. */
typedef struct {
  MomentBasis basis;
  Nis *nis;
  Tail *tail;
  LevelSums *level_sums;
} Sums;

/* Sets the basis, and creates `nis`. */
static bool draw_all(const LanesNet *net, int64_t count, Sums *sums) {
  const Job *job = &net->job;
  Drawer *drawer =
      drawer_create(net->trainer->sampler, net->trainer->weights, job, net->team.threads);
  SampleTable table = table_create(job, ROWS_AT_ONCE);
  double *log_w = table_at(&table, COLUMN_LOG_Q, 0);
  SampleView view = {log_w, (double *)table.data[COLUMN_ENERGY],
                     (double *)table.data[COLUMN_MAGNETIZATION],
                     table_at(&table, COLUMN_CONTROL, 0), 0};
  ScaledWeights weights = {NEW(double, ROWS_AT_ONCE), 0};
  bool finite = true;
  for (int64_t first = 0; finite && first < count; first += view.count) {
    view.count = MIN(count - first, ROWS_AT_ONCE);
    finite = drawer_fill(drawer, first, view.count, &table, 0);
    SIMD(weigh_samples)(job->model.beta, view.energy, view.count, log_w);
    if (first == 0) {
      sums->basis = (MomentBasis){job->model, view.energy[0]};
      sums->nis = nis_create(&sums->basis, count);
      weights.log_unit = weights_of(log_w, view.count).largest;
    }
    nis_add(sums->nis, &view, &weights);
    tail_add(sums->tail, log_w, view.count);
    if (sums->level_sums)
      level_sums_add(sums->level_sums, &view, &weights, NULL);
  }
  free(weights.of);
  table_destroy(&table);
  drawer_destroy(drawer);
  return finite;
}

static LanesEstimate public_form(Estimate e) {
  return (LanesEstimate){e.value, e.error};
}

bool lanes_net_estimate(LanesNet *net, int64_t count, LanesEstimates *estimates,
                        LanesError *error) {
  if (count < 2 || net->state.halvings > 0)
    return LANES_FAIL(error, LANES_BAD_INPUT,
                      "estimates need a trained net and at least 2 samples");
  const LanesModel *model = &net->job.model;
  Sums sums = {.tail = tail_create(count),
               .level_sums =
                   lanes_is_first_order(model) ? level_sums_create(model, count, 1) : NULL};
  Verdict verdict = {0};
  const bool finite = draw_all(net, count, &sums);
  if (finite) {
    NisResult result = nis_result(sums.nis);
    Unseen unseen =
        unseen_of(&sums.basis, &result.means, (Draws){model->beta, .count = (double)count});
    if (sums.level_sums) {
      level_sums_finish(sums.level_sums);
      phases_add_doubt(sums.level_sums, &unseen);
    }
    nis_add_doubts(&result, &unseen);
    const Estimate *of = result.observables;
    *estimates = (LanesEstimates){public_form(result.log_z),
                                  public_form(result.entropy),
                                  public_form(of[OBSERVABLE_ENERGY]),
                                  public_form(of[OBSERVABLE_SPECIFIC_HEAT]),
                                  public_form(of[OBSERVABLE_ABS_MAGNETIZATION]),
                                  public_form(of[OBSERVABLE_SUSCEPTIBILITY]),
                                  public_form(of[OBSERVABLE_BINDER]),
                                  weights_ess(&result.weights)};
    verdict_on_weights(&verdict, &result.weights, tail_index(sums.tail), &net->job.model,
                       &net->job.train);
  }
  level_sums_destroy(sums.level_sums);
  free(sums.tail);
  free(sums.nis);
  return (finite || LANES_FAIL(error, LANES_FAILED, "the net gave a log q that is not finite")) &&
         (verdict.count == 0 || LANES_FAIL(error, LANES_UNRELIABLE, "%s", verdict.reasons[0]));
}

void lanes_net_draw(LanesNet *net, uint64_t first, LanesTile *tile) {
  const Sampler *sampler = net->trainer->sampler;
  if (!net->work)
    net->work = sampler_work(sampler, false);
  sampler->ops->draw(sampler, net->trainer->weights,
                     &(LanesStream){net->job.seed, LANES_FOR_SAMPLING, first}, tile, net->work);
}
