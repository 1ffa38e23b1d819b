#include "source/net.h"
#include "analysis/verdict.h"
#include "api/own_model.h"
#include "job/defaults.h"
#include "lanes/lanes.h"
#include "source/drawer.h"
#include "stats/tail.h"
#include "survey/probing.h"
#include "train/growth.h"
#include "train/schedule.h"

#include <string.h>

enum { ROWS_AT_ONCE = 1 << 14 };

struct LanesNet {
  OwnModel own;
  Job job;
  Survey survey;
  Probes probes; /* of the weights as training left them */
  bool has_probes;
  Team team;
  TrainState state;
  Trainer *trainer;
  void *work; /* for lanes_net_draw */
};

static GrowthTarget target_of(const LanesNet *net) {
  return (GrowthTarget){&net->job.model, &net->job.sampler, &net->survey,
                        model_sites(&net->job.model)};
}

static bool load(const LanesModel *given, const char *text, LanesNet *net, LanesError *error) {
  Model model;
  Job *job = &net->job;
  const JobSource source = {"the job",
                            .cores = 1,
                            .text = text,
                            .length = strlen(text),
                            .model = given ? &model : NULL,
                            .nets_only = true};
  if (!simd_choose(error) || (given && !own_model_adopt(given, &net->own, &model, error)) ||
      !job_load(&source, job, error) || (given && !own_model_check_terms(&job->model, error)))
    return false;
  job->measure.correlator = job->sample.configurations = false;
  job->sample.population = job->train.largest_side = NO_LIMIT;
  if (*job_lender(job) || job->measure.partitions.count > 0)
    return LANES_FAIL(error, LANES_BAD_INPUT,
                      "train.from and mutual information need the lanes command");
  /* This refuses a net with too many weights. */
  return net_ops.needs(job, &net->team, 0, &(SourceNeeds){0}, error);
}

LanesNet *lanes_net_create(const LanesModel *model, const char *job, LanesError *error) {
  LanesNet *net = NEW(LanesNet, 1);
  net->team = team_of_threads();
  if (!load(model, job, net, error)) {
    free(net);
    return NULL;
  }
  net->survey = survey_of(&net->job.model);
  defaults_follow_survey(&net->survey, &net->job);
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
  net->has_probes = false;
  while (trainer_evaluate(net->trainer, error)) {
    net->state.seconds = clock_seconds() - start;
    if (schedule_finished(&net->job.train, &net->state))
      return trainer_collect(net->trainer, error);
    growth_advance(target_of(net), &net->trainer);
  }
  return false;
}

typedef struct {
  MomentBasis basis;
  Nis *nis;
  Tail *tail;
  LevelSums *level_sums;
} Sums;

/* Sets the basis, and creates `nis`. False if a log q or an energy is not finite. */
static bool draw_all(const LanesNet *net, Layout layout, Sums *sums) {
  const int64_t count = layout.count;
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
    finite = drawer_fill(drawer, first, view.count, &table, 0) &&
             isfinite(SIMD(weigh_samples)(job->model.beta, view.energy, view.count, log_w));
    if (!finite)
      break;
    if (first == 0) {
      sums->basis = (MomentBasis){job->model, view.energy[0]};
      sums->nis = nis_create(&sums->basis, layout);
      weights.log_unit = weights_of(log_w, view.count).largest;
    }
    nis_add(sums->nis, &view, &weights);
    tail_add(sums->tail, log_w, view.count);
    finite = level_sums_add(sums->level_sums, &view, &weights, NULL);
  }
  free(weights.of);
  table_destroy(&table);
  drawer_destroy(drawer);
  return finite;
}

static LanesEstimate public_form(Estimate e) {
  return (LanesEstimate){e.value, e.error};
}

static NisResult conclude(const LanesNet *net, int64_t count, const Sums *sums, Verdict *verdict) {
  const double beta = net->job.model.beta;
  NisResult result = nis_result(sums->nis);
  const double log_z = result.log_z.value, largest = result.weights.largest;
  const Draws draws = {
      beta,          (double)count, 1,
      &net->survey,  &net->probes,  probes_lost_valleys(&net->probes, beta, log_z, largest),
      .log_z = log_z};
  level_sums_finish(sums->level_sums);
  level_sums_note_draws(sums->level_sums, draws);
  const Unseen unseen = unseen_in_run(sums->level_sums, &sums->basis, &result.means, draws);
  const OutOfReach out_of_reach = probes_out_of_reach(&net->probes, beta, largest);
  verdict_on_weights(verdict, &result.weights, tail_index(sums->tail), &net->job);
  verdict_on_probes(verdict, &out_of_reach);
  verdict_on_missed(verdict, sums->level_sums, &unseen, result.observables[OBSERVABLE_ENERGY].error,
                    &net->job);
  nis_add_doubts(&result, &unseen);
  return result;
}

bool lanes_net_estimate(LanesNet *net, int64_t count, LanesEstimates *estimates,
                        LanesError *error) {
  if (count < 2 || net->state.halvings > 0)
    return LANES_FAIL(error, LANES_BAD_INPUT,
                      "estimates need a trained net and at least 2 samples");
  if (!net->has_probes)
    probes_take(net->trainer->sampler, net->trainer->weights, &net->survey, net->job.seed,
                &net->team, &net->probes);
  net->has_probes = true;
  const Layout layout = {count, 1, 1};
  Sums sums = {.tail = tail_create(count),
               .level_sums = level_sums_create(&net->job.model, layout)};
  Verdict verdict = {0};
  const bool finite = draw_all(net, layout, &sums);
  if (finite) {
    const NisResult result = conclude(net, count, &sums, &verdict);
    const Estimate *of = result.observables;
    *estimates = (LanesEstimates){public_form(result.log_z),
                                  public_form(result.entropy),
                                  public_form(of[OBSERVABLE_ENERGY]),
                                  public_form(of[OBSERVABLE_SPECIFIC_HEAT]),
                                  public_form(of[OBSERVABLE_ABS_MAGNETIZATION]),
                                  public_form(of[OBSERVABLE_SUSCEPTIBILITY]),
                                  public_form(of[OBSERVABLE_BINDER]),
                                  weights_ess(&result.weights)};
  }
  level_sums_destroy(sums.level_sums);
  free(sums.tail);
  free(sums.nis);
  return (finite || LANES_FAIL(error, LANES_FAILED, "a sample's log q or energy is not finite")) &&
         (verdict.count == 0 || LANES_FAIL(error, LANES_UNRELIABLE, "%s", verdict.reasons[0]));
}

void lanes_net_draw(LanesNet *net, uint64_t first, LanesTile *tile) {
  const Sampler *sampler = net->trainer->sampler;
  if (!net->work)
    net->work = sampler_work(sampler, false);
  sampler->ops->draw(sampler, net->trainer->weights,
                     &(LanesStream){net->job.seed, LANES_FOR_SAMPLING, first}, tile, net->work);
  if (sampler->model.context)
    own_model_states(&sampler->model, tile->sites, tile->sites);
}
