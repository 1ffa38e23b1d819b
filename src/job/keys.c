#include "job/keys.h"

#include "base/base.h"

#include <stdio.h>
#include <string.h>

#define AT(member) offsetof(Job, member)
#define NAMES(...)                                                                                 \
  (const char *const[]) {                                                                          \
    __VA_ARGS__, NULL                                                                              \
  }

/* Later keys may depend on earlier ones, and a section's keys stay together. */
const JobKey job_keys[] = {
    {"model.name", KEY_MODEL, AT(model.type), .shapes_net = true},
    {"model.L", KEY_INT, AT(model.L), .min = 3, .max = 4096},
    {"model.states", KEY_INT, AT(model.states), .min = 2, .max = MAX_VALUES,
     .owners = {{"potts", NULL}}},
    {"model.beta", KEY_BETA, AT(model.beta), .min = 0, .max = 100,
     .owners = {{"ising", NULL}, {"potts", NULL}}},

    {"model.m2", KEY_REAL, AT(model.m2), .min = -1e4, .max = 1e4, .fallback = "none",
     .owners = {{"phi4", "none"}}},
    {"model.kappa", KEY_REAL, AT(model.kappa), .min = 0, .max = 100, .fallback = "none",
     .owners = {{"phi4", "none"}}},
    {"model.lambda", KEY_REAL, AT(model.lambda), .min = 0, .max = 1e4, .owners = {{"phi4", NULL}}},

    {"sampler.name", KEY_SAMPLER, AT(sampler.type), .shapes_net = true},
    {"sampler.depth", KEY_INT, AT(sampler.depth), .min = 1, .max = 16,
     .owners =
         {{"potts frontier", "4"}, {"frontier", "3"}, {"van", "2"}, {"han", "2"}, {"flow", "3"}},
     .shapes_net = true},
    {"sampler.width", KEY_INT, AT(sampler.width), .min = 1, .max = 256,
     .owners =
         {{"potts frontier", "32"}, {"frontier", "16"}, {"van", "1"}, {"han", "2"}, {"flow", "8"}},
     .shapes_net = true},
    {"sampler.inner_width", KEY_INT, AT(sampler.inner_width), .min = 1, .max = 256,
     .owners = {{"potts frontier", "16"}, {"frontier", "8"}}, .shapes_net = true},
    {"sampler.activation", KEY_CHOICE, AT(sampler.activation), .choices = NAMES("tanh", "prelu"),
     .owners = {{"van", "tanh"}, {"han", "tanh"}}, .shapes_net = true},
    {"sampler.bias", KEY_BOOL, AT(sampler.bias), .owners = {{"ising", NULL}, {"phi4", NULL}},
     .change = CHANGE_KEEP_FIRST},
    {"sampler.skip", KEY_BOOL, AT(sampler.skip), .owners = {{"van", "true"}, {"han", "true"}},
     .shapes_net = true},
    {"sampler.neighbours", KEY_BOOL, AT(sampler.neighbours),
     .owners = {{"van", "true"}, {"han", "true"}}, .shapes_net = true},
    {"sampler.layers", KEY_INT, AT(sampler.layers), .min = 1, .max = 64, .owners = {{"flow", "6"}},
     .shapes_net = true},
    {"sampler.coupling", KEY_CHOICE, AT(sampler.coupling), .choices = NAMES("affine", "spline"),
     .owners = {{"flow", "spline"}}, .shapes_net = true},
    {"sampler.bins", KEY_INT, AT(sampler.bins), .min = 2, .max = 16, .owners = {{"flow", "6"}},
     .shapes_net = true},
    {"sampler.spectral", KEY_BOOL, AT(sampler.spectral), .owners = {{"flow", "true"}},
     .shapes_net = true},
    {"sampler.trajectory", KEY_REAL, AT(chain_options.trajectory), .min = 1e-6, .max = 1e4,
     .owners = {{"hmc", NULL}}, .for_chains = true, .change = CHANGE_KEEP_FIRST},
    {"sampler.clusters", KEY_BOOL, AT(chain_options.clusters), .owners = {{"hmc", "true"}},
     .for_chains = true},
    {"sampler.symmetry", KEY_FLAGS, AT(sampler.symmetry),
     .choices = NAMES("z2", "reflections", "rotations", "translations-x", "translations-y",
                      "translations"),
     .owners = {{"ising", "z2"}, {"potts", "[]"}, {"phi4", "z2"}}},
    {"sampler.translation_step", KEY_INT, AT(sampler.translation_step), .min = 1, .max = 4096,
     .fallback = "1"},

    {"train.steps", KEY_COUNT, AT(train.steps), .min = 0, .max = 1e12, .fallback = "none",
     .change = CHANGE_UPWARDS},
    {"train.time", KEY_DURATION, AT(train.time), .min = 1e-3, .max = 1e9, .fallback = "none",
     .change = CHANGE_UPWARDS},
    {"train.target_ess", KEY_REAL, AT(train.target_ess), .min = 0.01, .max = 1, .fallback = "none",
     .change = CHANGE_UPWARDS},
    {"train.batch", KEY_INT, AT(train.batch), .min = 2, .max = 1 << 22,
     .owners = {{"frontier", "64"}, {"van", "256"}, {"han", "128"}, {"flow", "64"}},
     .change = CHANGE_KEEP_FIRST},
    {"train.optimizer", KEY_CHOICE, AT(train.optimizer), .choices = NAMES("soap", "adam"),
     .fallback = "soap"},
    {"train.gradient", KEY_CHOICE, AT(train.estimator),
     .choices = NAMES("reinforce", "reparameterization", "path"), .owners = {{"flow", "path"}}},
    {"train.learning_rate", KEY_REAL, AT(train.learning_rate), .min = 1e-12, .max = 1e12,
     .owners = {{"potts frontier", "0.01"},
                {"frontier", "0.012"},
                {"van", "0.003"},
                {"han", "0.005"},
                {"flow", "0.02"}}},
    {"train.tempering", KEY_REAL, AT(train.tempering), .min = 0, .max = 1,
     .owners = {{"potts", "0.75"}, {"frontier", "0.5"}, {"van", "0"}, {"han", "0"}, {"flow", "0"}},
     .change = CHANGE_KEEP_FIRST},
    {"train.schedule", KEY_CHOICE, AT(train.schedule),
     .choices = NAMES("linear", "cosine", "constant"), .fallback = "linear"},
    {"train.warmup_steps", KEY_COUNT, AT(train.warmup_steps), .min = 0, .max = 1e12,
     .fallback = "50"},
    {"train.anneal_steps", KEY_COUNT, AT(train.anneal_steps), .min = 0, .max = 1e12,
     .fallback = "0"},
    {"train.grow", KEY_BOOL, AT(train.grow), .owners = {{"frontier", "true"}, {"flow", "true"}}},
    {"train.anchor_every", KEY_INT, AT(train.anchor_every), .min = 0, .max = 1e9,
     .owners = {{"ising", NULL}, {"potts", NULL}}},
    {"train.inherit", KEY_BOOL, AT(inherit), .fallback = "true"},
    {"train.parent", KEY_PATH, AT(parent), .fallback = "none", .change = CHANGE_KEEP_FIRST},
    {"train.from", KEY_PATH, AT(from), .fallback = "none"},

    {"sample.count", KEY_COUNT, AT(sample.count), .min = 1, .max = 1e15, .fallback = "none",
     .change = CHANGE_UPWARDS},
    {"sample.time", KEY_DURATION, AT(sample.time), .min = 1e-3, .max = 1e9, .fallback = "none",
     .change = CHANGE_UPWARDS},
    {"sample.chains", KEY_INT, AT(sample.chains), .min = 2, .max = 1 << 16,
     .owners = {{"wolff", "8"}, {"swendsen-wang", "8"}, {"hmc", "8"}}, .change = CHANGE_KEEP_FIRST},
    {"sample.thermalization", KEY_COUNT, AT(train.steps), .min = 1, .max = 1e12,
     .owners = {{"wolff", "1000"}, {"swendsen-wang", "1000"}, {"hmc", "1000"}}},
    {"sample.configurations", KEY_BOOL, AT(sample.configurations), .fallback = "false"},

    {"measure.mutual_information", KEY_PARTITIONS, AT(measure.partitions),
     .owners = {{"ising", "[]"}, {"potts", "[]"}}},
    {"measure.inner_samples", KEY_COUNT, AT(measure.inner_samples), .min = 4, .max = 1 << 16,
     .fallback = "none", .owners = {{"ising", "none"}, {"potts", "none"}}},
    {"measure.train_steps", KEY_COUNT, AT(measure.train_steps), .min = 0, .max = 1e12,
     .owners = {{"ising", "4000"}, {"potts", "4000"}}, .change = CHANGE_UPWARDS},
    {"measure.correlator", KEY_BOOL, AT(measure.correlator), .fallback = "true"},

    {"checkpoint.every", KEY_DURATION, AT(checkpoint_every), .min = 0, .max = 1e9, .fallback = "5m",
     .change = CHANGE_FREELY},
    {"wall_time", KEY_DURATION, AT(wall_time), .min = 1e-3, .max = 1e9, .fallback = "none",
     .change = CHANGE_FREELY},
    {"seed", KEY_COUNT, AT(seed), .min = 0, .max = 9e18, .fallback = "1"},
    {"output", KEY_PATH, AT(output), .change = CHANGE_FREELY},
};
const int job_key_count = COUNT_OF(job_keys);
_Static_assert(COUNT_OF(job_keys) <= KEY_MAX_COUNT, "Job.given has one bit for each key");

/* Users may give these instead. A job is printed and stored with the keys above. */
static const JobKey other_forms[] = {
    {"model.temperature", KEY_TEMPERATURE, AT(model.beta), .min = 0.01, .max = 1e12,
     .owners = {{"ising", NULL}, {"potts", NULL}}, .stands_for = "model.beta"},
};

const JobKey *key_form(int k) {
  if (k < job_key_count)
    return &job_keys[k];
  return k - job_key_count < (int)COUNT_OF(other_forms) ? &other_forms[k - job_key_count] : NULL;
}

const JobKey *key_named(const char *name) {
  int k = 0;
  while (key_form(k) && strcasecmp(name, key_form(k)->name) != 0)
    k++;
  return key_form(k);
}

int key_slot(const JobKey *key) {
  return (int)((key->stands_for ? key_named(key->stands_for) : key) - job_keys);
}

int key_find(const char *name) {
  const JobKey *key = key_named(name);
  return key ? key_slot(key) : -1;
}

int key_find_section(const char *name) {
  const size_t length = strlen(name);
  for (int k = 0; k < job_key_count; k++)
    if (strncasecmp(name, job_keys[k].name, length) == 0 && job_keys[k].name[length] == '.')
      return k;
  return -1;
}

static const KeyDefault *owner_in(const JobKey *key, const Job *job) {
  if (!key->owners[0].owner)
    return NULL;
  const char *model = job->model.type->name;
  const char *sampler = job->sampler.type || job->chain ? job_sampler_name(job) : "";
  char both[KEY_TEXT_BYTES];
  snprintf(both, sizeof both, "%s %s", model, sampler);
  for (const KeyDefault *entry = key->owners; entry->owner; entry++)
    if (!strcmp(entry->owner, model) || !strcmp(entry->owner, sampler) ||
        !strcmp(entry->owner, both))
      return entry;
  return NULL;
}

bool key_is_in(const JobKey *key, const char *section) {
  return strncmp(key->name, section, strlen(section)) == 0 && key->name[strlen(section)] == '.';
}

bool key_is_for_nets(const JobKey *key) {
  return key->kind != KEY_SAMPLER && !key->for_chains &&
         (key_is_in(key, "sampler") || key_is_in(key, "train"));
}

bool key_applies(const JobKey *key, const Job *job) {
  return !(job->chain && key_is_for_nets(key)) && (!key->owners[0].owner || owner_in(key, job));
}

const char *key_default(const JobKey *key, const Job *job) {
  const KeyDefault *entry = owner_in(key, job);
  return entry ? entry->text : key->fallback;
}
