#include "sampler/averaged.h"

#include "base/base.h"
#include "kernel/random.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const unsigned TRANSLATIONS_ALONG[MAX_DIMENSIONS] = {
    SYMMETRY_TRANSLATIONS_X, SYMMETRY_TRANSLATIONS_Y, SYMMETRY_TRANSLATIONS_Z};

/* An image with less than this share of q in every lane adds nothing to a float gradient. */
static const double NEGLIGIBLE_SHARE = 1e-7;

typedef struct {
  Sampler sampler;
  Sampler *inner;
  PointSymmetry point_group[MAX_POINT_SYMMETRIES];
  int flip_count, point_count, shift_counts[MAX_DIMENSIONS];
  int order; /* |G|, the product of those counts */
} Averaged;

typedef struct {
  LanesRow *source; /* the configurations whose images are scored */
  LanesTile image;
  double (*log_q)[LANES_TILE]; /* of every image under the inner sampler */
  double log_total[LANES_TILE];
  int chosen[LANES_TILE]; /* the element that moved each draw */
  void *inner;
  LanesRow rows[];
} AveragedWork;

static const Sampler *inner_of(const Sampler *sampler) {
  return ((const Averaged *)sampler)->inner;
}

static void destroy(Sampler *sampler) {
  sampler_destroy(((Averaged *)sampler)->inner);
  free(sampler);
}

static size_t own_rows(const Sampler *sampler) {
  return 2 * (size_t)model_sites(&sampler->model) + 2 * (size_t)((const Averaged *)sampler)->order;
}

static size_t work_bytes(const Sampler *sampler, bool for_training) {
  const Sampler *inner = inner_of(sampler);
  return sizeof(AveragedWork) + own_rows(sampler) * sizeof(LanesRow) +
         inner->ops->work_bytes(inner, for_training);
}

static void start_work(const Sampler *sampler, bool for_training, void *memory) {
  const Sampler *inner = inner_of(sampler);
  const int sites = model_sites(&sampler->model);
  AveragedWork *work = memory;
  work->source = work->rows;
  work->image.sites = work->source + sites;
  work->log_q = (void *)(work->image.sites + sites);
  work->inner = work->rows + own_rows(sampler);
  inner->ops->start_work(inner, for_training, work->inner);
}

static void initialize(const Sampler *sampler, uint64_t seed, LanesRow *weights, LanesRow *scales) {
  inner_of(sampler)->ops->initialize(inner_of(sampler), seed, weights, scales);
}

static bool inherit(const Sampler *sampler, LanesRow *weights, const Sampler *parent,
                    const LanesRow *parent_weights, LanesError *error) {
  const Sampler *inner = inner_of(sampler);
  return inner->ops->inherit(inner, weights, averaged_inner(parent), parent_weights, error);
}

/* Element 0 is the identity. */
static void make_image(const Averaged *group, int element, AveragedWork *work) {
  const Lattice *lattice = &group->sampler.model.lattice;
  const bool flips = element % group->flip_count;
  element /= group->flip_count;
  const PointSymmetry *turn = &group->point_group[element % group->point_count];
  element /= group->point_count;
  Offset shift;
  for (int axis = 0; axis < MAX_DIMENSIONS; axis++) {
    const int count = group->shift_counts[axis];
    shift.of[axis] = element % count * (lattice->side[axis] / count);
    element /= count;
  }
  /* Every line along x goes to a line with the same steps. A graph has no lines. */
  const int side = lattice->kind == LATTICE_GRAPH ? 1 : lattice_side(lattice),
            sites = lattice_sites(lattice);
  const int corner = symmetry_image(lattice, turn, shift, (Offset){0});
  int steps[MAX_SIDE];
  for (int x = 0; x < side; x++)
    steps[x] = symmetry_image(lattice, turn, shift, (Offset){{x}}) - corner;
  for (int start = 0; start < sites; start += side) {
    const int moved = symmetry_image(lattice, turn, shift, lattice_place(lattice, start));
    for (int x = 0; x < side; x++)
      work->image.sites[start + x] = work->source[moved + steps[x]];
  }
  for (int site = 0; flips && site < sites; site++) {
    float *value = work->image.sites[site].lane;
    EACH_LANE (l)
      value[l] = 0 - value[l]; /* a zero stays +0 */
  }
}

static void score_image(const Averaged *group, const LanesRow *weights, int element,
                        AveragedWork *work) {
  make_image(group, element, work);
  group->inner->ops->score(group->inner, weights, &work->image, work->inner);
  memcpy(work->log_q[element], work->image.log_q, sizeof work->image.log_q);
}

static void average(const Averaged *group, AveragedWork *work, LanesTile *tile) {
  for (int l = 0; l < LANES_TILE; l++) {
    double largest = -INFINITY, total = 0;
    for (int g = 0; g < group->order; g++)
      largest = fmax(largest, work->log_q[g][l]);
    for (int g = 0; g < group->order; g++)
      total += exp(work->log_q[g][l] - largest);
    work->log_total[l] = largest + log(total);
    tile->log_q[l] = work->log_total[l] - log(group->order);
  }
}

/* All images of a configuration have the same q, so the inner draw serves as one of the terms. The
 * control variate stays that of the inner draw. */
static void draw(const Sampler *sampler, const LanesRow *weights, const LanesStream *stream,
                 LanesTile *tile, void *memory) {
  const Averaged *group = (const Averaged *)sampler;
  const int sites = model_sites(&sampler->model);
  AveragedWork *work = memory;
  group->inner->ops->draw(group->inner, weights, stream, tile, work->inner);
  memcpy(work->source, tile->sites, sites * sizeof(LanesRow));
  memcpy(work->log_q[0], tile->log_q, sizeof tile->log_q);

  RandomBlock random;
  SIMD(random_block)(stream, RANDOM_BLOCK_FOR_SYMMETRY, &random);
  int *chosen = work->chosen;
  for (int l = 0; l < LANES_TILE; l++)
    chosen[l] = (int)(((uint64_t)random.word[0][l] << 32 | random.word[1][l]) % group->order);
  for (int g = 1; g < group->order; g++) {
    score_image(group, weights, g, work);
    for (int site = 0; site < sites; site++) {
      const float *image = work->image.sites[site].lane;
      float *result = tile->sites[site].lane;
      EACH_LANE (l) {
        const float kept = result[l], offered = image[l];
        result[l] = chosen[l] == g ? offered : kept;
      }
    }
  }
  average(group, work, tile);
}

static void score(const Sampler *sampler, const LanesRow *weights, LanesTile *tile, void *memory) {
  const Averaged *group = (const Averaged *)sampler;
  AveragedWork *work = memory;
  memcpy(work->source, tile->sites, model_sites(&sampler->model) * sizeof(LanesRow));
  for (int g = 0; g < group->order; g++) {
    score_image(group, weights, g, work);
    if (g == 0)
      memcpy(tile->control, work->image.control, sizeof tile->control);
  }
  average(group, work, tile);
}

static void add_gradient(const Sampler *sampler, const LanesRow *weights, const LanesTile *tile,
                         const Coefficients *c, LanesRow *gradient, void *memory) {
  const Averaged *group = (const Averaged *)sampler;
  AveragedWork *work = memory;
  (void)tile;
  for (int g = group->order - 1; g >= 0; g--) {
    Coefficients shared = {0};
    if (g == 0)
      shared.control = c->control;
    double largest = 0;
    for (int l = 0; l < LANES_TILE; l++) {
      const double share = exp(work->log_q[g][l] - work->log_total[l]);
      shared.log_q.lane[l] = share < NEGLIGIBLE_SHARE ? 0 : (float)(c->log_q.lane[l] * share);
      largest = fmax(largest, share);
    }
    if (largest < NEGLIGIBLE_SHARE && g > 0)
      continue;
    if (g < group->order - 1) /* the inner sampler remembers only its last tile */
      score_image(group, weights, g, work);
    group->inner->ops->add_gradient(group->inner, weights, &work->image, &shared, gradient,
                                    work->inner);
  }
}

/* For the group Z2 alone. The inner flow learns its own phase, as if the other were not there. */
static void add_pathwise_gradient(const Sampler *sampler, const LanesRow *weights,
                                  Estimator estimator, const LanesRow *c, LanesRow *force,
                                  LanesRow *gradient, void *memory) {
  const Averaged *group = (const Averaged *)sampler;
  AveragedWork *work = memory;
  for (int site = 0; site < model_sites(&sampler->model); site++) {
    EACH_LANE (l)
      force[site].lane[l] *= work->chosen[l] ? -1 : 1;
  }
  score_image(group, weights, 0, work);
  group->inner->ops->add_pathwise_gradient(group->inner, weights, estimator, c, force, gradient,
                                           work->inner);
}

static const SamplerOps averaged_ops = {
    destroy,
    work_bytes,
    start_work,
    initialize,
    inherit,
    draw,
    NULL,
    score,
    .add_gradient = add_gradient,
    .add_pathwise_gradient = add_pathwise_gradient,
};

const Sampler *averaged_inner(const Sampler *sampler) {
  return sampler->ops == &averaged_ops ? inner_of(sampler) : sampler;
}

/* Reflections are those that keep the axes. If no mirror does, as on the triangular lattice, they
 * bring the whole group. */
static int list_point_group(const Model *model, unsigned generators, PointSymmetry *group) {
  const bool rotates = generators & SYMMETRY_ROTATIONS,
             reflects = generators & SYMMETRY_REFLECTIONS;
  const int candidates = model_point_symmetries(model, group);
  bool has_axis_mirror = false;
  for (int k = 0; k < candidates; k++)
    has_axis_mirror |= symmetry_keeps_axes(&group[k]) && !symmetry_is_rotation(&group[k]);
  int count = 1;
  for (int k = 1; k < candidates; k++)
    if (reflects ? rotates || !has_axis_mirror || symmetry_keeps_axes(&group[k])
                 : rotates && symmetry_is_rotation(&group[k]))
      group[count++] = group[k];
  return count;
}

/* A group also has the translations into which its point symmetries turn those asked for. */
static bool shifts_along(const Model *model, unsigned generators, const PointSymmetry *group,
                         int count, int axis) {
  bool shifts = generators & SYMMETRY_TRANSLATIONS;
  for (int k = 0; k < count; k++)
    shifts |= (generators & TRANSLATIONS_ALONG[group[k].to[axis]]) != 0;
  return shifts && model_translates_along(model, axis);
}

Sampler *averaged_create(Sampler *inner, const SamplerOptions *options) {
  const unsigned generators = options->symmetry;
  const Model *model = &inner->model;
  const bool flips =
      generators & SYMMETRY_Z2 && model->has_flip && !inner->symmetric_by_construction;
  Averaged *group = NEW(Averaged, 1);
  *group = (Averaged){.sampler = *inner, .inner = inner, .flip_count = 1 + flips};
  group->point_count = list_point_group(model, generators, group->point_group);
  group->order = group->flip_count * group->point_count;
  for (int axis = 0; axis < MAX_DIMENSIONS; axis++) {
    group->shift_counts[axis] =
        shifts_along(model, generators, group->point_group, group->point_count, axis)
            ? model->lattice.side[axis] / options->translation_step
            : 1;
    group->order *= group->shift_counts[axis];
  }
  if (group->order == 1) {
    free(group);
    return inner;
  }
  group->sampler.ops = &averaged_ops;
  group->sampler.draw_fmas *= group->order;
  group->sampler.train_fmas *= group->order;
  return &group->sampler;
}

/* The name of a generator that the model lacks, and the reason; both NULL if there is none. */
typedef struct {
  const char *name, *reason;
} Lack;

static Lack lack_of(const Model *model, unsigned generators) {
  static const char *const names[] = {"translations-x", "translations-y", "translations-z"};
  PointSymmetry group[MAX_POINT_SYMMETRIES];
  const int all = model_point_symmetries(model, group);
  const int rotations = list_point_group(model, SYMMETRY_ROTATIONS, group);
  if (generators & SYMMETRY_Z2 && !model->has_flip && model->sites != SITES_COLOURS)
    return (Lack){"z2", "this model is not the same under s -> -s"};
  if (generators & SYMMETRY_REFLECTIONS && rotations == all)
    return (Lack){"reflections", "no reflection leaves this model the same"};
  if (generators & SYMMETRY_ROTATIONS && rotations == 1)
    return (Lack){"rotations", "no rotation leaves this model the same"};
  bool translates = false;
  for (int axis = 0; axis < MAX_DIMENSIONS; axis++) {
    translates |= model_translates_along(model, axis);
    if (generators & TRANSLATIONS_ALONG[axis] && !model_translates_along(model, axis))
      return (Lack){names[axis], axis < model->lattice.dimensions
                                     ? "the lattice has open edges along that axis"
                                     : "the lattice has no such axis"};
  }
  if (generators & SYMMETRY_TRANSLATIONS && !translates)
    return (Lack){"translations", "the lattice has open edges along every axis"};
  return (Lack){0};
}

/* A step that no translation uses must still fit the lattice. */
static bool step_fits(const Model *model, const SamplerOptions *options) {
  PointSymmetry group[MAX_POINT_SYMMETRIES];
  const int count = list_point_group(model, options->symmetry, group);
  bool is_used = false, fits_used = true, fits_all = true;
  for (int axis = 0; axis < model->lattice.dimensions; axis++) {
    const bool shifts = shifts_along(model, options->symmetry, group, count, axis);
    const bool divides = model->lattice.side[axis] % MAX(options->translation_step, 1) == 0;
    is_used |= shifts;
    fits_used &= divides || !shifts;
    fits_all &= divides;
  }
  return is_used ? fits_used : fits_all;
}

const char *averaged_objection(const Model *model, const SamplerOptions *options) {
  static _Thread_local char text[200];
  const Lattice *lattice = &model->lattice;
  const Lack lack = lack_of(model, options->symmetry);
  if (lack.name)
    snprintf(text, sizeof text, "sampler.symmetry cannot have %s: %s", lack.name,
             model_is_local(model) ? lack.reason : "the symmetries of this model are not known");
  else if (step_fits(model, options))
    return NULL;
  else if (lattice_has_equal_sides(lattice))
    snprintf(text, sizeof text, "sampler.translation_step must divide model.L = %d",
             lattice_side(lattice));
  else
    snprintf(text, sizeof text,
             "sampler.translation_step must divide the sides of model.shape = %s",
             lattice_shape_text(lattice).text);
  return text;
}
