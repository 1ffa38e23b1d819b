/* The one table of job keys. Parsing, defaults, printing and the rules for a changed job all
 * follow from it. */
#ifndef LANES_JOB_KEYS_H
#define LANES_JOB_KEYS_H

#include "job/job.h"

typedef enum {
  KEY_MODEL,       /* const ModelType * */
  KEY_SAMPLER,     /* see sampler_choice.h */
  KEY_SIDE,        /* of a Lattice, along all its axes */
  KEY_SHAPE,       /* the same, axis by axis */
  KEY_WHOLE_REAL,  /* a whole number in a double */
  KEY_VALUES,      /* SiteValues */
  KEY_ORDER,       /* Order */
  KEY_CLUSTERS,    /* of one term */
  KEY_INT,         /* int */
  KEY_COUNT,       /* int64_t */
  KEY_REAL,        /* double */
  KEY_BETA,        /* double, or `critical` */
  KEY_TEMPERATURE, /* the same, which holds 1 / T */
  KEY_DURATION,    /* double, in seconds */
  KEY_BOOL,        /* bool */
  KEY_CHOICE,      /* an enum, in the order of `choices` */
  KEY_FLAGS,       /* unsigned; bit k is choices[k] */
  KEY_PATH,        /* char[JOB_PATH_BYTES] */
  KEY_PARTITIONS,  /* Partitions */
  KEY_COUPLINGS,   /* the kind and the path of a Disorder */
} KeyKind;

/* What may happen to a key when a run is continued. */
typedef enum {
  CHANGE_NEVER,
  CHANGE_FREELY,
  CHANGE_UPWARDS,
  CHANGE_KEEP_FIRST, /* never, and if left out it stays what it was */
} KeyChange;

/* An owner is a sampler, or one of the kinds of model in owners.c. */
typedef struct {
  const char *owner, *text;
  const char *only_for; /* a second owner, with which it refines a later entry; or NULL */
} KeyDefault;

enum { KEY_MAX_OWNERS = 10, KEY_NAME_BYTES = 128, KEY_TEXT_BYTES = 9000 };

typedef struct {
  const char *name;
  KeyKind kind;
  unsigned offset; /* in Job */
  double min, max;
  const char *const *choices;
  /* With owners listed, the key belongs to those alone. A default of "none" makes it optional; with
   * no default at all it is required, unless defaults.c works one out. */
  const char *fallback;
  KeyDefault owners[KEY_MAX_OWNERS];
  bool for_chains;  /* though it is under `sampler` */
  bool shapes_net;  /* must be the same in a run that lends its weights */
  bool has_auto;    /* the word `auto` leaves it to the run, as if it were not given */
  bool is_coupling; /* it belongs to the models with a coupling of its name; see key_in_job */
  KeyChange change;
  const char *stands_for; /* the key of the table that this is another form of */
  const char *symbol;     /* for plots, or NULL */
  unsigned taken_as;      /* it belongs to the models that take this kind of key */
  int term;               /* whose name stands for the * in its own */
  int slot;               /* its number in the table, or that of the key that it stands for */
} JobKey;

/* Filled when the program starts, with the models' own keys among them. */
extern JobKey job_keys[KEY_MAX_COUNT];
extern int job_key_count;

/* The keys of the table, then their other forms, then NULL. */
const JobKey *key_form(int k);
/* Ignores letter case. NULL if there is none. */
const JobKey *key_named(const char *name);
/* Its slot; -1 if there is none. */
int key_find(const char *name);
/* The first key of the section, or -1 if there is no such section. */
int key_find_section(const char *name);

/* The key of a term, J or clusters. NULL if there is no such `leaf`. */
const JobKey *key_of_term(int term, const char *leaf);

typedef struct {
  char text[KEY_NAME_BYTES];
} KeyName;
/* With a term's name filled in, and model.shape where the sides differ. */
KeyName key_name(const JobKey *key, const Job *job);
/* A coupling's place, kind, range and default are those that the job's model gives it. */
JobKey key_in_job(const JobKey *key, const Job *job);

bool key_is_in(const JobKey *key, const char *section);
bool key_is_for_nets(const JobKey *key);
bool key_applies(const JobKey *key, const Job *job);
const char *key_default(const JobKey *key, const Job *job);

/* For a key that does not apply to the job. */
void key_list_owners(const JobKey *key, const Job *job, char *text, size_t size);

/* Refuses a value, and is false. */
#define BAD(error, ...) LANES_FAIL(error, LANES_BAD_INPUT, __VA_ARGS__)

/* The message says what is wrong with the value; the caller adds where. */
bool key_parse(const JobKey *listed, const char *text, Job *job, LanesError *error);
/* Only a number in the key's range, and no word such as `none`. */
bool key_parse_number(const JobKey *key, const char *text, long double *value, LanesError *error);

#define SCAN_ADVICE "; several values go under scan, as in scan: {model.beta: [0.3, 0.4]}"

static inline bool key_is_whole(const JobKey *key) {
  return key->kind == KEY_INT || key->kind == KEY_COUNT || key->kind == KEY_SIDE ||
         key->kind == KEY_WHOLE_REAL;
}

static inline bool key_is_beta(const JobKey *key) {
  return key->kind == KEY_BETA || key->kind == KEY_TEMPERATURE;
}

static inline bool key_is_number(const JobKey *key) {
  return key_is_whole(key) || key_is_beta(key) || key->kind == KEY_REAL ||
         key->kind == KEY_DURATION;
}

static inline bool key_takes_nested_list(const JobKey *key) {
  return key->kind == KEY_ORDER || key->kind == KEY_CLUSTERS;
}

static inline bool key_takes_list(const JobKey *key) {
  return key->kind == KEY_FLAGS || key->kind == KEY_PARTITIONS || key->kind == KEY_VALUES ||
         key_takes_nested_list(key);
}

/* The shorter of two forms that reads back exactly. */
typedef struct {
  char text[32];
} RealText;
RealText real_text(double value);

/* Cuts the next item off "[a, b]" or "a, b". NULL after the last. */
char *key_next_item(char **rest);

/* One spelling for each value; "none" for an optional key that is not set, and "auto" for one that
 * is not yet chosen. */
void key_format(const JobKey *listed, const Job *job, char text[KEY_TEXT_BYTES]);

#endif
