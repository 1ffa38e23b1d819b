/* From what the user wrote to a whole job: defaults, and the checks that span several keys. */
#include "job/job.h"

#include "base/base.h"
#include "job/paths.h"
#include "job/settings.h"
#include "update/hmc.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { DEFAULT_SAMPLES = 100000, DEFAULT_WITH_INNER_SUMS = 20000, ANCHOR_EVERY = 4 };

static int line_of(const Settings *settings, const char *name) {
  return settings->keys[key_find(name)].line;
}

/* The first that takes the model. If none does, the check of the very first tells the user why. */
static const char *default_sampler(const Model *model) {
  const SamplerType *const *type = sampler_types;
  while (!(*type)->takes(model))
    if (!*++type)
      return sampler_types[0]->name;
  return (*type)->name;
}

/* No other gradient passes through an average over the lattice's symmetries. */
static bool needs_reinforce(const Job *job) {
  return job->sampler.symmetry & ~SYMMETRY_Z2;
}

/* The defaults that the table cannot state. False if the key has none. */
static bool work_out_default(const JobKey *key, const JobSource *source, const Job *job,
                             char text[KEY_TEXT_BYTES]) {
  if (key->kind == KEY_SAMPLER) {
    snprintf(text, KEY_TEXT_BYTES, "%s", default_sampler(&job->model));
  } else if (key->offset == offsetof(Job, output)) {
    const char *file = basename(source->name), *dot = strrchr(file, '.');
    const bool has_suffix = dot && dot > file && strcasestr(dot, ".y") == dot;
    snprintf(text, KEY_TEXT_BYTES, "%s/%.*s", source->folder ? source->folder : "runs",
             (int)(has_suffix ? dot - file : 255), file);
  } else if (key->offset == offsetof(Job, sampler.bias)) {
    const SamplerType *type = job->sampler.type;
    snprintf(text, KEY_TEXT_BYTES, "%s",
             (type && type->wants_bias ? type->wants_bias : lanes_is_ordered)(&job->model)
                 ? "true"
                 : "false");
  } else if (key->offset == offsetof(Job, train.anchor_every)) {
    const bool has_phases =
        lanes_is_first_order(&job->model) || (job->model.states && lanes_is_ordered(&job->model));
    snprintf(text, KEY_TEXT_BYTES, "%d", has_phases ? ANCHOR_EVERY : 0);
  } else if (key->offset == offsetof(Job, train.estimator) && needs_reinforce(job)) {
    snprintf(text, KEY_TEXT_BYTES, "reinforce");
  } else if (key->offset == offsetof(Job, train.tempering) &&
             job->train.estimator == GRADIENT_PATH) {
    snprintf(text, KEY_TEXT_BYTES, "1"); /* which would leave reparameterization no gradient */
  } else if (key->offset == offsetof(Job, chain_options.trajectory)) {
    snprintf(text, KEY_TEXT_BYTES, "%g", hmc_usual_trajectory(&job->model));
  } else if (key_default(key, job)) {
    snprintf(text, KEY_TEXT_BYTES, "%s", key_default(key, job));
  } else {
    return false;
  }
  return true;
}

/* Whether an owner "model sampler" only refines the default of that sampler. */
static bool is_listed_alone(const JobKey *key, const char *owner) {
  const char *space = strchr(owner, ' ');
  for (const KeyDefault *entry = key->owners; space && entry->owner; entry++)
    if (strcmp(entry->owner, space + 1) == 0)
      return true;
  return false;
}

/* Each item of a list of partitions may be a path. */
static bool expand_items(const char *typed, char list[KEY_TEXT_BYTES], LanesError *error) {
  char items[KEY_TEXT_BYTES], path[KEY_TEXT_BYTES], *rest = items;
  snprintf(items, sizeof items, "%s", typed);
  *list = '\0';
  for (const char *item = NULL; (item = key_next_item(&rest));) {
    if (!path_expand(item, path, error))
      return false;
    if (strpbrk(path, ",[]"))
      return LANES_FAIL(error, LANES_BAD_INPUT, "the path %s has a comma or a bracket", path);
    append(list, KEY_TEXT_BYTES, "%s%s", *list ? ", " : "", path);
  }
  return true;
}

static bool parse_setting(const Setting *setting, const JobSource *source, Job *job,
                          LanesError *error) {
  const JobKey *key = setting->key;
  if (source->is_stored || (key->kind != KEY_PATH && key->kind != KEY_PARTITIONS))
    return key_parse(key, setting->text, job, error);
  char expanded[KEY_TEXT_BYTES];
  return (key->kind == KEY_PATH ? path_expand : expand_items)(setting->text, expanded, error) &&
         key_parse(key, expanded, job, error);
}

static bool resolve_key(const Settings *settings, int k, const JobSource *source, Job *job,
                        LanesError *error) {
  const Setting *setting = &settings->keys[k];
  const JobKey *key = setting->line != NOT_GIVEN ? setting->key : &job_keys[k];
  char fallback[KEY_TEXT_BYTES];
  /* One file may serve a net and a chain, so a chain checks the train keys and then drops them. */
  Job dropped;
  if (job->chain && key_is_in(key, "train") && setting->line != NOT_GIVEN) {
    job->ignores_train = true;
    dropped = *job;
    job = &dropped;
  } else if (!key_applies(key, job)) {
    char owners[128] = "";
    for (const KeyDefault *entry = key->owners; entry->owner; entry++)
      if (!is_listed_alone(key, entry->owner))
        append(owners, sizeof owners, "%s%s", *owners ? ", " : "", entry->owner);
    return setting->line == NOT_GIVEN ||
           REFUSE(settings, setting->line, error, "%s belongs only to %s", key->name,
                  job->chain && key_is_for_nets(key) ? "neural samplers" : owners);
  }
  if (setting->line != NOT_GIVEN)
    job->given |= UINT64_C(1) << k;
  else if (!work_out_default(key, source, job, fallback))
    return REFUSE(settings, line_of(settings, "model.name"), error, "%s is missing", key->name);
  return (setting->line != NOT_GIVEN ? parse_setting(setting, source, job, error)
                                     : key_parse(key, fallback, job, error)) ||
         REFUSE(settings, setting->line, error, "%s: %s", key->name, error->message);
}

static bool check_couplings(const Settings *settings, const JobSource *source, const Model *model,
                            LanesError *error) {
  const int line = line_of(settings, "model.lambda");
  if (model_is_field(model) && isnan(model->m2) == (model->kappa == NO_LIMIT))
    return REFUSE(settings, line, error,
                  "%s takes either model.m2 or, in the hopping form, model.kappa",
                  model->type->name);
  const char *cause = model->type->divergence ? model->type->divergence(model) : NULL;
  if (cause)
    return REFUSE(settings, line, error, "Z diverges: %s", cause);
  return source->is_stored || model->type != &phi4_type || field_fits_floats(model) ||
         REFUSE(settings, line, error,
                "at these couplings the field is over a million times as large as a site's "
                "fluctuations, which single precision cannot hold; raise model.lambda");
}

/* Adds to the message the samplers that would do. Always false. */
static bool offer_samplers(const JobSource *source, const Model *model, LanesError *error) {
  char names[128] = "";
  for (const SamplerType *const *type = sampler_types; *type; type++)
    if ((*type)->takes(model))
      append(names, sizeof names, ", %s", (*type)->name);
  for (const UpdateType *const *type = update_types; *type && !source->nets_only; type++)
    if ((*type)->for_fields == model_is_field(model))
      append(names, sizeof names, ", %s", (*type)->name);
  append(error->message, sizeof error->message, ". Samplers that take %s at L = %d: %s",
         model->type->name, lattice_side(&model->lattice), *names ? names + 2 : "none");
  return false;
}

static bool resolve_sampler(const Settings *settings, int k, const JobSource *source, Job *job,
                            LanesError *error) {
  const Setting *setting = &settings->keys[k];
  const int line = setting->line ? setting->line : line_of(settings, "model.L");
  const bool is_known = resolve_key(settings, k, source, job, error);
  const bool is_field = model_is_field(&job->model);
  if (source->nets_only && (!is_known || job->chain))
    settings_complain(settings, line, error, "sampler.name: '%.80s' is not a net%s", setting->text,
                      is_known ? ", and Markov chains need the lanes command" : "");
  else if (!is_known)
    return false;
  else if (job->chain ? job->chain->for_fields == is_field
                      : source->is_stored || job->sampler.type->takes(&job->model))
    return true; /* a stored run opens even if its sampler has since become more choosy */
  else
    settings_complain(settings, line, error, "%s%s needs %s",
                      setting->line ? "" : "no net takes this model: ", job_sampler_name(job),
                      !job->chain ? job->sampler.type->needs
                      : is_field  ? "a model of spins"
                                  : "phi4");
  return offer_samplers(source, &job->model, error);
}

static bool check_combinations(const Settings *settings, const Job *job, LanesError *error) {
  if (lattice_side(&job->model.lattice) % job->sampler.translation_step != 0)
    return REFUSE(settings, line_of(settings, "sampler.translation_step"), error,
                  "sampler.translation_step must divide model.L = %d",
                  lattice_side(&job->model.lattice));
  if (job->train.steps > 0 && job->train.anneal_steps > job->train.steps)
    return REFUSE(settings, line_of(settings, "train.anneal_steps"), error,
                  "train.anneal_steps is more than train.steps, so beta would never be reached");
  const char *objection =
      job->sampler.type->objection ? job->sampler.type->objection(&job->sampler) : NULL;
  if (objection)
    return REFUSE(settings, line_of(settings, "sampler.name"), error, "for %s, %s",
                  job->sampler.type->name, objection);
  return job->train.estimator == GRADIENT_REINFORCE || !needs_reinforce(job) ||
         REFUSE(settings, line_of(settings, "sampler.symmetry"), error,
                "averages over the lattice's symmetries need train.gradient: reinforce");
}

/* A path from the command line can be any bytes, but a stored job is UTF-8. */
static bool can_be_stored(const Job *job, LanesError *error) {
  char *text = job_to_yaml(job);
  const bool ok = text != NULL;
  free(text);
  return ok || LANES_FAIL(error, LANES_BAD_INPUT, "a path in the job is not valid UTF-8");
}

bool settings_resolve(const Settings *settings, const JobSource *source, Job *job,
                      LanesError *error) {
  memset(job, 0, sizeof *job);
  job->model.beta = 1; /* of a field */
  job->measure.inner_samples = NO_LIMIT;
  for (int k = 0; k < job_key_count; k++) {
    if (source->model && key_is_in(&job_keys[k], "model")) {
      job->model = *source->model;
      if (settings->keys[k].line != NOT_GIVEN)
        return REFUSE(settings, settings->keys[k].line, error, "the model is given twice");
      continue;
    }
    const bool ok = job_keys[k].kind == KEY_SAMPLER /* later defaults need both to be sound */
                        ? check_couplings(settings, source, &job->model, error) &&
                              resolve_sampler(settings, k, source, job, error)
                        : resolve_key(settings, k, source, job, error);
    if (!ok)
      return false;
  }
  if (job->sample.count == NO_LIMIT && job->sample.time == NO_LIMIT)
    job->sample.count = job->measure.partitions.count ? DEFAULT_WITH_INNER_SUMS : DEFAULT_SAMPLES;
  const int cores = MAX(source->cores, 1);
  if (line_of(settings, "train.batch") == NOT_GIVEN) /* whole tiles for every core */
    job->train.batch = CEIL_DIV(job->train.batch, LANES_TILE * cores) * LANES_TILE * cores;
  if (line_of(settings, "sample.chains") == NOT_GIVEN)
    job->sample.chains = CEIL_DIV(job->sample.chains, cores) * cores;
  if (job->chain)
    job->train.time = job->train.target_ess = NO_LIMIT;
  if (job->measure.inner_samples != NO_LIMIT && job->measure.inner_samples % 2)
    return REFUSE(settings, line_of(settings, "measure.inner_samples"), error,
                  "measure.inner_samples must be even");
  if (job->chain && job->measure.partitions.count > 0)
    return REFUSE(settings, line_of(settings, "measure.mutual_information"), error,
                  "mutual information needs ln Z, which %s cannot give; use a net",
                  job->chain->name);
  return (job->chain || check_combinations(settings, job, error)) && can_be_stored(job, error);
}

static bool read_file(JobSource *source, LanesError *error) {
  source->text = read_file_start(source->name, JOB_MAX_BYTES + 1, &source->length);
  return source->text ||
         LANES_FAIL(error, LANES_BAD_INPUT, "cannot read %s: %s", source->name, strerror(errno));
}

static bool read_settings(const JobSource *source, Settings *settings, LanesError *error) {
  if (source->length > JOB_MAX_BYTES)
    return LANES_FAIL(error, LANES_BAD_INPUT, "%s: a job file may be at most 1 MiB", source->name);
  bool ok = settings_read_yaml(settings, source->text, source->length, error);
  if (!ok && memmem(source->text, source->length, "\u00a0", strlen("\u00a0")))
    append(error->message, sizeof error->message,
           " (the file has no-break spaces, which YAML does not count as spaces)");
  for (int i = 0; ok && i < source->override_count; i++)
    ok = settings_override(settings, source->overrides[i], error);
  return ok;
}

Settings *settings_load(const JobSource *source, LanesError *error) {
  JobSource whole = *source;
  if (!source->text && !read_file(&whole, error))
    return NULL;
  Settings *settings = NEW(Settings, 1);
  settings->file = source->name;
  if (!read_settings(&whole, settings, error)) {
    settings_destroy(settings);
    settings = NULL;
  }
  if (!source->text)
    free((void *)whole.text);
  return settings;
}

bool job_load(const JobSource *source, Job *job, LanesError *error) {
  Settings *settings = settings_load(source, error);
  if (!settings)
    return false;
  const bool ok = settings->scan_count == 0
                      ? settings_resolve(settings, source, job, error)
                      : REFUSE(settings, settings->scan_line, error,
                               "this command takes no scan; add --set scan=none");
  settings_destroy(settings);
  return ok;
}

bool job_parse_resolved(const char *name, const char *text, Job *job, LanesError *error) {
  return job_load(
      &(JobSource){.name = name, .text = text, .length = strlen(text), .is_stored = true}, job,
      error);
}

/* The inner sums gain nothing from a higher ESS, as they take eight samples in any case. */
TrainOptions job_conditional_training(const Job *job) {
  bool has_weights = false; /* a chessboard cuts every bond, and is all heat bath */
  for (int k = 0; k < job->measure.partitions.count; k++)
    has_weights |= job->measure.partitions.of[k].kind != PARTITION_CHESSBOARD;
  return (TrainOptions){
      .steps = has_weights ? job->measure.train_steps : 0,
      .time = NO_LIMIT,
      .target_ess = 0.9,
      .batch = MAX(CEIL_DIV(job->train.batch, LANES_TILE), 4) * LANES_TILE,
      .learning_rate = 0.005,
      .tempering = 0.5,
      .warmup_steps = 50,
  };
}
