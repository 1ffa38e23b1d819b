#include "source/net.h"

#include "sampler/masked/conditional.h"
#include "source/drawer.h"
#include "source/resampling/resampling.h"
#include "survey/probing.h"

#include <inttypes.h>

enum { MAX_WEIGHTS = 1 << 28 };

typedef struct {
  Source source;
  Trainer *trainers[PREPARE_CONDITIONAL + 1]; /* each with its sampler; the second may be NULL */
  Model trained;

  /* The rest is made when sampling needs it. */
  Sampler *whole; /* on the job's lattice */
  LanesRow *whole_weights;
  Drawer *drawer;
  Resampling *resampling;
} Net;

Trainer *source_trainer(const Source *source) {
  return source->ops == &net_ops ? ((const Net *)source)->trainers[PREPARE_MAIN] : NULL;
}

/* Takes over the sampler. */
static bool add_needs(Sampler *sampler, const TrainOptions *options, const Team *team,
                      SourceNeeds *needs) {
  needs->weights += (double)sampler->weight_rows * LANES_TILE;
  if (needs->weights <= MAX_WEIGHTS) {
    const size_t state = optimizer_state_rows(sampler, options->optimizer);
    needs->memory += trainer_bytes(sampler, options, team->threads);
    needs->checkpoint += (double)(sampler->weight_rows + state) * sizeof(LanesRow);
  }
  sampler_destroy(sampler);
  return needs->weights <= MAX_WEIGHTS;
}

/* Until the pilot has decided, it may be either way. */
static void add_sampling_needs(const Job *job, const Team *team, SourceNeeds *needs) {
  SourceNeeds resampled = {0};
  if (job_may_resample(job))
    resampling_add_needs(job, team, &resampled);
  Sampler *sampler = sampler_create(&job->model, &job->sampler);
  const double plain = job_must_resample(job) ? 0
                                              : drawer_bytes(sampler, team->threads) *
                                                    (1 + (job->measure.partitions.count > 0));
  sampler_destroy(sampler);
  needs->memory += fmax(plain, resampled.memory);
  needs->part += resampled.part;
}

static bool find_needs(const Job *job, const Team *team, double table_bytes, SourceNeeds *needs,
                       LanesError *error) {
  const TrainOptions conditional = job_conditional_training(job);
  (void)table_bytes;
  *needs = (SourceNeeds){0};
  const Model trained = job_trained_model(job);
  if (!add_needs(sampler_create(&trained, &job->sampler), &job->train, team, needs))
    return LANES_FAIL(error, LANES_BAD_INPUT,
                      "a net for %s is too large: %s would have %.0f weights, and the limit is "
                      "%.0f. Lower sampler.width or sampler.depth, or set sampler.name to another "
                      "net or to a Markov chain",
                      lattice_text(&job->model.lattice).text, job->sampler.type->name,
                      needs->weights, (double)MAX_WEIGHTS);
  add_sampling_needs(job, team, needs);
  return job->measure.partitions.count == 0 ||
         add_needs(conditional_create(&job->model, &job->measure.partitions), &conditional, team,
                   needs) ||
         LANES_FAIL(error, LANES_BAD_INPUT,
                    "the nets for mutual information would have %.0f weights, and the limit is "
                    "%.0f. Lower model.L, or ask for fewer partitions",
                    needs->weights, (double)MAX_WEIGHTS);
}

static int64_t granule(const Job *job) {
  return job_is_resampled(job) ? (int64_t)job->resampled.population : LANES_TILE;
}

GrowthTarget net_growth_target(const RunRecord *record, const Model *trained) {
  return (GrowthTarget){trained, &record->job.sampler, &record->survey,
                        model_sites(&record->job.model)};
}

static Source *create(RunRecord *record, const Team *team) {
  const Job *job = &record->job;
  const TrainOptions options = job_conditional_training(job);
  Net *net = NEW(Net, 1);
  net->source = (Source){&net_ops, record, team};
  net->trained = job_trained_model(job);
  net->trainers[PREPARE_MAIN] = growth_start(net_growth_target(record, &net->trained), &job->train,
                                             &record->training, job->seed, team);
  if (job->measure.partitions.count > 0)
    net->trainers[PREPARE_CONDITIONAL] = trainer_create(
        conditional_create(&job->model, &job->measure.partitions), &options, &record->conditional,
        &record->survey, model_sites(&job->model), job->seed, team);
  return &net->source;
}

static void forget_sampling(Net *net) {
  drawer_destroy(net->drawer);
  resampling_destroy(net->resampling);
  sampler_destroy(net->whole);
  free(net->whole_weights);
  net->drawer = NULL;
  net->resampling = NULL;
  net->whole = NULL;
  net->whole_weights = NULL;
}

static Resampling *resampling_of(Source *source) {
  Net *net = (Net *)source;
  if (!net->resampling)
    net->resampling = resampling_create(source->record, source_trainer(source));
  return net->resampling;
}

typedef struct {
  const Sampler *sampler;
  const LanesRow *weights;
} TrainedNet;

/* That which draws whole configurations: on the job's lattice, unless the run resamples. */
static TrainedNet plain_net(Source *source) {
  Net *net = (Net *)source;
  const Job *job = &source->record->job;
  const Trainer *trainer = source_trainer(source);
  if (job_is_resampled(job) || model_sites(&net->trained) == model_sites(&job->model))
    return (TrainedNet){trainer->sampler, trainer->weights};
  if (!net->whole) {
    net->whole = sampler_create(&job->model, &job->sampler);
    net->whole_weights = NEW(LanesRow, net->whole->weight_rows);
    sampler_take_weights(net->whole, net->whole_weights, trainer->sampler, trainer->weights);
  }
  return (TrainedNet){net->whole, net->whole_weights};
}

static void destroy(Source *source) {
  Net *net = (Net *)source;
  forget_sampling(net);
  for (Preparation k = 0; k <= PREPARE_CONDITIONAL; k++)
    trainer_destroy_with_sampler(net->trainers[k]);
  free(net);
}

static const RowShape WEIGHT_ROW = {STORE_FLOAT, .width = LANES_TILE};

StateArray net_weights_array(const Sampler *sampler, LanesRow *weights) {
  return (StateArray){"weights", WEIGHT_ROW, sampler->weight_rows, weights};
}

static StateArray optimizer_array(const char *name, const Optimizer *optimizer) {
  return (StateArray){name, WEIGHT_ROW, optimizer->state_rows, optimizer->state};
}

static StateArrays list_arrays(Source *source, StatePlace place) {
  const Trainer *own = source_trainer(source),
                *conditional = ((Net *)source)->trainers[PREPARE_CONDITIONAL];
  StateArrays arrays = {0};
  if (place == IN_PART)
    return job_is_resampled(&source->record->job) ? resampling_arrays(resampling_of(source))
                                                  : arrays;
  state_arrays_add(&arrays, net_weights_array(own->sampler, own->weights));
  state_arrays_add(&arrays, optimizer_array("optimizer", &own->optimizer));
  if (conditional) {
    state_arrays_add(&arrays,
                     (StateArray){"conditional_weights", WEIGHT_ROW,
                                  conditional->sampler->weight_rows, conditional->weights});
    state_arrays_add(&arrays, optimizer_array("conditional_optimizer", &conditional->optimizer));
  }
  return arrays;
}

/* Nothing changes once it draws. */
static bool gather(Source *source, LanesError *error) {
  Net *net = (Net *)source;
  bool ok = true;
  for (Preparation k = 0; ok && !net->drawer && !net->resampling && k <= PREPARE_CONDITIONAL; k++)
    ok = !net->trainers[k] || trainer_collect(net->trainers[k], error);
  return ok;
}

static void scatter(Source *source) {
  const StateArrays arrays = list_arrays(source, IN_CHECKPOINT);
  for (int k = 0; k < arrays.count; k++)
    team_broadcast(source->team, arrays.of[k].data, arrays.of[k].rows * sizeof(LanesRow));
  if (job_is_resampled(&source->record->job))
    resampling_share_plan(resampling_of(source));
}

static bool evaluate(Source *source, Preparation which, LanesError *error) {
  return trainer_evaluate(((Net *)source)->trainers[which], error);
}

static void advance(Source *source, Preparation which) {
  Net *net = (Net *)source;
  forget_sampling(net);
  growth_advance(net_growth_target(source->record, &net->trained), &net->trainers[which]);
}

static SourceText describe(const Source *source, Preparation which, bool has_ended) {
  const Trainer *trainer = ((const Net *)source)->trainers[which];
  const TrainState *state = trainer->state;
  const char *label = which == PREPARE_CONDITIONAL ? " conditional nets" : "";
  const double ess = state->ess > 0 ? state->ess : weights_ess(&trainer->batch);
  SourceText line = {""};
  if (has_ended) {
    append(line.text, sizeof line.text, "trained%s: %" PRId64 " steps in %s, ESS %.3f", label,
           state->step, duration_text(state->seconds).text, ess);
    return line;
  }
  append(line.text, sizeof line.text, "train%s: ", label);
  if (state->halvings > 0 || state->stage_step > 0)
    append(line.text, sizeof line.text, "L = %d of %d, ",
           lattice_longest_side(&trainer->sampler->model.lattice),
           lattice_longest_side(&((const Net *)source)->trained.lattice));
  append(line.text, sizeof line.text, "step %" PRId64 ", var(log w) %.3g, ESS %.3f", state->step,
         weights_variance(&trainer->batch), ess);
  return line;
}

static void probe(Source *source, Probes *probes) {
  const TrainedNet net = plain_net(source);
  probes_take(net.sampler, net.weights, &source->record->survey, source->record->job.seed,
              source->team, probes);
}

/* Its first samples. */
static void take_examples(Source *source, int count, float *examples) {
  const TrainedNet net = plain_net(source);
  const Sampler *sampler = net.sampler;
  const int sites = model_sites(&sampler->model);
  LanesTile tile = {.sites = NEW(LanesRow, sites)};
  void *work = sampler_work(sampler, false);
  sampler->ops->draw(sampler, net.weights,
                     &(LanesStream){source->record->job.seed, LANES_FOR_SAMPLING, 0}, &tile, work);
  for (int i = 0; i < count * sites; i++)
    examples[i] = tile.sites[i % sites].lane[i / sites];
  free(work);
  free(tile.sites);
}

static double work_on(Source *source, SampleRange range) {
  const Job *job = &source->record->job;
  const bool is_pilot = range.count == 0;
  if (!job_is_resampled(job) && !(is_pilot && job_may_resample(job)))
    return 1;
  return resampling_work_on(resampling_of(source), range);
}

static bool save_work(Source *source, const Claim *claim, LanesError *error) {
  return resampling_save(resampling_of(source), claim, error);
}

static bool draw_plainly(Source *source, int64_t first, int64_t count, const SampleTable *table,
                         int64_t row) {
  Net *net = (Net *)source;
  const Team *team = source->team;
  const Job *job = &source->record->job;
  const Trainer *conditional = net->trainers[PREPARE_CONDITIONAL];
  if (!net->drawer) {
    const TrainedNet own = plain_net(source);
    net->drawer = drawer_create(own.sampler, own.weights, job, team->threads);
    if (conditional)
      drawer_add_inner_sums(net->drawer, job, conditional->sampler, conditional->weights);
  }
  const int64_t start = team_share(team, team->rank, count),
                end = team_share(team, team->rank + 1, count);
  return drawer_fill(net->drawer, first + start, end - start, table, row);
}

static bool fill(Source *source, int64_t first, int64_t count, const SampleTable *table,
                 int64_t row, LanesError *error) {
  const bool is_finite = job_is_resampled(&source->record->job)
                             ? resampling_hand_out(resampling_of(source), table, row)
                             : draw_plainly(source, first, count, table, row);
  return team_agree(source->team,
                    is_finite ||
                        LANES_FAIL(error, LANES_FAILED, "the net gave a log q that is not finite"),
                    error);
}

const SourceOps net_ops = {
    .step_name = "training step",
    .steps_name = "training steps",
    .needs = find_needs,
    .granule = granule,
    .create = create,
    .destroy = destroy,
    .arrays = list_arrays,
    .gather = gather,
    .scatter = scatter,
    .evaluate = evaluate,
    .advance = advance,
    .describe = describe,
    .probe = probe,
    .examples = take_examples,
    .work_on = work_on,
    .save_work = save_work,
    .fill = fill,
};
