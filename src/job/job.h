/* A job, validated and with every default filled in. */
#ifndef LANES_JOB_JOB_H
#define LANES_JOB_JOB_H

#include "lattice/partition.h"
#include "sampler/sampler.h"
#include "train/options.h"
#include "update/update.h"

enum { JOB_PATH_BYTES = 1024, JOB_MAX_BYTES = 1 << 20 };

typedef struct {
  int64_t count;
  double time;
  bool configurations;
  int chains;
} SampleOptions;

typedef struct {
  bool correlator;
  Partitions partitions; /* for mutual information */
  int64_t inner_samples; /* NO_LIMIT leaves it to the run */
  int64_t train_steps;   /* of the conditional nets */
} MeasureOptions;

typedef struct {
  LanesModel model;
  SamplerOptions sampler; /* its type is NULL if `chain` is not */
  const UpdateType *chain;
  UpdateOptions chain_options;
  TrainOptions train;          /* for a chain, only `steps`: the sweeps of its thermalisation */
  char from[JOB_PATH_BYTES];   /* empty if training starts afresh */
  bool inherit;                /* points of a scan start from a parent */
  char parent[JOB_PATH_BYTES]; /* the scan's choice, which goes before `from` */
  SampleOptions sample;
  MeasureOptions measure;
  double checkpoint_every, wall_time;
  int64_t seed;
  char output[JOB_PATH_BYTES];
  bool ignores_train; /* it has train keys, and a chain has no use for them */
  uint64_t given;     /* bit k: the user wrote key k of the table */
} Job;

/* The run whose weights training starts from; empty if there is none. */
static inline const char *job_lender(const Job *job) {
  return *job->parent ? job->parent : job->from;
}

static inline const char *job_sampler_name(const Job *job) {
  return job->chain ? job->chain->name : job->sampler.type->name;
}

/* How the conditional nets for mutual information are trained. */
TrainOptions job_conditional_training(const Job *job);

typedef struct {
  const char *name;             /* of the file: for messages, and for the default output folder */
  const char *const *overrides; /* KEY=VALUE */
  int override_count;
  int cores;               /* for the defaults that depend on them */
  const char *folder;      /* if given, replaces runs/ in the default output */
  const char *text;        /* if given, it stands for the file */
  size_t length;           /* of that */
  const LanesModel *model; /* if given, it stands for the model section */
  bool nets_only;          /* the caller cannot run a Markov chain */
  bool is_stored;          /* its paths are expanded already */
} JobSource;

/* These fail with LANES_BAD_INPUT, naming the place and the cause. */
bool job_load(const JobSource *source, Job *job, LanesError *error); /* one with no scan */

/* A job file for users, which job_load reads as the same job. Release with free(). */
char *job_to_yaml(const Job *job);

/* The same for checkpoints and other ranks, where a $ in a path is never a variable. */
char *job_to_stored(const Job *job);
bool job_parse_resolved(const char *name, const char *text, Job *job, LanesError *error);

/* Checks that `job` may go on with a run that `earlier` began, and takes from `earlier` the
 * defaults that were fixed at the first start. */
bool job_continue(Job *job, const Job *earlier, LanesError *error);
/* Checks the keys that `job` gives, but for the bits in `scanned`, against any stored point of its
 * scan. */
bool job_fits_scan(const Job *job, uint64_t scanned, const Job *point, LanesError *error);
bool job_limits_differ(const Job *job, const Job *earlier);
bool job_same_but_for_seed(const Job *a, const Job *b);
/* Checks that the weights of `parent` mean the same in `job`. */
bool job_matches_parent(const Job *job, const Job *parent, LanesError *error);

#endif
