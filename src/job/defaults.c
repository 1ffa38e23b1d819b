#include "job/defaults.h"

#include "job/sampler_choice.h"
#include "sampler/frontier/site_nets.h"
#include "train/anchors.h"
#include "train/schedule.h"
#include "train/stages.h"
#include "update/hmc.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { DEFAULT_SAMPLES = 100000, DEFAULT_OF_COSTLY = 20000, FEWEST_SAMPLES_A_CHAIN = 100 };
enum { MOST_SITES_TO_TRAIN = 1 << 16, MANY_SITES = 1 << 20 };

/* Enough populations for their scatter to give an error, each large enough to resample well. */
enum {
  POPULATIONS = 64,
  FEWEST_MEMBERS = 128,
  MOST_MEMBERS = 4096,
  MOST_POPULATION_SITES = 1 << 26
};

static const char *const WISHES[] = {
    [WISH_NO] = "false", [WISH_YES] = "true", [WISH_BY_SURVEY] = "auto"};

static int64_t usual_population(const Job *job) {
  const int64_t count = job->sample.count == NO_LIMIT ? DEFAULT_SAMPLES : job->sample.count;
  const int64_t wanted = MIN(MAX(count / POPULATIONS, FEWEST_MEMBERS), MOST_MEMBERS);
  return MAX(MIN(wanted, MOST_POPULATION_SITES / model_sites(&job->model)) / LANES_TILE, 1) *
         LANES_TILE;
}

static char *default_output(const JobSource *source) {
  const char *file = basename(source->name), *dot = strrchr(file, '.');
  const bool has_suffix = dot && dot > file && strcasestr(dot, ".y") == dot;
  return text_of("%s/%.*s", source->folder ? source->folder : "runs",
                 (int)(has_suffix ? dot - file : 255), file);
}

/* Release with free(). NULL if the table's default stands. */
static char *work_out(const JobKey *key, const JobSource *source, const Job *job) {
  const Model *model = &job->model;
  switch (key->offset) {
  case offsetof(Job, model.order):
    return text_of("[[%.*s]]", 3 * model->lattice.dimensions - 2, "0, 0, 0");
  case offsetof(Job, source):
    return text_of("%s", sampler_choice_default(model, source->nets_only).name);
  case offsetof(Job, sampler.bias):
    return job->sampler.type && job->sampler.type->wants_bias
               ? text_of("%s", WISHES[job->sampler.type->wants_bias(model)])
               : NULL;
  case offsetof(Job, sampler.inputs):
    return text_of("%d", site_nets_usual_inputs(model));
  case offsetof(Job, update_options.trajectory):
    return text_of("%g", hmc_usual_trajectory(model));
  case offsetof(Job, train.estimator):
    return job_needs_reinforce(job) ? text_of("reinforce") : NULL;
  case offsetof(Job, train.tempering): /* 1 would leave reparameterization no gradient */
    return job->train.estimator == GRADIENT_PATH ? text_of("1") : NULL;
  case offsetof(Job, train.anneal_steps):
    return text_of("%" PRId64, schedule_usual_annealing(model, &job->train,
                                                        key_applies(key_named("train.grow"), job)));
  case offsetof(Job, sample.population):
    return job_has_net(job) ? NULL : text_of("%" PRId64, usual_population(job));
  case offsetof(Job, measure.correlator):
    return text_of("%s", lattice_wraps(&model->lattice, 0) && !model->graph ? "true" : "false");
  case offsetof(Job, output):
    return default_output(source);
  default:
    return NULL;
  }
}

bool default_text(const JobKey *key, const JobSource *source, const Job *job,
                  char text[KEY_TEXT_BYTES]) {
  char *worked_out = work_out(key, source, job);
  const char *found = worked_out ? worked_out : key_default(key, job);
  snprintf(text, KEY_TEXT_BYTES, "%s", found ? found : "");
  free(worked_out);
  return *text;
}

/* More than the table's default keep the cores busy, but each must stay long enough for errors. */
static int chains_for_cores(const Job *job, int cores) {
  const int usual = job->sample.chains, width = job->update->width;
  int64_t most = (int64_t)key_named("sample.chains")->max;
  if (job->sample.count != NO_LIMIT)
    most = MIN(most, job->sample.count / FEWEST_SAMPLES_A_CHAIN);
  const int busy = CEIL_DIV(usual, width * cores) * width * cores;
  return (int)MAX(MIN(busy, most / width * width), usual);
}

/* Training on more sites than this costs more than resampling does to make up for it. */
static int usual_largest_side(const Job *job) {
  const Stages stages = stages_of(&job->model);
  int k = 0;
  while (k + 1 < stages.count && lattice_sites(&stages.of[k]) > MOST_SITES_TO_TRAIN)
    k++;
  return k > 0 ? lattice_longest_side(&stages.of[k]) : NO_LIMIT;
}

void defaults_complete(const JobSource *source, Job *job) {
  if (job->sample.count == NO_LIMIT && job->sample.time == NO_LIMIT)
    job->sample.count =
        job->measure.partitions.count || (job_has_net(job) && model_sites(&job->model) > MANY_SITES)
            ? DEFAULT_OF_COSTLY
            : DEFAULT_SAMPLES;
  if (!job->given.has[key_find("train.largest_L")] && !source->is_stored && !source->nets_only &&
      job_may_resample(job) && job->train.grow)
    job->train.largest_side = usual_largest_side(job);
  job->train.ends_small = job_trains_small(job);
  const int cores = MAX(source->cores, 1); /* each gets whole tiles */
  if (!job->given.has[key_find("train.batch")])
    job->train.batch = CEIL_DIV(job->train.batch, LANES_TILE * cores) * LANES_TILE * cores;
  if (job->update && !job->given.has[key_find("sample.chains")])
    job->sample.chains = chains_for_cores(job, cores);
  if (!job_has_net(job))
    job->train.time = job->train.target_ess = NO_LIMIT;
  if (job->source == SOURCE_ANNEALING)
    job->train.steps = NO_LIMIT;
}

void defaults_follow_survey(const Survey *survey, Job *job) {
  if (job->chooses_bias)
    job->sampler.bias = survey->is_ordered != 0;
  job->chooses_bias = false;
  if (job->train.anchor_every == AUTOMATIC)
    job->train.anchor_every = anchors_usual_period(&job->model, survey);
}
