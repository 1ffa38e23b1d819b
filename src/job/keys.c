#include "job/keys.h"

#include "base/base.h"

#include <stdio.h>
#include <string.h>

#define AT(member) offsetof(Job, member)
#define NAMES(...)                                                                                 \
  (const char *const[]) {                                                                          \
    __VA_ARGS__, NULL                                                                              \
  }

/* Later keys may depend on earlier ones, and a section's keys stay together. Their order also names
 * the folders of a scan. The models' own couplings come after these first ones. */
static const JobKey lattice_keys[] = {
    {"model.name", KEY_MODEL, AT(model.type), .shapes_net = true},
    {"model.dimensions", KEY_INT, AT(model.lattice.dimensions), .min = 1, .max = MAX_DIMENSIONS,
     .owners = {{"lattice", .text = "2"}}, .shapes_net = true},
    {"model.L", KEY_SIDE, AT(model.lattice.side), .min = 2, .max = MAX_SIDE,
     .owners = {{"lattice", .text = NULL}}, .symbol = "L"},
    {"model.lattice", KEY_CHOICE, AT(model.lattice.kind), .choices = lattice_kind_names,
     .owners = {{"lattice", .text = "square"}}},
    {"model.boundary", KEY_CHOICE, AT(model.lattice.boundary), .choices = boundary_names,
     .owners = {{"lattice", .text = "periodic"}}},
};

static const JobKey model_keys[] = {
    {"model.beta", KEY_BETA, AT(model.beta), .min = 0, .max = 100, .taken_as = TAKES_BETA,
     .symbol = "β"},
    {"model.values", KEY_VALUES, AT(model.values), .fallback = "[-1, 1]", .taken_as = TAKES_VALUES,
     .shapes_net = true},
    {"model.order", KEY_ORDER, AT(model.order), .taken_as = TAKES_ORDER},
    {"model.couplings", KEY_COUPLINGS, AT(model.disorder), .fallback = "none",
     .taken_as = TAKES_DISORDER},
    {"model.negative_share", KEY_REAL, AT(model.disorder.negative_share), .min = 0, .max = 1,
     .owners = {{"bimodal", .text = "0.5"}}},
    {"model.disorder", KEY_COUNT, AT(model.disorder.instance), .min = 0, .max = 9e15,
     .owners = {{"drawn", .text = "1"}}},
    {"model.sign", KEY_CHOICE, AT(model.disorder.sign), .choices = NAMES("minus", "plus"),
     .owners = {{"file", .text = NULL}}},
    {"model.first_site", KEY_INT, AT(model.disorder.first_site), .min = 0, .max = 1,
     .fallback = "none", .owners = {{"file", .text = "none"}}},
    {"model.repeated_bonds", KEY_CHOICE, AT(model.disorder.repeated_bonds),
     .choices = NAMES("none", "add", "once"), .fallback = "none",
     .owners = {{"file", .text = "none"}}},
};

/* Once for each term. */
static const JobKey term_keys[] = {
    {"model.terms.*.J", KEY_REAL, AT(model.terms.J), .min = -1e4, .max = 1e4, .fallback = "1",
     .taken_as = TAKES_TERMS},
    {"model.terms.*.clusters", KEY_CLUSTERS, AT(model.terms.ends), .taken_as = TAKES_TERMS},
};

static const JobKey run_keys[] = {
    {"sampler.name", KEY_SAMPLER, AT(source), .shapes_net = true},
    {"sampler.depth", KEY_INT, AT(sampler.depth), .min = 1, .max = 16,
     .owners = {{"frontier", "3", "graph"},
                {"frontier", "4", "colours"},
                {"frontier", "4", "clusterless"},
                {"frontier", .text = "3"},
                {"van", .text = "2"},
                {"han", .text = "2"},
                {"flow", .text = "3"}},
     .shapes_net = true},
    {"sampler.width", KEY_INT, AT(sampler.width), .min = 1, .max = 256,
     .owners = {{"frontier", "16", "graph"},
                {"frontier", "32", "colours"},
                {"frontier", "24", "clusterless"},
                {"frontier", .text = "16"},
                {"van", "4", "clusterless"},
                {"van", .text = "1"},
                {"han", .text = "2"},
                {"flow", .text = "8"}},
     .shapes_net = true},
    {"sampler.inner_width", KEY_INT, AT(sampler.inner_width), .min = 1, .max = 256,
     .owners = {{"frontier", "8", "graph"},
                {"frontier", "16", "colours"},
                {"frontier", "16", "clusterless"},
                {"frontier", .text = "8"}},
     .shapes_net = true},
    {"sampler.inputs", KEY_INT, AT(sampler.inputs), .min = 1, .max = 256,
     .owners = {{"frontier", NULL, "graph"}}, .shapes_net = true},
    {"sampler.activation", KEY_CHOICE, AT(sampler.activation), .choices = NAMES("tanh", "prelu"),
     .owners = {{"van", .text = "tanh"}, {"han", .text = "tanh"}}, .shapes_net = true},
    {"sampler.bias", KEY_BOOL, AT(sampler.bias), .owners = {{"flip", .text = "auto"}},
     .has_auto = true, .change = CHANGE_KEEP_FIRST},
    {"sampler.skip", KEY_BOOL, AT(sampler.skip),
     .owners = {{"van", .text = "true"}, {"han", .text = "true"}}, .shapes_net = true},
    {"sampler.neighbours", KEY_BOOL, AT(sampler.neighbours),
     .owners = {{"van", .text = "true"}, {"han", .text = "true"}}, .shapes_net = true},
    {"sampler.layers", KEY_INT, AT(sampler.layers), .min = 1, .max = 64,
     .owners = {{"flow", .text = "6"}}, .shapes_net = true},
    {"sampler.coupling", KEY_CHOICE, AT(sampler.coupling), .choices = NAMES("affine", "spline"),
     .owners = {{"flow", .text = "spline"}}, .shapes_net = true},
    {"sampler.bins", KEY_INT, AT(sampler.bins), .min = 2, .max = 16,
     .owners = {{"flow", .text = "6"}}, .shapes_net = true},
    {"sampler.spectral", KEY_BOOL, AT(sampler.spectral), .owners = {{"flow", .text = "true"}},
     .shapes_net = true},
    {"sampler.trajectory", KEY_REAL, AT(update_options.trajectory), .min = 1e-6, .max = 1e4,
     .owners = {{"hmc", .text = NULL}}, .for_chains = true, .change = CHANGE_KEEP_FIRST},
    {"sampler.clusters", KEY_BOOL, AT(update_options.clusters), .owners = {{"hmc", .text = "true"}},
     .for_chains = true},
    {"sampler.symmetry", KEY_FLAGS, AT(sampler.symmetry),
     .choices = NAMES("z2", "reflections", "rotations", "translations-x", "translations-y",
                      "translations", "translations-z"),
     .owners = {{"flip", .text = "z2"}, {"local", .text = "[]"}}},
    {"sampler.translation_step", KEY_INT, AT(sampler.translation_step), .min = 1, .max = 4096,
     .fallback = "1"},

    {"train.steps", KEY_COUNT, AT(train.steps), .min = 0, .max = 1e12, .fallback = "none",
     .change = CHANGE_UPWARDS},
    {"train.time", KEY_DURATION, AT(train.time), .min = 1e-3, .max = 1e9, .fallback = "none",
     .change = CHANGE_UPWARDS},
    {"train.target_ess", KEY_REAL, AT(train.target_ess), .min = 0.01, .max = 1, .fallback = "none",
     .change = CHANGE_UPWARDS},
    {"train.batch", KEY_INT, AT(train.batch), .min = 2, .max = 1 << 22,
     .owners = {{"frontier", "256", "graph"},
                {"frontier", .text = "64"},
                {"van", .text = "256"},
                {"han", .text = "128"},
                {"flow", .text = "64"}},
     .change = CHANGE_KEEP_FIRST},
    {"train.optimizer", KEY_CHOICE, AT(train.optimizer), .choices = NAMES("soap", "adam"),
     .fallback = "soap"},
    {"train.gradient", KEY_CHOICE, AT(train.estimator),
     .choices = NAMES("reinforce", "reparameterization", "path"),
     .owners = {{"flow", .text = "path"}}},
    {"train.learning_rate", KEY_REAL, AT(train.learning_rate), .min = 1e-12, .max = 1e12,
     .owners = {{"frontier", "0.01", "graph"},
                {"frontier", "0.006", "solid"},
                {"frontier", "0.01", "colours"},
                {"frontier", "0.008", "clusterless"},
                {"frontier", .text = "0.012"},
                {"van", .text = "0.003"},
                {"han", .text = "0.005"},
                {"flow", .text = "0.02"}}},
    {"train.tempering", KEY_REAL, AT(train.tempering), .min = 0, .max = 1,
     .owners = {{"colours", .text = "0.75"},
                {"clusterless", .text = "0.5"},
                {"frontier", .text = "0.5"},
                {"van", .text = "0"},
                {"han", .text = "0"},
                {"flow", .text = "0"}},
     .change = CHANGE_KEEP_FIRST},
    {"train.schedule", KEY_CHOICE, AT(train.schedule),
     .choices = NAMES("linear", "cosine", "constant"), .fallback = "linear"},
    {"train.warmup_steps", KEY_COUNT, AT(train.warmup_steps), .min = 0, .max = 1e12,
     .fallback = "50"},
    {"train.anneal_steps", KEY_COUNT, AT(train.anneal_steps), .min = 0, .max = 1e12,
     .change = CHANGE_KEEP_FIRST},
    {"train.grow", KEY_BOOL, AT(train.grow),
     .owners = {{"frontier", .text = "true"}, {"flow", .text = "true"}}},
    {"train.largest_L", KEY_INT, AT(train.largest_side), .min = 2, .max = MAX_SIDE,
     .fallback = "none", .owners = {{"frontier", .text = "none"}}, .change = CHANGE_KEEP_FIRST,
     .has_auto = true},
    {"train.anchor_every", KEY_INT, AT(train.anchor_every), .min = 0, .max = 1e9,
     .owners = {{"discrete", .text = "auto"}}, .change = CHANGE_KEEP_FIRST, .has_auto = true},
    {"train.inherit", KEY_BOOL, AT(inherit), .fallback = "true"},
    {"train.parent", KEY_PATH, AT(parent), .fallback = "none", .change = CHANGE_KEEP_FIRST},
    {"train.from", KEY_PATH, AT(from), .fallback = "none"},

    {"sample.count", KEY_COUNT, AT(sample.count), .min = 1, .max = 1e15, .fallback = "none",
     .change = CHANGE_UPWARDS},
    {"sample.time", KEY_DURATION, AT(sample.time), .min = 1e-3, .max = 1e9, .fallback = "none",
     .change = CHANGE_UPWARDS},
    {"sample.chains", KEY_INT, AT(sample.chains), .min = 2, .max = 1 << 16,
     .owners = {{"wolff", .text = "8"},
                {"swendsen-wang", .text = "8"},
                {"hmc", .text = "8"},
                {"metropolis", .text = "64"}},
     .change = CHANGE_KEEP_FIRST},
    {"sample.thermalization", KEY_COUNT, AT(train.steps), .min = 1, .max = 1e12,
     .owners = {{"wolff", .text = "1000"},
                {"swendsen-wang", .text = "1000"},
                {"hmc", .text = "1000"},
                {"metropolis", .text = "auto"}},
     .change = CHANGE_KEEP_FIRST, .has_auto = true},
    {"sample.every", KEY_COUNT, AT(sample.every), .min = 1, .max = 1e9,
     .owners = {{"wolff", .text = "1"},
                {"swendsen-wang", .text = "1"},
                {"hmc", .text = "1"},
                {"metropolis", .text = "auto"}},
     .change = CHANGE_KEEP_FIRST, .has_auto = true},
    {"sample.population", KEY_COUNT, AT(sample.population), .min = 2, .max = 1 << 20,
     .fallback = "none", .owners = {{"annealing", .text = NULL}, {"frontier", .text = "auto"}},
     .change = CHANGE_KEEP_FIRST, .has_auto = true},
    {"sample.sweeps", KEY_COUNT, AT(sample.sweeps), .min = 1, .max = 1e9,
     .owners = {{"annealing", .text = "auto"}}, .change = CHANGE_KEEP_FIRST, .has_auto = true},
    {"sample.configurations", KEY_BOOL, AT(sample.configurations), .fallback = "false"},

    {"measure.mutual_information", KEY_PARTITIONS, AT(measure.partitions),
     .owners = {{"discrete", .text = "[]"}}},
    {"measure.inner_samples", KEY_COUNT, AT(measure.inner_samples), .min = 4, .max = 1 << 16,
     .fallback = "none", .owners = {{"discrete", .text = "none"}}},
    {"measure.train_steps", KEY_COUNT, AT(measure.train_steps), .min = 0, .max = 1e12,
     .owners = {{"discrete", .text = "4000"}}, .change = CHANGE_UPWARDS},
    {"measure.correlator", KEY_BOOL, .offset = AT(measure.correlator)},

    {"checkpoint.every", KEY_DURATION, AT(checkpoint_every), .min = 0, .max = 1e9, .fallback = "5m",
     .change = CHANGE_FREELY},
    {"wall_time", KEY_DURATION, AT(wall_time), .min = 1e-3, .max = 1e9, .fallback = "none",
     .change = CHANGE_FREELY},
    {"seed", KEY_COUNT, AT(seed), .min = 0, .max = 9e18, .fallback = "1"},
    {"output", KEY_PATH, AT(output), .change = CHANGE_FREELY},
};

/* Users may give these instead. */
static JobKey other_forms[] = {
    {"model.shape", KEY_SHAPE, AT(model.lattice.side), .stands_for = "model.L"},
    {"model.temperature", KEY_TEMPERATURE, AT(model.beta), .min = 0.01, .max = 1e12,
     .stands_for = "model.beta", .taken_as = TAKES_BETA},
};

JobKey job_keys[KEY_MAX_COUNT];
int job_key_count;

static JobKey *add_keys(const JobKey *keys, int count) {
  if (job_key_count + count > KEY_MAX_COUNT)
    abort(); /* a new model has brought too many */
  for (int k = 0; k < count; k++, job_key_count++) {
    job_keys[job_key_count] = keys[k];
    job_keys[job_key_count].slot = job_key_count;
  }
  return &job_keys[job_key_count - count];
}

/* Models share the slot of a name. Its range takes in all of theirs. */
static void add_coupling(const Coupling *coupling) {
  static KeyName names[KEY_MAX_COUNT];
  char *name = names[job_key_count].text;
  snprintf(name, KEY_NAME_BYTES, "model.%s", coupling->name);
  JobKey *key = key_named(name)
                    ? &job_keys[key_find(name)]
                    : add_keys(&(JobKey){name, KEY_WHOLE_REAL, .min = INFINITY, .max = -INFINITY,
                                         .is_coupling = true, .symbol = coupling->symbol},
                               1);
  key->kind = coupling->is_whole ? key->kind : KEY_REAL;
  key->min = fmin(key->min, coupling->min);
  key->max = fmax(key->max, coupling->max);
}

__attribute__((constructor)) static void fill_table(void) {
  add_keys(lattice_keys, COUNT_OF(lattice_keys));
  for (const ModelType *const *type = model_types; *type; type++)
    for (int k = 0; k < MAX_COUPLINGS && (*type)->couplings[k].name; k++)
      add_coupling(&(*type)->couplings[k]);
  add_keys(model_keys, COUNT_OF(model_keys));
  for (int term = 0; term < MAX_TERMS; term++) {
    JobKey *added = add_keys(term_keys, COUNT_OF(term_keys));
    added[0].term = added[1].term = term;
    added[0].offset += term * sizeof(double);
  }
  add_keys(run_keys, COUNT_OF(run_keys));
  for (size_t k = 0; k < COUNT_OF(other_forms); k++)
    other_forms[k].slot = key_find(other_forms[k].stands_for);
}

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

int key_find(const char *name) {
  const JobKey *key = key_named(name);
  return key ? key->slot : -1;
}

int key_find_section(const char *name) {
  const size_t length = strlen(name);
  for (int k = 0; k < job_key_count && !strchr(name, '.'); k++)
    if (strncasecmp(name, job_keys[k].name, length) == 0 && job_keys[k].name[length] == '.')
      return k;
  return -1;
}

const JobKey *key_of_term(int term, const char *leaf) {
  char name[KEY_NAME_BYTES] = "";
  append(name, sizeof name, "model.terms.*.%s", leaf);
  const JobKey *first = key_named(name);
  return first ? first + term * COUNT_OF(term_keys) : NULL;
}

KeyName key_name(const JobKey *key, const Job *job) {
  KeyName name = {""};
  const char *star = strchr(key->name, '*');
  if (star)
    append(name.text, sizeof name.text, "%.*s%s%s", (int)(star - key->name), key->name,
           job->model.terms.names[key->term], star + 1);
  else if (key->kind == KEY_SIDE && !lattice_has_equal_sides(&job->model.lattice))
    append(name.text, sizeof name.text, "model.shape");
  else
    append(name.text, sizeof name.text, "%s", key->name);
  return name;
}

bool key_is_in(const JobKey *key, const char *section) {
  return strncmp(key->name, section, strlen(section)) == 0 && key->name[strlen(section)] == '.';
}

bool key_is_for_nets(const JobKey *key) {
  return key->kind != KEY_SAMPLER && !key->for_chains &&
         (key_is_in(key, "sampler") || key_is_in(key, "train"));
}
