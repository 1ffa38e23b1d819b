#include "sampler/masked/conditional.h"

#include <string.h>

_Static_assert(2 * MAX_PARTITIONS <= CASCADE_MAX_REGIONS, "each partition has two regions");

static const SamplerOptions NET = {.depth = 2, .width = 2, .skip = true, .neighbours = true};
static const SamplerOptions HEAT_BATH = {.depth = 0, .neighbours = true};

/* The steps from a site to those that share a cluster with it. */
typedef struct {
  Offset *steps;
  int count;
  int longest[MAX_DIMENSIONS]; /* along each axis, and at least 1 */
} Reach;

static void add_step(Reach *reach, Offset from, Offset to) {
  const Offset step = {{to.of[0] - from.of[0], to.of[1] - from.of[1], to.of[2] - from.of[2]}};
  bool is_new = step.of[0] || step.of[1] || step.of[2];
  for (int k = 0; is_new && k < reach->count; k++)
    is_new = memcmp(&reach->steps[k], &step, sizeof step) != 0;
  if (!is_new)
    return;
  reach->steps = resize(reach->steps, reach->count + 1, sizeof step);
  reach->steps[reach->count++] = step;
  for (int axis = 0; axis < MAX_DIMENSIONS; axis++)
    reach->longest[axis] = MAX(reach->longest[axis], abs(step.of[axis]));
}

/* Release its steps with free(). */
static Reach reach_of(const Model *model) {
  Reach reach = {.longest = {1, 1, 1}};
  for (int k = 0; k < model->terms.cluster_count; k++) {
    const Cluster cluster = terms_cluster(&model->terms, k);
    if (model->terms.J[cluster.term] == 0 || cluster_placements(&cluster, &model->lattice) == 0)
      continue;
    for (int i = 0; i < cluster.size; i++)
      for (int j = 0; j < cluster.size; j++)
        add_step(&reach, cluster.offsets[j], cluster.offsets[i]);
  }
  return reach;
}

/* A connected set of sites, wherever it lies. */
typedef struct {
  int *places;                    /* its sites as seen from its corner, in raster order */
  int margins[MAX_DIMENSIONS][2]; /* to the open edges, as far as the terms feel them */
  int area, context, cut;         /* how many sites it has, borders on, and draws */
  int uses, starts[CASCADE_MAX_REGIONS + 1];
  int *lattice_sites;
} Shape;

typedef enum { KNOWN, LISTED, UNDRAWN, IN_PIECE } SiteState;

typedef struct {
  const Lattice *lattice;
  Reach reach;
  int shape_count;
  Shape *shapes;
  SiteState *states;
  int *piece, *list; /* scratch, with room for every site */
} Dissection;

/* A piece along one axis. */
typedef struct {
  int origin, extent;
  struct {
    int start, end;
  } cuts[2];
} Axis;

/* On a ring, it starts after its widest gap. */
static Axis axis_of(const Lattice *lattice, int along, const int *sites, int count) {
  const int side = lattice->side[along];
  bool *occupied = NEW(bool, side);
  int first = side, last = 0;
  for (int i = 0; i < count; i++) {
    const int at = lattice_place(lattice, sites[i]).of[along];
    occupied[at] = true;
    first = MIN(first, at);
    last = MAX(last, at);
  }
  Axis axis = {first, .extent = last - first + 1};
  for (int at = first, gap = 0; lattice_wraps(lattice, along) && at <= last; at++) {
    if (occupied[at] && side - gap < axis.extent)
      axis = (Axis){at, .extent = side - gap};
    gap = occupied[at] ? 0 : gap + 1;
  }
  free(occupied);
  return axis;
}

/* Only a side of over half the longest is cut, by as many lines as the terms reach across. It also
 * loses its first line if that makes both halves the same, and is cut twice if it goes all the way
 * round. */
static void place_cuts(const Dissection *all, int along, int longest, Axis *axis) {
  const int thickness = all->reach.longest[along], rest = MAX(axis->extent - thickness, 0);
  if (2 * axis->extent <= longest)
    return;
  const bool is_ring =
      lattice_wraps(all->lattice, along) && axis->extent + thickness > all->lattice->side[along];
  axis->cuts[0].end = is_ring ? thickness : rest % 2;
  axis->cuts[1].start = is_ring ? axis->extent / 2 : (rest + 1) / 2;
  axis->cuts[1].end = axis->cuts[1].start + thickness;
}

static int ascending(const void *a, const void *b) {
  return *(const int *)a - *(const int *)b;
}

/* A piece comes before those that it is cut into. */
static int larger_first(const void *a, const void *b) {
  const Shape *first = a, *second = b;
  if (first->area != second->area)
    return second->area - first->area;
  const int order = memcmp(first->places, second->places, first->area * sizeof(int));
  return order ? order : memcmp(first->margins, second->margins, sizeof first->margins);
}

/* Takes over the places of `wanted`. */
static Shape *find_shape(Dissection *all, const Shape *wanted) {
  for (int k = 0; k < all->shape_count; k++) {
    if (larger_first(&all->shapes[k], wanted) == 0) {
      free(wanted->places);
      return &all->shapes[k];
    }
  }
  all->shapes = resize(all->shapes, all->shape_count + 1, sizeof *all->shapes);
  all->shapes[all->shape_count] = *wanted;
  return &all->shapes[all->shape_count++];
}

/* Also puts the piece's sites into the order of its places. */
static Shape *shape_of_piece(Dissection *all, int count, const Axis *axes) {
  const Lattice *lattice = all->lattice;
  Shape wanted = {NEW(int, count), .area = count};
  Offset there, back;
  for (int along = 0; along < MAX_DIMENSIONS; along++) {
    const Axis *axis = &axes[along];
    const int felt = lattice_wraps(lattice, along) ? 0 : all->reach.longest[along];
    wanted.margins[along][0] = MIN(axis->origin, felt);
    wanted.margins[along][1] =
        MIN(MAX(lattice->side[along] - axis->origin - axis->extent, 0), felt);
    there.of[along] = axis->origin;
    back.of[along] = -axis->origin;
  }
  for (int i = 0; i < count; i++)
    wanted.places[i] = lattice_shifted(lattice, all->piece[i], back);
  qsort(wanted.places, count, sizeof(int), ascending);
  for (int i = 0; i < count; i++)
    all->piece[i] = lattice_shifted(lattice, wanted.places[i], there);
  return find_shape(all, &wanted);
}

/* Appends the sites in reach of `site` that are in one state, and puts them into another. */
static int list_reached(Dissection *all, int site, SiteState from, SiteState to, int *list,
                        int count) {
  for (int k = 0; k < all->reach.count; k++) {
    const int other = lattice_shifted(all->lattice, site, all->reach.steps[k]);
    if (other != OUTSIDE && all->states[other] == from)
      all->states[list[count++] = other] = to;
  }
  return count;
}

static int list_border(Dissection *all, int count) {
  int listed = 0;
  for (int i = 0; i < count; i++)
    listed = list_reached(all, all->piece[i], KNOWN, LISTED, all->list, listed);
  for (int i = 0; i < listed; i++)
    all->states[all->list[i]] = KNOWN;
  return listed;
}

static int list_cuts(Dissection *all, const Shape *shape, const Axis *axes, int listed) {
  for (int cut = 0; cut < 2; cut++) {
    for (int along = all->lattice->dimensions - 1; along >= 0; along--) {
      for (int i = 0; i < shape->area; i++) {
        const int at = lattice_place(all->lattice, shape->places[i]).of[along];
        if (at >= axes[along].cuts[cut].start && at < axes[along].cuts[cut].end &&
            all->states[all->piece[i]] == IN_PIECE)
          all->states[all->list[listed++] = all->piece[i]] = KNOWN;
      }
    }
  }
  return listed;
}

/* Records a use of the piece's net. Leaves its cuts KNOWN and its other sites UNDRAWN. */
static void cut_piece(Dissection *all, int count) {
  Axis axes[MAX_DIMENSIONS];
  int longest = 0;
  for (int along = 0; along < MAX_DIMENSIONS; along++) {
    axes[along] = axis_of(all->lattice, along, all->piece, count);
    longest = MAX(longest, axes[along].extent);
  }
  for (int along = 0; along < all->lattice->dimensions; along++)
    place_cuts(all, along, longest, &axes[along]);
  Shape *shape = shape_of_piece(all, count, axes);
  shape->context = list_border(all, count);
  const size_t listed = list_cuts(all, shape, axes, shape->context);
  for (int i = 0; i < count; i++)
    all->states[all->piece[i]] = all->states[all->piece[i]] == KNOWN ? KNOWN : UNDRAWN;
  shape->cut = (int)listed - shape->context;
  shape->lattice_sites = resize(shape->lattice_sites, (shape->uses + 1) * listed, sizeof(int));
  memcpy(shape->lattice_sites + shape->uses++ * listed, all->list, listed * sizeof(int));
}

/* Lists the undrawn sites that hang together with `seed`. */
static int find_piece(Dissection *all, int seed) {
  int count = 0;
  all->states[all->piece[count++] = seed] = IN_PIECE;
  for (int i = 0; i < count; i++)
    count = list_reached(all, all->piece[i], UNDRAWN, IN_PIECE, all->piece, count);
  return count;
}

static bool in_region(const Partitions *partitions, const Lattice *lattice, int region, int site) {
  return partition_in_a(&partitions->of[region / 2], lattice, site) != region % 2;
}

static void add_dissected_regions(Cascade *cascade, const Partitions *partitions) {
  const Model *model = &cascade->sampler.model;
  const int sites = model_sites(model);
  Dissection all = {&model->lattice, reach_of(model), .states = NEW(SiteState, sites),
                    .piece = NEW(int, sites), .list = NEW(int, sites)};
  for (int region = 0; region < cascade->region_count; region++) {
    for (int site = 0; site < sites; site++)
      all.states[site] = in_region(partitions, all.lattice, region, site) ? UNDRAWN : KNOWN;
    for (int site = 0; site < sites; site++)
      while (all.states[site] == UNDRAWN)
        cut_piece(&all, find_piece(&all, site));
    for (int k = 0; k < all.shape_count; k++)
      all.shapes[k].starts[region + 1] = all.shapes[k].uses;
  }
  if (all.shapes)
    qsort(all.shapes, all.shape_count, sizeof *all.shapes, larger_first);
  for (int k = 0; k < all.shape_count; k++) {
    const Shape *shape = &all.shapes[k];
    CascadeLevel *level =
        cascade_add_level(cascade, shape->area > 1 ? &NET : &HEAT_BATH, shape->context, shape->cut,
                          shape->uses, shape->lattice_sites);
    memcpy(level->starts, shape->starts, sizeof level->starts);
    free(shape->places);
  }
  free(all.shapes);
  free(all.list);
  free(all.piece);
  free(all.states);
  free(all.reach.steps);
}

/* Where the energy's range is not known, one net draws the region given all other sites. */
static void add_whole_region(Cascade *cascade, const Partitions *partitions, int region) {
  const Lattice *lattice = &cascade->sampler.model.lattice;
  const int sites = lattice_sites(lattice);
  int *list = NEW(int, sites), context = 0;
  for (int site = 0; site < sites; site++)
    if (!in_region(partitions, lattice, region, site))
      list[context++] = site;
  for (int site = 0, listed = context; site < sites; site++)
    if (in_region(partitions, lattice, region, site))
      list[listed++] = site;
  CascadeLevel *level = cascade_add_level(cascade, &NET, context, sites - context, 1, list);
  for (int k = 0; k <= cascade->region_count; k++)
    level->starts[k] = k > region;
}

Sampler *conditional_create(const Model *model, const Partitions *partitions) {
  Cascade *cascade = cascade_create(model, &NET);
  cascade->sampler.is_conditional = true;
  cascade->region_count = 2 * partitions->count;
  if (masked_head_of(model) != HEAD_PLAIN)
    add_dissected_regions(cascade, partitions);
  else
    for (int region = 0; region < cascade->region_count; region++)
      add_whole_region(cascade, partitions, region);
  return cascade_finish(cascade);
}

/* Whether the step joins two sites of the same part. A chessboard is the only large partition for
 * which the search would be long. */
static bool joins(const Partition *partition, const Lattice *lattice, Offset step) {
  if (partition->kind == PARTITION_CHESSBOARD)
    return (step.of[0] + step.of[1] + step.of[2]) % 2 == 0;
  for (int site = 0; site < lattice_sites(lattice); site++) {
    const int other = lattice_shifted(lattice, site, step);
    if (other != OUTSIDE &&
        partition_in_a(partition, lattice, site) == partition_in_a(partition, lattice, other))
      return true;
  }
  return false;
}

bool conditional_has_weights(const Model *model, const Partitions *partitions) {
  const Reach reach = reach_of(model);
  bool has = partitions->count > 0 && masked_head_of(model) == HEAD_PLAIN;
  for (int k = 0; k < partitions->count; k++)
    for (int i = 0; !has && i < reach.count; i++)
      has = joins(&partitions->of[k], &model->lattice, reach.steps[i]);
  free(reach.steps);
  return has;
}
