#include "sampler/masked/conditional.h"
#include "base/base.h"
#include "lattice/lattice.h"

#include <string.h>

_Static_assert(2 * MAX_PARTITIONS <= CASCADE_MAX_REGIONS, "each partition has two regions");

/* A connected set of sites, wherever it lies. */
typedef struct {
  int *places;            /* its sites as seen from its corner, in raster order */
  int area, context, cut; /* how many sites it has, borders on, and draws */
  int uses, starts[CASCADE_MAX_REGIONS + 1];
  int *lattice_sites;
} Shape;

typedef enum { KNOWN, LISTED, UNDRAWN, IN_PIECE } SiteState;

typedef struct {
  int L, shape_count;
  Shape *shapes;
  SiteState *states;
} Dissection;

/* A piece along x or y. */
typedef struct {
  int origin, extent, cuts[2]; /* a cut at -1 is none */
} Axis;

static Axis axis_of(int L, const int *sites, int count, int divisor) {
  Axis axis = {.cuts = {-1, -1}};
  bool *occupied = NEW(bool, L);
  for (int i = 0; i < count; i++)
    occupied[sites[i] / divisor % L] = true;
  for (int at = 0; at < L; at++) {
    axis.extent += occupied[at];
    if (occupied[at] && !occupied[(at + L - 1) % L])
      axis.origin = at;
  }
  free(occupied);
  return axis;
}

/* Only a side of over half the longest is cut. An even one also loses its first line, which makes
 * both halves the same; so does one that goes all the way round. */
static void place_cuts(int L, int longest, Axis *axis) {
  if (2 * axis->extent <= longest)
    return;
  axis->cuts[1] = axis->extent / 2;
  if (axis->extent % 2 == 0 || axis->extent == L)
    axis->cuts[0] = 0;
}

static int ascending(const void *a, const void *b) {
  return *(const int *)a - *(const int *)b;
}

/* Takes over `places`. */
static Shape *find_shape(Dissection *all, int *places, int area) {
  for (Shape *shape = all->shapes; shape < all->shapes + all->shape_count; shape++) {
    if (shape->area == area && memcmp(shape->places, places, area * sizeof *places) == 0) {
      free(places);
      return shape;
    }
  }
  all->shapes = resize(all->shapes, all->shape_count + 1, sizeof *all->shapes);
  all->shapes[all->shape_count] = (Shape){.places = places, .area = area};
  return &all->shapes[all->shape_count++];
}

static int list_border(Dissection *all, const int *sites, int count, int *list) {
  int listed = 0;
  for (int i = 0; i < 4 * count; i++) {
    const int neighbour = lattice_neighbour(all->L, sites[i / 4], i % 4);
    if (all->states[neighbour] == KNOWN)
      all->states[list[listed++] = neighbour] = LISTED;
  }
  for (int i = 0; i < listed; i++)
    all->states[list[i]] = KNOWN;
  return listed;
}

/* Records a use of the piece's net. Leaves its cuts KNOWN and its other sites UNDRAWN. */
static void cut_piece(Dissection *all, int *sites, int count) {
  const int L = all->L;
  Axis x = axis_of(L, sites, count, 1), y = axis_of(L, sites, count, L);
  place_cuts(L, MAX(x.extent, y.extent), &x);
  place_cuts(L, MAX(x.extent, y.extent), &y);
  int *places = NEW(int, count), *list = NEW(int, 3 * count + 2);
  for (int i = 0; i < count; i++)
    places[i] = lattice_site(L, sites[i] % L - x.origin, sites[i] / L - y.origin);
  qsort(places, count, sizeof *places, ascending);
  Shape *shape = find_shape(all, places, count);
  for (int i = 0; i < count; i++)
    sites[i] = lattice_site(L, shape->places[i] % L + x.origin, shape->places[i] / L + y.origin);

  int listed = shape->context = list_border(all, sites, count, list);
  for (int line = 0; line < 4; line++) {
    for (int i = 0; i < count; i++) {
      const bool on_line = line % 2 ? shape->places[i] % L == x.cuts[line / 2]
                                    : shape->places[i] / L == y.cuts[line / 2];
      if (on_line && all->states[sites[i]] == IN_PIECE)
        all->states[list[listed++] = sites[i]] = KNOWN;
    }
  }
  for (int i = 0; i < count; i++)
    all->states[sites[i]] = all->states[sites[i]] == KNOWN ? KNOWN : UNDRAWN;
  shape->cut = listed - shape->context;
  shape->lattice_sites =
      resize(shape->lattice_sites, (size_t)(shape->uses + 1) * listed, sizeof *list);
  memcpy(shape->lattice_sites + (size_t)shape->uses++ * listed, list, listed * sizeof *list);
  free(list);
}

/* Lists the undrawn sites that hang together with `seed`. */
static int find_piece(Dissection *all, int seed, int *sites) {
  int count = 0;
  all->states[sites[count++] = seed] = IN_PIECE;
  for (int i = 0; i < 4 * count; i++) {
    const int neighbour = lattice_neighbour(all->L, sites[i / 4], i % 4);
    if (all->states[neighbour] == UNDRAWN)
      all->states[sites[count++] = neighbour] = IN_PIECE;
  }
  return count;
}

static void dissect(Dissection *all) {
  int *piece = NEW(int, all->L * all->L);
  for (int site = 0; site < all->L * all->L; site++)
    while (all->states[site] == UNDRAWN)
      cut_piece(all, piece, find_piece(all, site, piece));
  free(piece);
}

/* A piece comes before those that it is cut into. */
static int larger_first(const void *a, const void *b) {
  const Shape *first = a, *second = b;
  return first->area != second->area
             ? second->area - first->area
             : memcmp(first->places, second->places, first->area * sizeof(int));
}

Sampler *conditional_create(const Model *model, const Partitions *partitions) {
  const SamplerOptions net = {.depth = 2, .width = 2, .skip = true, .neighbours = true};
  const SamplerOptions heat_bath = {.depth = 0, .neighbours = true};
  Cascade *cascade = cascade_create(model, &net);
  cascade->sampler.is_conditional = true;
  cascade->region_count = 2 * partitions->count;
  Dissection all = {lattice_side(&model->lattice), .states = NEW(SiteState, model_sites(model))};
  for (int region = 0; region < cascade->region_count; region++) {
    for (int site = 0; site < model_sites(model); site++)
      all.states[site] = partition_in_a(&partitions->of[region / 2], lattice_side(&model->lattice),
                                        site) != region % 2
                             ? UNDRAWN
                             : KNOWN;
    dissect(&all);
    for (int k = 0; k < all.shape_count; k++)
      all.shapes[k].starts[region + 1] = all.shapes[k].uses;
  }
  if (all.shapes)
    qsort(all.shapes, all.shape_count, sizeof *all.shapes, larger_first);
  for (Shape *shape = all.shapes; shape < all.shapes + all.shape_count; shape++) {
    CascadeLevel *level =
        cascade_add_level(cascade, shape->area > 1 ? &net : &heat_bath, shape->context, shape->cut,
                          shape->uses, shape->lattice_sites);
    memcpy(level->starts, shape->starts, sizeof level->starts);
    free(shape->places);
  }
  free(all.shapes);
  free(all.states);
  return cascade_finish(cascade);
}
