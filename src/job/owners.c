/* Which keys a job has, and their defaults. */
#include "job/keys.h"

#include "model/bonds.h"

#include <stdio.h>
#include <string.h>

static bool has_flip(const Model *model) {
  return model->has_flip;
}

static bool has_colours(const Model *model) {
  return model->sites == SITES_COLOURS;
}

static bool is_discrete(const Model *model) {
  return !model_is_field(model);
}

static bool lacks_clusters(const Model *model) {
  Bonds bonds;
  return is_discrete(model) && !model_bonds(model, &bonds);
}

static bool is_solid(const Model *model) {
  return model->lattice.dimensions == 3;
}

static bool is_on_lattice(const Model *model) {
  return model->lattice.kind != LATTICE_GRAPH;
}

static bool has_graph(const Model *model) {
  return model->disorder.kind != DISORDER_NONE;
}

static bool is_drawn(const Model *model) {
  return disorder_is_drawn(&model->disorder);
}

static bool is_bimodal(const Model *model) {
  return model->disorder.kind == DISORDER_BIMODAL;
}

static bool is_from_file(const Model *model) {
  return model->disorder.kind == DISORDER_FILE;
}

/* The kinds of model that may own a key. */
static const struct {
  const char *name, *description;
  bool (*holds)(const Model *model);
} traits[] = {
    {"flip", "models that stay the same when all signs flip", has_flip},
    {"colours", "models of colours", has_colours},
    {"discrete", "models of discrete sites", is_discrete},
    {"local", "models with known terms", model_is_local},
    {"clusterless", "models without a cluster algorithm", lacks_clusters},
    {"solid", "models in three dimensions", is_solid},
    {"lattice", "models on a lattice, which model.L or model.shape gives", is_on_lattice},
    {"graph", "models with model.couplings", has_graph},
    {"drawn", "gaussian and bimodal couplings", is_drawn},
    {"bimodal", "bimodal couplings", is_bimodal},
    {"file", "couplings from a file", is_from_file},
};

static int trait_named(const char *name) {
  int k = COUNT_OF(traits) - 1;
  while (k >= 0 && strcmp(traits[k].name, name) != 0)
    k--;
  return k;
}

static bool owns(const char *name, const Job *job) {
  const int trait = trait_named(name);
  return trait >= 0 ? traits[trait].holds(&job->model) : strcmp(name, job_sampler_name(job)) == 0;
}

static const KeyDefault *owner_in(const JobKey *key, const Job *job) {
  for (const KeyDefault *entry = key->owners; entry->owner; entry++)
    if (owns(entry->owner, job) && (!entry->only_for || owns(entry->only_for, job)))
      return entry;
  return NULL;
}

/* -1 if the type has none of that name. */
static int coupling_of(const JobKey *key, const ModelType *type) {
  for (int k = 0; k < MAX_COUPLINGS && type->couplings[k].name; k++)
    if (strcmp(type->couplings[k].name, key->name + strlen("model.")) == 0)
      return k;
  return -1;
}

static bool is_taken_by(const JobKey *key, const ModelType *type) {
  return key->is_coupling ? coupling_of(key, type) >= 0 : (type->keys & key->taken_as) != 0;
}

JobKey key_in_job(const JobKey *key, const Job *job) {
  JobKey own = *key;
  const int k = key->is_coupling ? coupling_of(key, job->model.type) : -1;
  if (k >= 0) {
    const Coupling *coupling = &job->model.type->couplings[k];
    own.offset = offsetof(Job, model.couplings) + k * sizeof(double);
    own.kind = coupling->is_whole ? KEY_WHOLE_REAL : KEY_REAL;
    own.min = coupling->min;
    own.max = coupling->max;
    own.fallback = coupling->fallback;
  }
  return own;
}

bool key_applies(const JobKey *key, const Job *job) {
  if (key->is_coupling || key->taken_as)
    return is_taken_by(key, job->model.type) &&
           (key->taken_as != TAKES_TERMS || key->term < job->model.terms.count);
  return (!key_is_for_nets(key) || job_has_net(job)) &&
         (!key->owners[0].owner || owner_in(key, job));
}

const char *key_default(const JobKey *key, const Job *job) {
  const KeyDefault *entry = owner_in(key, job);
  return entry ? entry->text : key_in_job(key, job).fallback;
}

void key_list_owners(const JobKey *key, const Job *job, char *text, size_t size) {
  const bool lacks_net = key_is_for_nets(key) && !job_has_net(job);
  snprintf(text, size, "%s", lacks_net ? "neural samplers" : "");
  for (const ModelType *const *type = model_types; *type; type++)
    if (is_taken_by(key, *type))
      append(text, size, "%s%s", *text ? ", " : "", (*type)->name);
  for (const KeyDefault *entry = key->owners; entry->owner && !lacks_net; entry++) {
    const int trait = trait_named(entry->owner);
    if (!entry->only_for)
      append(text, size, "%s%s", *text ? ", " : "",
             trait >= 0 ? traits[trait].description : entry->owner);
    else if (!key->owners[1].owner)
      append(text, size, "%s on %s", entry->owner,
             traits[trait_named(entry->only_for)].description);
  }
}
