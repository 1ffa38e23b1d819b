/* A job, validated and with every default filled in. */
#ifndef LANES_JOB_JOB_H
#define LANES_JOB_JOB_H

#include "lattice/partition.h"
#include "sampler/sampler.h"
#include "stats/weights.h"
#include "train/options.h"
#include "update/update.h"

enum { JOB_PATH_BYTES = 1024, JOB_MAX_BYTES = 1 << 20, KEY_MAX_COUNT = 256 };

/* Of the keys in the table of keys.h. */
typedef struct {
  bool has[KEY_MAX_COUNT];
} KeySet;

typedef struct {
  int64_t count;
  double time;
  bool configurations;
  int chains;
  int64_t every;      /* sweeps between a chain's samples; AUTOMATIC until it has been measured */
  int64_t population; /* NO_LIMIT if it does not resample; for a net, 0 leaves that to its pilot */
  int64_t sweeps;     /* of one annealing; AUTOMATIC until its pilot has chosen */
} SampleOptions;

enum {
  MAX_STOPS = 255,
  MAX_FLOORS = 256,
  WANTED_POPULATIONS = 40 /* so that their scatter gives errors */
};

/* What a net's pilot has found, if the run resamples, and otherwise zeros. All doubles, for it is
 * stored as an array of them. */
typedef struct {
  double population, stops;
  double expected_variance; /* n Var(ln Z) */
  double tail_index;
  WeightSums pilot;   /* of its plain weights */
  WeightSums trained; /* of a few plain ones on the lattice of training */
  double floors;      /* that each member draws, to keep one */
  double phase_reach; /* the highest ln w to expect in either of two phases; NaN without them */
} ResamplingChoice;

/* What fills a run's table of samples; see source/source.h. */
typedef enum { SOURCE_NET, SOURCE_CHAINS, SOURCE_ANNEALING, SOURCE_COUNT } SourceKind;

/* All that estimates need to know of it. */
typedef struct {
  bool is_weighted; /* the mean of exp(-beta E - log_q) is Z */
  bool is_proposed; /* each sample is an independent draw from q */
  int chains;       /* Markov chains that give the samples in turn; 1 if there are none */
  int64_t group;    /* consecutive samples that depend on each other, but on no others */
} Sampling;

typedef struct {
  bool correlator;
  Partitions partitions; /* for mutual information */
  int64_t inner_samples; /* NO_LIMIT leaves it to the run */
  int64_t train_steps;   /* of the conditional nets */
} MeasureOptions;

typedef struct {
  Model model;
  SourceKind source;
  SamplerOptions sampler;   /* its type is NULL unless the source is a net */
  bool chooses_bias;        /* sampler.bias waits for the survey */
  const UpdateType *update; /* of chains; NULL otherwise */
  UpdateOptions update_options;
  TrainOptions train;        /* without a net, only `steps`: thermalisation sweeps or pilot runs */
  char from[JOB_PATH_BYTES]; /* empty if training starts afresh */
  bool inherit;              /* points of a scan start from a parent */
  char parent[JOB_PATH_BYTES]; /* the scan's choice, which goes before `from` */
  SampleOptions sample;
  ResamplingChoice resampled; /* no key: it is decided when sampling starts */
  MeasureOptions measure;
  double checkpoint_every, wall_time;
  int64_t seed;
  char output[JOB_PATH_BYTES];
  bool ignores_train; /* it has train keys, and a chain has no use for them */
  KeySet given;       /* by the user */
} Job;

/* The run whose weights training starts from; empty if there is none. */
static inline const char *job_lender(const Job *job) {
  return *job->parent ? job->parent : job->from;
}

static inline bool job_has_net(const Job *job) {
  return job->source == SOURCE_NET;
}

static inline bool job_is_resampled(const Job *job) {
  return job->resampled.population > 0;
}

/* Why its net cannot resample, or NULL. */
const char *job_resampling_objection(const Job *job);
/* Whether a pilot may decide for resampling, and whether it will whatever it finds. */
bool job_may_resample(const Job *job);
bool job_must_resample(const Job *job);
/* On the lattice where growth ends. */
Model job_trained_model(const Job *job);
bool job_trains_small(const Job *job);
/* That of the few whole configurations which are kept to look at. */
Model job_example_model(const Job *job);

const char *job_sampler_name(const Job *job);
Sampling job_sampling(const Job *job);

/* How the conditional nets for mutual information are trained. */
TrainOptions job_conditional_training(const Job *job);

typedef struct {
  const char *name;             /* of the file: for messages, and for the default output folder */
  const char *const *overrides; /* KEY=VALUE */
  int override_count;
  int cores;          /* for the defaults that depend on them */
  const char *folder; /* if given, replaces runs/ in the default output */
  const char *text;   /* if given, it stands for the file */
  size_t length;      /* of that */
  const Model *model; /* if given, it stands for the model section */
  bool nets_only;     /* the caller cannot run a Markov chain */
  bool is_stored;     /* its paths are expanded already */
  const Graph *graph; /* the couplings that were stored with it */
  /* Optional. For a file that has gone: the couplings that a run in `output` has kept, or NULL. */
  const Graph *(*kept_graph)(const char *output, const Model *model);
} JobSource;

/* These fail with LANES_BAD_INPUT, naming the place and the cause. */
bool job_load(const JobSource *source, Job *job, LanesError *error); /* one with no scan */

/* A job file for users, which job_load reads as the same job. Release with free(). */
char *job_to_yaml(const Job *job);

/* The same for checkpoints and other ranks, where a $ in a path is never a variable. */
char *job_to_stored(const Job *job);
bool job_parse_resolved(const char *name, const char *text, const Graph *graph, Job *job,
                        LanesError *error);

/* Checks that `job` may go on with a run that `earlier` began, and takes from `earlier` the
 * defaults that were fixed at the first start. */
bool job_continue(Job *job, const Job *earlier, LanesError *error);
/* Checks the keys that `job` gives, but for those in `scanned`, against any stored point of its
 * scan. */
bool job_fits_scan(const Job *job, const KeySet *scanned, const Job *point, LanesError *error);
bool job_limits_differ(const Job *job, const Job *earlier);
bool job_same_but_for_seed(const Job *a, const Job *b);
/* Checks that the weights of `parent` mean the same in `job`. */
bool job_matches_parent(const Job *job, const Job *parent, LanesError *error);

#endif
