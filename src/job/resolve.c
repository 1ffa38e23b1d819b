/* From what the user wrote to a whole job, with the checks that span several keys. */
#include "job/defaults.h"
#include "job/graph_source.h"
#include "job/paths.h"
#include "job/sampler_choice.h"
#include "job/settings.h"
#include "sampler/averaged.h"

#include <stdio.h>
#include <string.h>

static int line_of(const Settings *settings, const char *name) {
  return settings->keys[key_find(name)].line;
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
  if (source->is_stored ||
      (key->kind != KEY_PATH && key->kind != KEY_COUPLINGS && key->kind != KEY_PARTITIONS))
    return key_parse(key, setting->text, job, error);
  char expanded[KEY_TEXT_BYTES];
  return (key->kind == KEY_PARTITIONS ? expand_items : path_expand)(setting->text, expanded,
                                                                    error) &&
         key_parse(key, expanded, job, error);
}

/* A term with no clusters is often a slip in the name of another. */
static bool refuse_missing(const Settings *settings, const JobKey *key, const Job *job,
                           LanesError *error) {
  if (key->offset == offsetof(Job, model.disorder.sign))
    return REFUSE(settings, line_of(settings, "model.couplings"), error,
                  "model.couplings is taken for a file, as it is not gaussian or bimodal. Files "
                  "come with either sign, so set model.sign: minus means E = -sum J s s' - sum h "
                  "s, and plus its negative");
  if (key->kind != KEY_CLUSTERS)
    return REFUSE(settings, line_of(settings, "model.name"), error, "%s is missing", key->name);
  char others[MAX_TERMS * (TERM_NAME_BYTES + 2)] = "";
  for (int term = 0; term < settings->term_count; term++)
    if (term != key->term)
      append(others, sizeof others, "%s%s", *others ? ", " : "; the other terms are ",
             settings->terms[term].name);
  return REFUSE(settings, settings->terms[key->term].line, error, "%s is missing%s",
                key_name(key, job).text, others);
}

static bool resolve_key(const Settings *settings, int k, const JobSource *source, Job *job,
                        LanesError *error) {
  const Setting *setting = &settings->keys[k];
  const bool is_written = setting->line != NOT_GIVEN;
  const JobKey *key = is_written ? setting->key : &job_keys[k];
  char text[KEY_TEXT_BYTES];
  /* One file may serve any sampler: without a net, train keys are checked and then dropped. */
  Job dropped;
  if (!job_has_net(job) && key_is_in(key, "train") && is_written) {
    job->ignores_train = true;
    dropped = *job;
    job = &dropped;
  } else if (!key_applies(key, job)) {
    if (!is_written)
      return true;
    key_list_owners(key, job, text, sizeof text);
    return REFUSE(settings, setting->line, error, "%s belongs only to %.400s", key->name, text);
  }
  job->given.has[k] = is_written && !(key->has_auto && strcasecmp(setting->text, "auto") == 0);
  if (!job->given.has[k] && !default_text(key, source, job, text))
    return refuse_missing(settings, key, job, error);
  return (job->given.has[k] ? parse_setting(setting, source, job, error)
                            : key_parse(key, text, job, error)) ||
         REFUSE(settings, setting->line, error, "%s: %s", key->name, error->message);
}

static bool check_lattice(const Settings *settings, const Lattice *lattice, int dimensions,
                          LanesError *error) {
  const Setting *sides = &settings->keys[key_find("model.L")];
  if (line_of(settings, "model.dimensions") != NOT_GIVEN && dimensions != lattice->dimensions)
    return REFUSE(settings, sides->line, error,
                  "model.shape has %d dimensions, and model.dimensions is %d", lattice->dimensions,
                  dimensions);
  if (lattice->kind == LATTICE_TRIANGULAR && lattice->dimensions != 2)
    return REFUSE(settings, line_of(settings, "model.lattice"), error,
                  "the triangular lattice needs 2 dimensions");
  for (int axis = 0; axis < lattice->dimensions; axis++)
    if (lattice_wraps(lattice, axis) && lattice->side[axis] < SHORTEST_PERIODIC_SIDE)
      return REFUSE(settings, sides->line, error,
                    "%s: %d is out of range; a periodic side must be from %d to %d, or its bonds "
                    "would be double",
                    sides->key->name, lattice->side[axis], SHORTEST_PERIODIC_SIDE, MAX_SIDE);
  const double sites = (double)lattice->side[0] * lattice->side[1] * lattice->side[2];
  return sites <= MAX_SITES ||
         REFUSE(settings, sides->line, error, "the lattice has %.0f sites, and the limit is %d",
                sites, MAX_SITES);
}

/* The keys from `first` up to `end`. */
static bool resolve_keys(const Settings *settings, int first, int end, const JobSource *source,
                         Job *job, LanesError *error) {
  bool ok = true;
  for (int k = first; ok && k < end; k++)
    ok = resolve_key(settings, k, source, job, error);
  return ok;
}

static void name_terms(const Settings *settings, Model *model) {
  for (int term = 0; term < settings->term_count; term++)
    terms_add(&model->terms, settings->terms[term].name, 0);
}

static bool prepare_model(const Settings *settings, const JobSource *source, Model *model,
                          LanesError *error) {
  const Objection objection = model_prepare(model);
  return !objection.cause || (source->is_stored && objection.spares_stored_runs) ||
         REFUSE(settings, line_of(settings, objection.key), error, "%s", objection.cause);
}

/* A file of couplings with no size is a graph. */
static bool resolve_kind(const Settings *settings, const JobSource *source, Job *job,
                         LanesError *error) {
  if (!resolve_key(settings, key_find("model.name"), source, job, error) ||
      !resolve_key(settings, key_find("model.couplings"), source, job, error))
    return false;
  if (job->model.disorder.kind == DISORDER_FILE && line_of(settings, "model.L") == NOT_GIVEN)
    job->model.lattice = (Lattice){1, {1, 1, 1}, LATTICE_GRAPH, BOUNDARY_OPEN};
  return resolve_key(settings, key_find("model.dimensions"), source, job, error);
}

static bool resolve_graph(const Settings *settings, const JobSource *source, Job *job,
                          LanesError *error) {
  return !job->model.disorder.kind ||
         (resolve_key(settings, key_find("output"), source, job, error) &&
          (graph_source_find(source, job->output, &job->model, error) ||
           REFUSE(settings, line_of(settings, "model.couplings"), error, "model.couplings: %s",
                  error->message)));
}

static bool resolve_model(const Settings *settings, const JobSource *source, Job *job,
                          LanesError *error) {
  const int sides = key_find("model.L"), couplings = key_find("model.boundary") + 1,
            end = key_find("sampler.name");
  Model *model = &job->model;
  if (!resolve_kind(settings, source, job, error))
    return false;
  const int dimensions = model->lattice.dimensions;
  name_terms(settings, model);
  /* A key of another model tells more than the one that is missing because of it. */
  for (int k = couplings; k < end; k++)
    if (!key_applies(&job_keys[k], job) && !resolve_key(settings, k, source, job, error))
      return false;
  if (!resolve_keys(settings, sides, couplings, source, job, error) ||
      !check_lattice(settings, &model->lattice, dimensions, error) ||
      !resolve_keys(settings, couplings, end, source, job, error) ||
      !resolve_graph(settings, source, job, error))
    return false;
  return prepare_model(settings, source, model, error);
}

/* The job may only describe it, by values, terms and order. */
static bool resolve_given_model(const Settings *settings, const JobSource *source, Job *job,
                                LanesError *error) {
  job->model = *source->model;
  name_terms(settings, &job->model);
  for (int k = 0; k < key_find("sampler.name"); k++) {
    const int line = settings->keys[k].line;
    const unsigned taken_as = job_keys[k].taken_as;
    if (line != NOT_GIVEN && (!(taken_as & ~TAKES_BETA) || settings->term_count == 0))
      return REFUSE(settings, line, error,
                    "the model is given twice; the job may add only model.terms, and with them "
                    "model.values and model.order");
    if ((line != NOT_GIVEN || taken_as == TAKES_TERMS) &&
        !resolve_key(settings, k, source, job, error))
      return false;
  }
  return prepare_model(settings, source, &job->model, error);
}

/* Adds to the message the samplers that would do. Always false. */
static bool offer_samplers(const JobSource *source, const Model *model, LanesError *error) {
  char names[256] = "";
  SamplerChoice choice;
  for (int k = 0; (choice = sampler_choice(k)).name; k++)
    if ((choice.net || !source->nets_only) && sampler_choice_takes(choice, model))
      append(names, sizeof names, ", %s", choice.name);
  append(error->message, sizeof error->message, ". Samplers that take %s at %s: %s",
         model->type->name, lattice_text(&model->lattice).text, *names ? names + 2 : "none");
  return false;
}

/* Whether the job has keys that only a net can serve, and there is one for its model. */
static bool asks_for_net(const Settings *settings, const Model *model) {
  bool asks = line_of(settings, "measure.mutual_information") != NOT_GIVEN;
  for (int k = 0; k < job_key_count; k++)
    asks |= settings->keys[k].line != NOT_GIVEN && key_is_for_nets(&job_keys[k]);
  return asks && sampler_choice_takes(sampler_choice_default(model, true), model);
}

static bool resolve_sampler(const Settings *settings, const JobSource *source, Job *job,
                            LanesError *error) {
  const int k = key_find("sampler.name");
  const Setting *setting = &settings->keys[k];
  const int line = setting->line ? setting->line : line_of(settings, "model.L");
  JobSource narrowed = *source;
  narrowed.nets_only |= asks_for_net(settings, &job->model);
  const bool is_known = resolve_key(settings, k, &narrowed, job, error);
  const SamplerChoice choice = sampler_choice_of(job);
  if (source->nets_only && !choice.net)
    settings_complain(settings, line, error, "sampler.name: '%.80s' is not a net%s", setting->text,
                      is_known ? ", and other samplers need the lanes command" : "");
  else if (!is_known)
    return false;
  else if (source->is_stored || sampler_choice_takes(choice, &job->model))
    return true; /* a stored run opens even if its sampler has since become more choosy */
  else
    settings_complain(settings, line, error, "%s%s needs %s",
                      setting->line ? "" : "no net takes this model: ", choice.name,
                      choice.net ? choice.net->needs : choice.update->needs);
  return offer_samplers(source, &job->model, error);
}

static bool check_net(const Settings *settings, const Job *job, LanesError *error) {
  const Model trained = job_trained_model(job);
  const char *objection = averaged_objection(&job->model, &job->sampler);
  if (!objection && averaged_objection(&trained, &job->sampler))
    return REFUSE(settings, line_of(settings, "train.largest_L"), error,
                  "sampler.symmetry and its step do not fit the lattice %s, where train.largest_L "
                  "ends growth",
                  lattice_shape_text(&trained.lattice).text);
  if (objection)
    return REFUSE(settings,
                  line_of(settings, strstr(objection, "translation_step")
                                        ? "sampler.translation_step"
                                        : "sampler.symmetry"),
                  error, "%s", objection);
  if (job->sample.population > 0 && (objection = job_resampling_objection(job)))
    return REFUSE(settings, line_of(settings, "sample.population"), error,
                  "sample.population needs %s", objection);
  if (job->train.steps > 0 && job->train.anneal_steps > job->train.steps)
    return REFUSE(settings, line_of(settings, "train.anneal_steps"), error,
                  "train.anneal_steps is more than train.steps, so beta would never be reached");
  objection = job->sampler.type->objection ? job->sampler.type->objection(&job->sampler) : NULL;
  if (objection)
    return REFUSE(settings, line_of(settings, "sampler.name"), error, "for %s, %s",
                  job->sampler.type->name, objection);
  return job->train.estimator == GRADIENT_REINFORCE || !job_needs_reinforce(job) ||
         REFUSE(settings, line_of(settings, "sampler.symmetry"), error,
                "averages over the lattice's symmetries need train.gradient: reinforce");
}

static bool check_measures(const Settings *settings, const Job *job, LanesError *error) {
  if (job->measure.inner_samples != NO_LIMIT && job->measure.inner_samples % 2)
    return REFUSE(settings, line_of(settings, "measure.inner_samples"), error,
                  "measure.inner_samples must be even");
  if (job->model.graph && job->measure.partitions.count > 0)
    return REFUSE(settings, line_of(settings, "measure.mutual_information"), error,
                  "mutual information needs uniform couplings, and this model has model.couplings");
  if (!job_has_net(job) && job->measure.partitions.count > 0)
    return REFUSE(settings, line_of(settings, "measure.mutual_information"), error,
                  "mutual information needs ln Z and independent samples, which %s cannot give; "
                  "use a net, such as sampler.name: van",
                  job_sampler_name(job));
  return !job->measure.correlator || lattice_wraps(&job->model.lattice, 0) ||
         REFUSE(settings, line_of(settings, "measure.correlator"), error,
                "measure.correlator needs a periodic axis, and this lattice has none");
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
  job->measure.inner_samples = NO_LIMIT;
  if (!(source->model ? resolve_given_model : resolve_model)(settings, source, job, error) ||
      !resolve_sampler(settings, source, job, error) ||
      !resolve_keys(settings, key_find("sampler.name") + 1, job_key_count, source, job, error))
    return false;
  defaults_complete(source, job);
  return check_measures(settings, job, error) &&
         (!job_has_net(job) || check_net(settings, job, error)) && can_be_stored(job, error);
}
