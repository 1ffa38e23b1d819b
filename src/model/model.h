/* A lattice model, with p proportional to exp(-beta E). Code outside a model's folder asks what its
 * sites hold and which terms and symmetries it has, and never which model it is. */
#ifndef LANES_MODEL_MODEL_H
#define LANES_MODEL_MODEL_H

#include "kernel/simd.h"
#include "model/disorder.h"
#include "model/order.h"
#include "model/terms.h"

enum { MAX_VALUES = 64, MAX_COUPLINGS = 6, MAX_MEASURED = MAX_TERMS + 2 };

typedef enum {
  SITES_SIGNS,   /* one of two values. Nets see the first, which is the larger, as +1. */
  SITES_COLOURS, /* 1 to Q, and the energy is the same under every permutation of them */
  SITES_VALUES,  /* any other list */
  SITES_REAL,    /* a field, with the action of field.h */
} SiteKind;

/* A tile holds these, rounded to float. A site's colour is its place in the list. */
typedef struct {
  int count; /* 0 for a field */
  double of[MAX_VALUES];
} SiteValues;

/* S = sum over bonds of kappa (phi - phi')^2 + sum over sites of U(phi), with U = mass phi^2 +
 * lambda phi^4. At an open edge a site has edge phi^2 for each neighbour that it lacks. */
typedef struct {
  double kappa, mass, lambda, edge;
} FieldAction;

/* A field's rough sizes, by mean-field theory. Samplers take their units and starting points from
 * them. */
typedef struct {
  double mean, rms;     /* of a site, in one ordered phase if there are two */
  double width;         /* of a site's distribution where its neighbours are fixed */
  double inner, outer;  /* all but about 1e-8 of |phi| lies between them */
  double gaussian_mass; /* in place of U: the mass phi^2 that gives the best Gaussian */
} FieldScales;

typedef struct ModelType ModelType;

/* The job gives the members up to `couplings`, and those later ones that the type takes as keys.
 * model_prepare fills in the rest. */
typedef struct {
  const ModelType *type;
  Lattice lattice;
  double beta;                     /* 1 if the type takes none */
  double couplings[MAX_COUPLINGS]; /* as the type lists them; NaN for an optional one left out */
  SiteValues values;
  Terms terms; /* none for a field, or where only `measure` knows the energy */
  Order order;
  Disorder disorder;
  const Graph *graph; /* in place of terms; NULL without disorder. The job finds it. */
  SiteKind sites;
  bool has_flip; /* E stays the same under s -> -s */
  FieldAction action;
  FieldScales scales;
  const void *context; /* of a type that is made at run time */
} Model;

/* Of a tile. */
typedef struct {
  double energy[LANES_TILE];                /* total */
  double magnetization[LANES_TILE];         /* the order parameter m */
  double columns[MAX_MEASURED][LANES_TILE]; /* per site, as model_columns lists them */
} Measurement;

/* The same of one configuration, or the difference between two. */
typedef struct {
  double energy, magnetization, columns[MAX_MEASURED];
} Measured;

/* Closed-form results, for tests and display only; NaN where there is none. All but log_z are per
 * site. */
typedef struct {
  double log_z, energy, entropy, specific_heat;
  double mass, correlation_length, columns[MAX_MEASURED];
} ExactResults;

/* The job key model.NAME. */
typedef struct {
  const char *name, *symbol; /* the second is for plots */
  double min, max;
  const char *fallback; /* NULL if it is required, and "none" if it may be left out */
  bool is_whole;
} Coupling;

/* The common keys that a type may take. */
enum { TAKES_BETA = 1, TAKES_ORDER = 2, TAKES_VALUES = 4, TAKES_TERMS = 8, TAKES_DISORDER = 16 };

/* Why a model cannot be sampled. `cause` is NULL if it can. */
typedef struct {
  const char *key, *cause;
  bool spares_stored_runs;
} Objection;

/* Only `name` and `prepare` are required. */
struct ModelType {
  const char *name;
  unsigned keys;
  Coupling couplings[MAX_COUPLINGS];
  /* Sets `sites`, and from the couplings the values and terms, or a field's action. Those that are
   * not its keys arrive empty. */
  Objection (*prepare)(Model *model);
  /* In place of the sum over the terms: faster, or for an energy that they cannot state. */
  void (*measure)(const Model *model, const LanesRow *sites, Measurement *result);
  /* For `beta: critical`, and for display. NaN where it is not known. It is called before
   * `prepare`. */
  double (*critical_beta)(const Model *model);
  /* For a type that takes disorder. */
  GraphFactors (*graph_factors)(const Model *model);
  /* Fills what it knows; false if nothing. */
  bool (*exact)(const Model *model, ExactResults *result);
};

/* Every model that a job can name, then NULL. */
extern const ModelType *const model_types[];

/* Call it again after any change of the lattice or the couplings. */
Objection model_prepare(Model *model);
/* The same model on another lattice, whose dimensions are the same. */
Model model_on_lattice(const Model *model, Lattice lattice);

static inline int model_sites(const Model *model) {
  return lattice_sites(&model->lattice);
}

static inline bool model_is_field(const Model *model) {
  return model->sites == SITES_REAL;
}

static inline bool model_has_terms(const Model *model) {
  return model->terms.count > 0;
}

/* Its couplings have a short range, and are the same everywhere. */
static inline bool model_is_local(const Model *model) {
  return model_has_terms(model) || model_is_field(model);
}

/* Only `measure` knows its energy. */
static inline bool model_is_opaque(const Model *model) {
  return !model_is_local(model) && !model->graph;
}

/* Whether the mean of m is kept from zero by a field or the like. */
static inline bool model_is_polarized(const Model *model) {
  return (model_has_terms(model) || model->graph) && model->sites != SITES_COLOURS &&
         !model->has_flip;
}

static inline bool model_translates_along(const Model *model, int axis) {
  return model_is_local(model) && lattice_wraps(&model->lattice, axis);
}

/* Those that leave E the same, the identity first. Returns their number. */
int model_point_symmetries(const Model *model, PointSymmetry all[MAX_POINT_SYMMETRIES]);

bool model_same(const Model *a, const Model *b);
/* Whether they differ at most in beta and in the size of similar lattices. */
bool model_same_family(const Model *a, const Model *b);

/* Whether they differ at most in the instance of their random couplings, in beta and in size. */
bool model_same_ensemble(const Model *a, const Model *b);

double model_critical_beta(const Model *model);
bool model_exact(const Model *model, ExactResults *result);

void model_measure(const Model *model, const LanesRow *sites, Measurement *result);
Measured measured_in_lane(const Model *model, const Measurement *measurement, int lane);

/* "potts, Q = 12, L = 32, beta = 1.5". A family's has no size and no beta, and an ensemble's no
 * instance either. */
typedef struct {
  char text[320];
} ModelText;
ModelText model_text(const Model *model);
ModelText model_family_text(const Model *model);
ModelText model_ensemble_text(const Model *model);

#endif
