#include "sampler/averaged.h"

#include "base/base.h"
#include "kernel/random.h"
#include "lattice/lattice.h"

#include <math.h>
#include <string.h>

enum { MIRROR_X = 1, MIRROR_Y = 2, TRANSPOSE = 4 };

/* An image with less than this share of q in every lane adds nothing to a float gradient. */
static const double NEGLIGIBLE_SHARE = 1e-7;

typedef struct {
  Sampler sampler;
  Sampler *inner;
  int point_group[8]; /* combinations of the three flags above */
  int point_count, shifts_x, shifts_y, internal_count;
  int order; /* |G|, the product of those four counts */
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
  if (parent->ops == sampler->ops)
    parent = inner_of(parent);
  return inner->ops->inherit(inner, weights, parent, parent_weights, error);
}

/* Element 0 is the identity. */
static void make_image(const Averaged *group, int element, AveragedWork *work) {
  const Model *model = &group->sampler.model;
  const int L = lattice_side(&model->lattice), internal = element % group->internal_count;
  element /= group->internal_count;
  const int flags = group->point_group[element % group->point_count];
  element /= group->point_count;
  const int dx = element % group->shifts_x * (L / group->shifts_x);
  const int dy = element / group->shifts_x * (L / group->shifts_y);
  for (int y = 0; y < L; y++) {
    for (int x = 0; x < L; x++) {
      const int u = (flags & MIRROR_X ? -x : x) + dx, v = (flags & MIRROR_Y ? -y : y) + dy;
      work->image.sites[y * L + x] =
          work->source[flags & TRANSPOSE ? lattice_site(L, v, u) : lattice_site(L, u, v)];
    }
  }
  if (internal > 0)
    model->type->apply_symmetry(model, internal, work->image.sites);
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

static bool in_point_group(int flags, unsigned generators) {
  const bool is_rotation = !__builtin_parity(flags);
  if (generators & SYMMETRY_ROTATIONS)
    return is_rotation || generators & SYMMETRY_REFLECTIONS;
  return flags == 0 || (generators & SYMMETRY_REFLECTIONS && !(flags & TRANSPOSE));
}

Sampler *averaged_create(Sampler *inner, const SamplerOptions *options) {
  unsigned generators = options->symmetry;
  const Model *model = &inner->model;
  const unsigned both_ways = SYMMETRY_TRANSLATIONS_X | SYMMETRY_TRANSLATIONS_Y;
  if (generators & SYMMETRY_TRANSLATIONS ||
      (generators & SYMMETRY_ROTATIONS && generators & both_ways))
    generators |= both_ways;
  const bool internal = generators & SYMMETRY_Z2 && !inner->symmetric_by_construction;
  Averaged group = {
      .sampler = *inner,
      .inner = inner,
      .shifts_x = generators & SYMMETRY_TRANSLATIONS_X
                      ? lattice_side(&model->lattice) / options->translation_step
                      : 1,
      .shifts_y = generators & SYMMETRY_TRANSLATIONS_Y
                      ? lattice_side(&model->lattice) / options->translation_step
                      : 1,
      .internal_count = internal ? model->type->symmetry_count(model) : 1,
  };
  for (int flags = 0; flags < 8; flags++)
    if (in_point_group(flags, generators))
      group.point_group[group.point_count++] = flags;
  group.order = group.point_count * group.shifts_x * group.shifts_y * group.internal_count;
  if (group.order == 1)
    return inner;
  group.sampler.ops = &averaged_ops;
  group.sampler.draw_fmas *= group.order;
  group.sampler.train_fmas *= group.order;
  Averaged *result = NEW(Averaged, 1);
  *result = group;
  return &result->sampler;
}
