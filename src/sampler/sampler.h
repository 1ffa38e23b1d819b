/* A neural sampler: a distribution q that can be drawn from, evaluated and differentiated. */
#ifndef LANES_SAMPLER_SAMPLER_H
#define LANES_SAMPLER_SAMPLER_H

#include "lanes/error.h"
#include "model/model.h"

#include <stddef.h>

typedef enum { ACTIVATION_TANH, ACTIVATION_PRELU } Activation;

typedef enum { COUPLING_AFFINE, COUPLING_SPLINE } CouplingKind;

/* Estimators of the gradient. Only a flow has the last two. */
typedef enum { GRADIENT_REINFORCE, GRADIENT_REPARAMETERIZATION, GRADIENT_PATH } Estimator;

/* Generators of the group that q is averaged over. */
enum {
  SYMMETRY_Z2 = 1 << 0,
  SYMMETRY_REFLECTIONS = 1 << 1,
  SYMMETRY_ROTATIONS = 1 << 2,
  SYMMETRY_TRANSLATIONS_X = 1 << 3,
  SYMMETRY_TRANSLATIONS_Y = 1 << 4,
  SYMMETRY_TRANSLATIONS = 1 << 5,
  SYMMETRY_TRANSLATIONS_Z = 1 << 6,
};

typedef enum { WISH_NO, WISH_YES, WISH_BY_SURVEY } Wish;

typedef struct SamplerType SamplerType;
typedef struct Sampler Sampler;

typedef struct {
  const SamplerType *type;
  int depth;       /* layers of weights */
  int width;       /* hidden units per site in each hidden layer */
  int inner_width; /* frontier: the same for all but the first */
  int inputs;      /* frontier on a graph: the drawn sites that each net sees */
  Activation activation;
  /* Lets the net settle in one ordered phase, and leave the other to `symmetry`. A model without
   * the flip always has biases, and so has one with more than two values. */
  bool bias;
  bool skip;       /* inputs also feed the outputs directly */
  bool neighbours; /* drawn neighbours enter each logit exactly, and the others bound it */
  int layers;      /* flow: coupling layers, each with a net */
  CouplingKind coupling;
  int bins; /* of a spline */
  bool spectral;
  unsigned symmetry;
  int translation_step; /* translations are by its multiples; it divides the sides */
} SamplerOptions;

/* Consecutive rows of weights that an optimiser may treat as one matrix with 32 columns. */
typedef struct {
  size_t first, rows;
} Matrix;

/* Each sample's factor in a gradient. */
typedef struct {
  LanesRow log_q, control;
} Coefficients;

/* The lattice as a stack along its last axis, for a sampler that can draw a few slabs at a time. */
typedef struct {
  int count, area;
  int depth; /* what comes next depends only on so many last slabs, and on so many first ones */
  int face_features, gap_features;
  int feature_passes; /* they take as long as drawing so many slabs */
} Slabs;

/* The slabs from `first` up to `end`. Unless `first` is 0, it is at least the depth. Then so many
 * slabs and one site lie before their sites, and `floor` holds the first ones. */
typedef struct {
  int first, end;
  const LanesRow *floor;
} SlabRange;

static inline SiteRows slab_site_rows(const Slabs *slabs, SlabRange range, const LanesRow *sites) {
  return (SiteRows){sites, range.first * slabs->area, range.floor,
                    MAX(range.first - slabs->depth, 0) * slabs->area};
}

/* `work` is one thread's scratch memory: work_bytes() of zeros at first, aligned as a LanesRow. */
typedef struct {
  void (*destroy)(Sampler *sampler);
  size_t (*work_bytes)(const Sampler *sampler, bool for_training);
  void (*start_work)(const Sampler *sampler, bool for_training, void *work);

  /* Sets starting weights, and for each a scale: its share of the learning rate, or 0 for a slot
   * that is not a weight. Both arrays arrive zeroed. */
  void (*initialize)(const Sampler *sampler, uint64_t seed, LanesRow *weights, LanesRow *scales);
  /* Overwrites those weights that carry over from the same architecture on another lattice. */
  bool (*inherit)(const Sampler *sampler, LanesRow *weights, const Sampler *parent,
                  const LanesRow *parent_weights, LanesError *error);

  /* Fills tile->sites and tile->log_q. */
  void (*draw)(const Sampler *sampler, const LanesRow *weights, const LanesStream *stream,
               LanesTile *tile, void *work);
  /* Optional. Keeps the sites marked in `held`; log_q is the density of the others. */
  void (*draw_rest)(const Sampler *sampler, const LanesRow *weights, const LanesStream *stream,
                    const bool *held, LanesTile *tile, void *work);
  /* Fills tile->log_q for the sites given. */
  void (*score)(const Sampler *sampler, const LanesRow *weights, LanesTile *tile, void *work);
  /* Adds the gradient of the sum over samples of c->log_q log q + c->control control, once, for the
   * tile last drawn or scored with `work`. */
  void (*add_gradient)(const Sampler *sampler, const LanesRow *weights, const LanesTile *tile,
                       const Coefficients *c, LanesRow *gradient, void *work);
  /* Flows only, in place of add_gradient. Adds the gradient of the sum over samples of c log w,
   * with the noise that the tile was drawn from held fixed. `force` is d log p / d site, and is
   * used up. The path gradient leaves out the term of mean zero in which q's weights vary at a
   * fixed site. */
  void (*add_pathwise_gradient)(const Sampler *sampler, const LanesRow *weights,
                                Estimator estimator, const LanesRow *c, LanesRow *force,
                                LanesRow *gradient, void *work);
  /* For a conditional sampler: which of its regions the next tiles of training draw. */
  void (*choose_region)(const Sampler *sampler, uint64_t turn, void *work);

  /* Optional, while training anneals. The next tiles are for this part of the model's beta. */
  void (*set_beta_fraction)(double fraction, void *work);

  /* For a type that has slabs. It draws them into tile->sites, or with no stream scores them. */
  void (*draw_slabs)(const Sampler *sampler, const LanesRow *weights, const LanesStream *stream,
                     SlabRange range, LanesTile *tile, void *work);
  /* As add_gradient, for the first `depth` slabs alone. Only for a type that grows. */
  void (*add_floor_gradient)(const Sampler *sampler, const LanesRow *weights, const LanesTile *tile,
                             const Coefficients *c, LanesRow *gradient, void *work);
  /* Features, in which ln Z of an undrawn region is nearly linear. The first are of a face, which
   * is `depth` slabs from `first` on. The second are of the gap between frontier and floor, and use
   * up the sites of the next slab. */
  void (*describe_face)(const Sampler *sampler, const LanesRow *weights, int first, LanesRow *sites,
                        double (*features)[LANES_TILE], void *work);
  void (*describe_gap)(const Sampler *sampler, const LanesRow *weights, SlabRange next,
                       LanesRow *sites, double (*features)[LANES_TILE], void *work);
} SamplerOps;

/* draw and score for a sampler whose draw_rest takes NULL for `held`, and scores with no stream. */
void sampler_draw_by_rest(const Sampler *sampler, const LanesRow *weights,
                          const LanesStream *stream, LanesTile *tile, void *work);
void sampler_score_by_rest(const Sampler *sampler, const LanesRow *weights, LanesTile *tile,
                           void *work);

/* For inherit: fails unless the lattices are similar, or `in_any_shape` of one kind, and their
 * sites hold the same. Colours share their weights, so their number may differ. */
bool sampler_matches_parent(const Sampler *sampler, const Sampler *parent, bool in_any_shape,
                            LanesError *error);

/* Holds no weights and never changes, so it is cheap to make and threads share it. */
struct Sampler {
  const SamplerOps *ops;
  Model model;
  size_t weight_rows;
  const Matrix *matrices; /* in order; together they cover the weights */
  size_t matrix_count;
  bool is_conditional;            /* it draws a region, given the tile's other sites */
  bool symmetric_by_construction; /* under the flip, or the permutations of colours */
  Slabs slabs;
  double draw_fmas, train_fmas; /* the net's multiply-adds per sample */
};

struct SamplerType {
  const char *name;
  const char *needs; /* what takes() asks of the model, for messages */
  bool (*takes)(const Model *model);
  Sampler *(*create)(const Model *model, const SamplerOptions *options);
  int lends_from_side; /* the smallest L whose weights serve a larger, similar lattice; or 0 */
  bool has_control;    /* it fills tile->control */
  bool has_slabs;

  /* Optional. Whether weights carry over between two models that differ in their couplings. */
  bool (*lends)(const Model *parent, const Model *model);
  /* Optional. The default of `bias`; without it the survey decides. */
  Wish (*wants_bias)(const Model *model);
  /* Optional. What is wrong with these options, or NULL. */
  const char *(*objection)(const SamplerOptions *options);
};

/* Every sampler, the preferred first, then NULL. */
extern const SamplerType *const sampler_types[];

/* The sampler with options->symmetry averaged over. The type must take the model. */
Sampler *sampler_create(const Model *model, const SamplerOptions *options);
void sampler_destroy(Sampler *sampler);
/* From the same net on a smaller lattice of growth, or on the same. */
void sampler_take_weights(const Sampler *sampler, LanesRow *weights, const Sampler *trained,
                          const LanesRow *trained_weights);

/* One thread's scratch memory; release it with free(). */
void *sampler_work(const Sampler *sampler, bool for_training);

#endif
