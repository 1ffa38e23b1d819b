#include "sampler/frontier/scalar_windows.h"

#include "model/bonds.h"
#include "model/waves.h"

#include <string.h>

/* Stored weights rest on all of this. */

static const Window ROW_WINDOWS[] = {LEFT(0, 1),
                                     LEFT(1, 2),
                                     LEFT(2, 3),
                                     LEFT(3, 4),
                                     RIGHT(0, 1),
                                     RIGHT(1, 2),
                                     RIGHT(2, 3),
                                     RIGHT(3, 4),
                                     FLOOR_LEFT(0, 1, 0, 0),
                                     FLOOR_LEFT(1, 2, 0, 0),
                                     FLOOR_RIGHT(0, 1, 0, 0),
                                     FLOOR_RIGHT(1, 2, 0, 0),
                                     FLOOR_RIGHT(2, 3, 0, 0),
                                     LEFT(4, 5),
                                     LEFT(5, 6),
                                     LEFT(6, 8),
                                     LEFT(8, 11),
                                     LEFT(11, 16),
                                     LEFT(16, 24),
                                     LEFT(24, 40),
                                     LEFT(40, 72),
                                     LEFT(72, 136),
                                     LEFT(136, 264),
                                     RIGHT(4, 5),
                                     RIGHT(5, 6),
                                     RIGHT(6, 7),
                                     RIGHT(7, 9),
                                     RIGHT(9, 12),
                                     RIGHT(12, 17),
                                     RIGHT(17, 25),
                                     RIGHT(25, 41),
                                     RIGHT(41, 73),
                                     RIGHT(73, 137),
                                     RIGHT(137, 265),
                                     FLOOR_LEFT(2, 3, 0, 0.25F),
                                     FLOOR_LEFT(3, 4, 0.25F, 0.5F),
                                     FLOOR_LEFT(4, 5, 0.5F, 1),
                                     FLOOR_LEFT(5, 7, 1, 2),
                                     FLOOR_LEFT(7, 9, 2, 6),
                                     FLOOR_RIGHT(3, 4, 0, 0.25F),
                                     FLOOR_RIGHT(4, 5, 0.25F, 0.5F),
                                     FLOOR_RIGHT(5, 6, 0.5F, 1),
                                     FLOOR_RIGHT(6, 8, 1, 2),
                                     FLOOR_RIGHT(8, 10, 2, 6)};

static const Window COARSE_ROW_WINDOWS[] = {LEFT(0, 4),
                                            LEFT(4, 12),
                                            LEFT(12, 36),
                                            LEFT(36, 132),
                                            RIGHT(1, 5),
                                            RIGHT(5, 13),
                                            RIGHT(13, 37),
                                            RIGHT(37, 133),
                                            FLOOR_BOX(OWN_ROW, AROUND(2, 0.5F)),
                                            FLOOR_BOX(OWN_ROW, AROUND(6, 2))};

static const Window COARSE_PLANE_WINDOWS[] = {
    FRONTIER_BOX(AROUND(2, 0), AROUND(2, 0)),      FRONTIER_BOX(AROUND(4, 0), AROUND(4, 0)),
    FRONTIER_BOX(AROUND(8, 0), AROUND(8, 0)),      FRONTIER_BOX(AROUND(16, 0), AROUND(16, 0)),
    FLOOR_BOX(AROUND(2, 0.25F), AROUND(2, 0.25F)), FLOOR_BOX(AROUND(4, 1), AROUND(4, 1))};

typedef struct {
  int count;
  Window of[MAX_WINDOWS];
} Windows;

static void add(Windows *list, Window window) {
  if (list->count < MAX_WINDOWS)
    list->of[list->count++] = window;
}

static Windows list_of(const Window *windows, int count) {
  Windows list = {.count = count};
  memcpy(list.of, windows, count * sizeof *windows);
  return list;
}

static void add_site(Windows *list, bool on_floor, int layer, int dy, int dx) {
  for (const Window *old = list->of; old < list->of + list->count; old++)
    if (window_is_one_site(old) && old->on_floor == on_floor && old->layer == layer &&
        old->rows.from == dy && old->columns.from == dx)
      return;
  add(list, (Window){on_floor, layer, RANGE(dy, dy + 1), RANGE(dx, dx + 1), 0});
}

static void add_square_of_sites(Windows *list, bool on_floor, int layer, int rows, int columns) {
  for (int dy = -rows; dy <= rows; dy++)
    for (int dx = -columns; dx <= columns; dx++)
      add_site(list, on_floor, layer, dy, dx);
}

/* The columns that are over `inner` and at most `outer` steps away, in four boxes or, `finely`, in
 * eight and the own row's two pieces. */
static void add_ring(Windows *list, int inner, int outer, bool finely) {
  const Range parts[] = {RANGE(-outer, -inner), RANGE(inner + 1, outer + 1), AROUND(inner, 0)};
  for (int side = 0; side < 2; side++) {
    add(list, (Window)FRONTIER_BOX(parts[2], parts[side]));
    for (int part = 0; finely && part < 3; part++)
      add(list, (Window)FRONTIER_BOX(parts[side], parts[part]));
    add(list, finely ? (Window)FRONTIER_BOX(OWN_ROW, parts[side])
                     : (Window)FRONTIER_BOX(parts[side], AROUND(outer, 0)));
  }
}

/* With single sites up to `near` steps away. */
static Windows plane_windows(int near) {
  static const Window floor[] = {FLOOR_BOX(AROUND(2, 0.25F), {1, 3, 0, 0.25F}),
                                 FLOOR_BOX({1, 3, 0, 0.25F}, AROUND(2, 0.25F)),
                                 FLOOR_BOX(AROUND(2, 0.25F), {-2, 0, -0.25F, 0}),
                                 FLOOR_BOX({-2, 0, -0.25F, 0}, AROUND(2, 0.25F)),
                                 FLOOR_BOX(AROUND(2, 0.25F), AROUND(2, 0.25F)),
                                 FLOOR_BOX(AROUND(3, 0.5F), AROUND(3, 0.5F)),
                                 FLOOR_BOX(AROUND(4, 1), AROUND(4, 1)),
                                 FLOOR_BOX(AROUND(6, 2), AROUND(6, 2))};
  Windows list = list_of(floor, COUNT_OF(floor));
  add_square_of_sites(&list, false, 0, near, near);
  add_square_of_sites(&list, true, 0, near - 1, near - 1);
  add_ring(&list, near, near + 2, true);
  add_ring(&list, near + 2, 8, true);
  add_ring(&list, 8, 16, false);
  add_ring(&list, 16, 40, false);
  return list;
}

static bool comes_later(Offset step) {
  const int *of = step.of;
  return (of[2] ? of[2] : of[1] ? of[1] : of[0]) > 0;
}

static int by_distance(const void *first, const void *second) {
  const int *a = ((const Offset *)first)->of, *b = ((const Offset *)second)->of;
  int order = 0;
  for (int axis = 0; axis < MAX_DIMENSIONS; axis++)
    order += a[axis] * a[axis] - b[axis] * b[axis];
  for (int axis = 0; order == 0 && axis < MAX_DIMENSIONS; axis++)
    order = a[axis] - b[axis];
  return order;
}

/* Sorts the steps by their length, and keeps the first `most` different ones. */
static int keep_shortest(Offset *steps, int count, int most) {
  int kept = 0;
  qsort(steps, count, sizeof *steps, by_distance);
  for (int i = 0; i < count && kept < most; i++)
    if (kept == 0 || by_distance(&steps[i], &steps[kept - 1]) != 0)
      steps[kept++] = steps[i];
  return kept;
}

/* The drawn sites that share a cluster with an undrawn site, which shares one with the own site.
 * They count first in the expansion in beta. */
static void add_coupled_sites(const Model *model, Windows *list) {
  enum { MOST_STEPS = 96, MOST_SITES = 48 };
  Offset *steps = NEW(Offset, MAX_OFFSETS * MAX_CLUSTER_SIZE),
         *sites = NEW(Offset, MOST_STEPS * MOST_STEPS);
  int step_count = 0, site_count = 0;
  for (int k = 0; k < model->terms.cluster_count; k++) {
    const Cluster cluster = terms_cluster(&model->terms, k);
    for (int i = 0; i < cluster.size * cluster.size; i++)
      steps[step_count++] =
          stack_step(&model->lattice, offset_sum(cluster.offsets[i / cluster.size], -1,
                                                 cluster.offsets[i % cluster.size]));
  }
  step_count = keep_shortest(steps, step_count, MOST_STEPS);
  for (int i = 0; i < step_count * step_count; i++) {
    const Offset undrawn = steps[i / step_count],
                 site = offset_sum(undrawn, 1, steps[i % step_count]);
    if (comes_later(undrawn) && comes_later(offset_sum((Offset){0}, -1, site)))
      sites[site_count++] = site;
  }
  site_count = keep_shortest(sites, site_count, MOST_SITES);
  for (const Offset *site = sites; site < sites + site_count; site++) {
    const bool is_behind = comes_later((Offset){{-site->of[0], -site->of[1]}});
    add_site(list, false, -site->of[2] - !is_behind, site->of[1], site->of[0]);
  }
  free(steps);
  free(sites);
}

/* Slanted terms lead from the last sites of a row or plane round to the first columns, and there to
 * sites that newer ones have covered. */
static void add_sites_past_the_seam(const Model *model, const Stack *stack, Windows *list) {
  const int last = model->lattice.dimensions - 1;
  bool is_slanted = false;
  for (int k = 0; k < model->terms.cluster_count; k++) {
    const Cluster cluster = terms_cluster(&model->terms, k);
    for (int axis = 0; axis < last && lattice_wraps(&model->lattice, axis); axis++)
      is_slanted |= cluster_extent(&cluster, axis) > 0 && cluster_extent(&cluster, last) > 0;
  }
  for (int dx = 1; is_slanted && dx <= (last == 2 ? 2 : 4); dx++)
    add_site(list, false, stack->depth, 0, dx);
  for (int dx = -1; is_slanted && last == 2 && dx <= 1; dx++)
    add_site(list, false, stack->depth, 1, dx);
}

/* In three dimensions, only one channel can afford the third ring of single sites. */
static Windows fine_windows(const Model *model, const Stack *stack, int channels) {
  enum { DEEPEST_LAYER = 3 };
  const bool has_planes = model->lattice.dimensions == 3;
  Windows list = has_planes ? plane_windows(channels == 1 ? 3 : 2)
                            : list_of(ROW_WINDOWS, COUNT_OF(ROW_WINDOWS));
  add_coupled_sites(model, &list);

  add_sites_past_the_seam(model, stack, &list);
  for (int layer = 1; layer < stack->depth && layer <= DEEPEST_LAYER; layer++) {
    add_square_of_sites(&list, false, layer, has_planes, has_planes ? 1 : 4);
    add_square_of_sites(&list, true, layer, has_planes, has_planes ? 1 : 2);
  }
  return list;
}

/* With `count` channels from `first` on, all or none. */
static void offer(Border *border, Window window, int first, int count) {
  if ((window.on_floor && !border->stack.has_floor) || border->window_count + count > MAX_WINDOWS)
    return;
  for (window.channel = first; window.channel < first + count; window.channel++)
    border->windows[border->window_count++] = window;
}

void scalar_windows_add_plane(Border *border) {
  const Windows plane = plane_windows(2);
  for (const Window *window = plane.of; window < plane.of + plane.count; window++) {
    bool is_new = true;
    for (int k = 0; k < border->window_count; k++)
      is_new &= !window_same(window, &border->windows[k]);
    if (is_new)
      offer(border, *window, 0, 1);
  }
}

/* By its terms, and not by odd sides, which growth may change. A field counts too. */
static bool is_frustrated(const Model *model) {
  Model even = *model;
  for (int axis = 0; axis < even.lattice.dimensions; axis++)
    even.lattice.side[axis] += even.lattice.side[axis] % 2;
  return !model_bonds(&even, &(Bonds){0});
}

static ScalarChannels channels_of(const Model *model, const Order *waves) {
  const SiteValues *values = &model->values;
  ScalarChannels channels = {.count = 1};
  if (values->count > 0) {
    channels.centre = (float)((values->of[0] + values->of[values->count - 1]) / 2);
    channels.scale = (float)(2 / (values->of[0] - values->of[values->count - 1]));
  }
  for (int wave = 0; wave < waves->count; wave++) {
    const int parts = wave_is_real(waves->k[wave]) ? 1 : 2;
    if (wave_is_uniform(waves->k[wave]) || channels.count + parts > 1 + MAX_WAVE_CHANNELS)
      continue;
    for (int part = 0; part < parts; part++, channels.count++) {
      channels.of[channels.count].part = parts == 1 ? PART_REAL : PART_COSINE + part;
      channels.of[channels.count].wave = channels.waves.count;
    }
    memcpy(channels.waves.k[channels.waves.count++], waves->k[wave], sizeof *waves->k);
  }
  channels.odd_count = channels.count;
  if (values->count > 2)
    channels.of[channels.count++].part = PART_SQUARE;
  else if (values->count == 2 && is_frustrated(model))
    channels.of[channels.count++].part = PART_BOND;
  return channels;
}

static bool real_and_same_within_slabs(const Lattice *lattice, const double *a, const double *b) {
  Order within[2] = {{.count = 1}, {.count = 1}};
  memcpy(within[0].k, a, (lattice->dimensions - 1) * sizeof *a);
  memcpy(within[1].k, b, (lattice->dimensions - 1) * sizeof *b);
  return wave_is_real(within[0].k[0]) && order_same(&within[0], &within[1]);
}

/* A layer of the frontier lies in two slabs. So of the waves that differ only along the stack, two
 * channels tell all. */
static void offer_waves(const Model *model, const ScalarChannels *channels, int first,
                        Window window, Border *border) {
  const double uniform[MAX_DIMENSIONS] = {0};
  const double *k[MAX_SCALAR_CHANNELS] = {uniform};
  for (int c = 1; c < channels->odd_count; c++)
    k[c] = channels->waves.k[channels->of[c].wave];
  for (int c = first, parts = 0; c < channels->odd_count; c += parts) {
    int alike = 0;
    for (int earlier = first; earlier < c; earlier++)
      alike += real_and_same_within_slabs(&model->lattice, k[c], k[earlier]);
    parts = channels->of[c].part == PART_COSINE ? 2 : 1;
    if (window.on_floor || alike < 2)
      offer(border, window, c, parts);
  }
}

ScalarChannels scalar_windows_choose(const Model *model, Border *border) {
  const Order waves = model_waves(model);
  const ScalarChannels channels = channels_of(model, &waves);
  const bool has_uniform = order_times_listed(&waves, (double[MAX_DIMENSIONS]){0}) > 0;
  const int first_wave = has_uniform ? 0 : 1, wave_count = channels.odd_count - first_wave;
  const Windows fine = fine_windows(model, &border->stack, wave_count),
                coarse = model->lattice.dimensions == 3
                             ? list_of(COARSE_PLANE_WINDOWS, COUNT_OF(COARSE_PLANE_WINDOWS))
                             : list_of(COARSE_ROW_WINDOWS, COUNT_OF(COARSE_ROW_WINDOWS));

  const bool has_square = channels.of[channels.odd_count].part == PART_SQUARE;
  border->channels = channels.count;
  for (const Window *window = fine.of; window < fine.of + fine.count; window++) {
    /* Single sites need the waves too, or they would mislead where they lie across a seam. */
    if (window->layer > 0)
      offer(border, *window, 0, 1);
    else
      offer_waves(model, &channels, first_wave, *window, border);
    if (has_square && window_is_one_site(window))
      offer(border, *window, channels.odd_count, 1);
  }
  for (int k = 0; k < coarse.count; k++) {
    Window window = coarse.of[k];
    offer(border, window, channels.odd_count, channels.count - channels.odd_count);
    window.layer = 1;
    if (border->stack.depth > 1)
      offer_waves(model, &channels, first_wave, window, border);
  }
  return channels;
}
