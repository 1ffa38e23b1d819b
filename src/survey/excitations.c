#include "survey/excitations.h"

#include "survey/configuration.h"

#include <string.h>

/* Classes that are kept: of single sites, of each larger shape, and of valleys. */
enum { SITE_CLASSES = 6, BOX_CLASSES = 2, VALLEY_CLASSES = 6 };
/* Of one shape. Where there are more, a part stands for all. */
enum { MOST_TRIALS = 4096 };
enum { LARGEST_DROPLET = 4 }; /* in sites */

typedef enum {
  SHAPE_SITE,
  SHAPE_PAIR,
  SHAPE_SQUARE,
  SHAPE_ROW,
  SHAPE_HALF,
  SHAPE_WHOLE,
  SHAPE_COUNT
} Shape;

/* The cheapest so far, in order. */
typedef struct {
  int count, room;
  Excitation of[SITE_CLASSES + 1];
  bool has_free; /* some change cost nothing */
} Classes;

typedef struct {
  const Model *model; /* for which they are listed */
  const Landscape *landscape;
  LanesRow *sites;
  Excitation pending[LANES_TILE]; /* of the lanes that are filled */
  int lanes;
} Search;

/* A class has one energy, and the rest of its first member. */
static void classify(const Landscape *landscape, const Excitation *one, Classes *classes) {
  const double energy = one->change.energy, resolution = landscape_resolution(landscape);
  classes->has_free |= energy <= resolution;
  int k = 0;
  while (k < classes->count && classes->of[k].change.energy < energy - resolution)
    k++;
  if (energy <= resolution || k == classes->room)
    return;
  if (k < classes->count && classes->of[k].change.energy <= energy + resolution) {
    classes->of[k].count += one->count;
    return;
  }
  memmove(classes->of + k + 1, classes->of + k, (classes->count - k) * sizeof *one);
  classes->of[k] = *one;
  classes->count = MIN(classes->count + 1, classes->room);
}

static Measured change_in_lane(const Landscape *landscape, const Measurement *measured, int lane) {
  Measured change = measured_unsigned(landscape->model, measured, lane);
  measured_add(&change, -1, &landscape->measured);
  return change;
}

/* `along` is the axis that the shape singles out. */
static Lattice box_of(const Lattice *lattice, Shape shape, int along) {
  Lattice box = *lattice;
  for (int axis = 0; axis < lattice->dimensions; axis++) {
    const int side = lattice->side[axis];
    const int sides[SHAPE_COUNT][2] = {
        {1, 1},    {1, 2},           {2, lattice->dimensions == 3 ? 1 : 2},
        {1, side}, {side, side / 2}, {side, side}};
    box.side[axis] = sides[shape][axis == along];
  }
  return box;
}

/* Where its first site may lie. */
static Lattice corners_of(const Lattice *lattice, const Lattice *box) {
  Lattice corners = *lattice;
  for (int axis = 0; axis < lattice->dimensions; axis++)
    if (!lattice_wraps(lattice, axis) || box->side[axis] == lattice->side[axis])
      corners.side[axis] -= box->side[axis] - 1;
  return corners;
}

/* On a small lattice, or in few dimensions, shapes coincide. */
static bool is_new(const Lattice *lattice, Shape shape, int along) {
  const Lattice box = box_of(lattice, shape, along);
  for (int earlier = 0; earlier < (int)shape * lattice->dimensions + along; earlier++) {
    const Lattice other =
        box_of(lattice, earlier / lattice->dimensions, earlier % lattice->dimensions);
    if (lattice_same(&box, &other))
      return false;
  }
  return true;
}

/* The value that is `turn` further in the list, or for a field the opposite. */
static float other_value(const Model *model, float value, int turn) {
  const int colours = model->values.count;
  return colours ? (float)model->values.of[(colour_of(model, value) + turn) % colours] : -value;
}

/* Exchanges the corner's value with its other_value, throughout the box. Returns the mean squared
 * step. */
static double change_box(const Search *search, const Lattice *box, Offset corner, int turn) {
  const Model *model = search->landscape->model;
  const float *lowest = search->landscape->lowest,
              a = lowest[lattice_site_at(&model->lattice, corner)];
  const int colours = model->values.count;
  const float b = other_value(model, a, turn);
  for (int k = 0; k < lattice_sites(box); k++) {
    const int site = lattice_site_at(
        &model->lattice,
        (Offset){{corner.of[0] + k % box->side[0], corner.of[1] + k / box->side[0] % box->side[1],
                  corner.of[2] + k / box->side[0] / box->side[1]}});
    search->sites[site].lane[search->lanes] = lowest[site] == a   ? b
                                              : lowest[site] == b ? a
                                                                  : lowest[site];
  }
  return model->sites == SITES_COLOURS ? 2.0 * colours / (colours - 1) : (double)(a - b) * (a - b);
}

/* Measures the pending lanes, and carries their changes over to the model's own lattice. What is
 * per site goes with the box's share of the lattice. Its energy goes with its length along the axes
 * that it spans, which for half of the lattice leaves out what a field adds with the volume. */
static void settle(Search *search, const Lattice *box, const Lattice *own_box, Classes *classes) {
  const Landscape *landscape = search->landscape;
  const Model *small = landscape->model;
  const double share = (double)lattice_sites(own_box) / lattice_sites(box) * model_sites(small) /
                       model_sites(search->model);
  double span = 1;
  for (int axis = 0; axis < MAX_DIMENSIONS; axis++)
    span *= box->side[axis] == small->lattice.side[axis]
                ? (double)own_box->side[axis] / box->side[axis]
                : 1;
  Measurement measured;
  model_measure(small, search->sites, &measured);
  for (int l = 0; l < search->lanes; l++) {
    Excitation *one = &search->pending[l];
    const Measured change = change_in_lane(landscape, &measured, l);
    measured_add(&one->change, share, &change);
    one->change.energy = span * change.energy;
    for (int axis = 0; axis < MAX_DIMENSIONS; axis++)
      one->box[axis] = own_box->side[axis];
    classify(landscape, one, classes);
  }
  configuration_to_all_lanes(small, landscape->lowest, search->sites);
  search->lanes = 0;
}

static void try_boxes(Search *search, Shape shape, int along, Classes *classes) {
  const Model *small = search->landscape->model;
  const Lattice *own = &search->model->lattice;
  const Lattice box = box_of(&small->lattice, shape, along), own_box = box_of(own, shape, along);
  const Lattice corners = corners_of(&small->lattice, &box),
                own_corners = corners_of(own, &own_box);
  const int others = MAX(small->values.count - 1, 1),
            turns = small->sites == SITES_VALUES ? others : 1;
  /* With cluster moves and no edge, every place is like the first. */
  const bool is_even =
      !short_chains_may_stick(small) && small->lattice.boundary == BOUNDARY_PERIODIC;
  const int places = is_even ? 1 : MIN(lattice_sites(&corners), MOST_TRIALS / turns);
  for (int trial = 0; trial < places * turns && !stop_signal; trial++) {
    const Offset corner =
        lattice_place(&corners, (int)((int64_t)(trial / turns) * lattice_sites(&corners) / places));
    const double step_squared = change_box(search, &box, corner, 1 + trial % turns);
    search->pending[search->lanes++] =
        (Excitation){(double)lattice_sites(&own_corners) / places * others / turns,
                     .step_squared = step_squared};
    if (search->lanes == LANES_TILE || trial == places * turns - 1)
      settle(search, &box, &own_box, classes);
  }
}

/* Ends of one energy are taken for images of each other. */
static Classes valleys_of(const Landscape *landscape) {
  const Model *model = landscape->model;
  const int sites = model_sites(model);
  Classes classes = {.room = VALLEY_CLASSES};
  Measurement measured;
  model_measure(model, landscape->valleys, &measured);
  for (int l = 0; l < LANES_TILE; l++)
    classify(landscape, &(Excitation){.change = change_in_lane(landscape, &measured, l)}, &classes);
  const double lowest_images = configuration_images(model, landscape->lowest);
  float *values = NEW(float, sites);
  for (Excitation *valley = classes.of; valley < classes.of + classes.count; valley++) {
    int lane = 0;
    while (change_in_lane(landscape, &measured, lane).energy != valley->change.energy)
      lane++;
    configuration_from_lane(model, landscape->valleys, lane, values);
    valley->count = configuration_images(model, values) / lowest_images;
    int changed = 0;
    for (int site = 0; site < sites; site++) {
      changed += values[site] != landscape->lowest[site];
      valley->step_squared += pow(values[site] - landscape->lowest[site], 2);
    }
    valley->step_squared /= changed;
  }
  free(values);
  return classes;
}

static void list(const Classes *classes, Survey *survey) {
  for (int k = 0; k < classes->count; k++)
    survey->excitations[(int)survey->excitation_count++] = classes->of[k];
}

/* Changes the one more site of `droplet` that costs least, and returns the whole change. */
static Measured grow_droplet(const Search *search, float *droplet) {
  const Landscape *landscape = search->landscape;
  const Model *small = landscape->model;
  const int sites = model_sites(small);
  Measured cheapest = {.energy = INFINITY};
  int chosen = 0;
  for (int first = 0; first < sites; first += LANES_TILE) {
    const int lanes = MIN(sites - first, LANES_TILE);
    Measurement measured;
    configuration_to_all_lanes(small, droplet, search->sites);
    for (int l = 0; l < lanes; l++)
      search->sites[first + l].lane[l] = other_value(small, landscape->lowest[first + l], 1);
    model_measure(small, search->sites, &measured);
    for (int l = 0; l < lanes; l++) {
      const Measured change = change_in_lane(landscape, &measured, l);
      if (droplet[first + l] == landscape->lowest[first + l] && change.energy < cheapest.energy) {
        cheapest = change;
        chosen = first + l;
      }
    }
  }
  droplet[chosen] = other_value(small, landscape->lowest[chosen], 1);
  return cheapest;
}

/* Where terms reach beyond neighbours, the cheapest changes of several sites are no boxes. Each
 * that has an energy of its own is listed as a row, with the fewest places that it can have. */
static void list_droplets(const Search *search, Survey *survey) {
  const Landscape *landscape = search->landscape;
  const Model *small = landscape->model;
  const int sites = model_sites(small), own_sites = model_sites(search->model);
  const bool is_everywhere = model_is_local(small) && small->lattice.boundary == BOUNDARY_PERIODIC;
  float *droplet = memcpy(NEW(float, sites), landscape->lowest, sites * sizeof *droplet);
  for (int size = 1; size <= MIN(LARGEST_DROPLET, sites / 2); size++) {
    const Measured change = grow_droplet(search, droplet);
    bool is_listed = !(change.energy > landscape_resolution(landscape));
    for (int k = 0; k < survey->excitation_count; k++)
      is_listed |=
          fabs(survey->excitations[k].change.energy - change.energy) < 1e-5 * change.energy;
    if (is_listed || survey->excitation_count == MAX_EXCITATIONS)
      continue;
    Excitation one = {is_everywhere && !short_chains_may_stick(small) ? (double)own_sites / size
                                                                      : 1,
                      .box = {size, 1, 1}, .step_squared = survey->excitations[0].step_squared};
    measured_add(&one.change, (double)sites / own_sites, &change);
    one.change.energy = change.energy;
    survey->excitations[(int)survey->excitation_count++] = one;
  }
  free(droplet);
}

/* In a graph every site has a cost of its own, which its links tell. */
static Classes single_sites_of(const Landscape *landscape) {
  const Model *model = landscape->model;
  const Graph *graph = model->graph;
  const float *lowest = landscape->lowest;
  Classes classes = {.room = SITE_CLASSES};
  for (int site = 0; site < graph->sites; site++) {
    double field = graph->fields[site];
    for (size_t at = graph->link_starts[site]; at < graph->link_starts[site + 1]; at++)
      field += (double)graph->links[at].J * lowest[site + graph->links[at].delta];
    const double step = -2.0 * lowest[site] / graph->sites;
    classify(landscape, &(Excitation){1, {2 * field * lowest[site], step, {step}}, {1, 1, 1}, 4},
             &classes);
  }
  return classes;
}

bool excitations_find(const Model *model, const Landscape *landscape, Survey *survey) {
  _Static_assert(SITE_CLASSES + (SHAPE_COUNT - 1) * BOX_CLASSES + VALLEY_CLASSES <= MAX_EXCITATIONS,
                 "");
  const Model *small = landscape->model;
  Search search = {model, landscape, .sites = NEW(LanesRow, model_sites(small))};
  configuration_to_all_lanes(small, landscape->lowest, search.sites);
  bool is_degenerate = false;
  if (model->graph) {
    const Classes sites = single_sites_of(landscape);
    list(&sites, survey);
  }
  for (Shape shape = 0; !model->graph && shape < SHAPE_COUNT; shape++) {
    Classes classes = {.room = shape == SHAPE_SITE ? SITE_CLASSES : BOX_CLASSES};
    for (int along = 0; along < small->lattice.dimensions; along++)
      if (is_new(&small->lattice, shape, along))
        try_boxes(&search, shape, along, &classes);
    list(&classes, survey);
    is_degenerate |= classes.has_free && shape != SHAPE_WHOLE;
  }

  if (landscape->valleys && model_sites(small) == model_sites(model)) {
    const Classes valleys = valleys_of(landscape);
    list(&valleys, survey);
  }
  if (survey->excitation_count > 0 && !model->graph && !stop_signal)
    list_droplets(&search, survey);
  free(search.sites);
  return is_degenerate;
}
