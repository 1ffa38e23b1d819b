#include "source/resampling/stack_drawer.h"

#include "model/columns.h"
#include "model/sums.h"
#include "store/columns.h"

#include <string.h>

/* A signal waits for one piece, and a piece's overhead is about two slabs of measuring. */
enum { PIECE_SITES = 1 << 15 };

static size_t border_rows(const StackDrawer *drawer) {
  return (size_t)drawer->sampler->slabs.depth * drawer->sampler->slabs.area;
}

/* The net's own, and the energy within those slabs. */
static int face_features(const StackDrawer *drawer) {
  return drawer->sampler->slabs.face_features + 1;
}

StackDrawer stack_drawer_create(const Job *job) {
  StackDrawer drawer = {job, job->sampler.type->create(&job->model, &job->sampler),
                        .correlator = correlator_create(&job->model)};
  const Slabs *slabs = &drawer.sampler->slabs;
  drawer.flips = job->sampler.symmetry & SYMMETRY_Z2 && job->model.has_flip &&
                 !drawer.sampler->symmetric_by_construction;
  drawer.weights = NEW(LanesRow, drawer.sampler->weight_rows);
  drawer.piece = MIN(MAX(PIECE_SITES / slabs->area, slabs->depth), slabs->count);
  drawer.feature_count = 2 * face_features(&drawer) + slabs->gap_features + 1;
  StateLayout *layout = &drawer.layout;
  layout->latest = border_rows(&drawer);
  layout->floor_features = layout->latest + 1 + border_rows(&drawer);
  layout->plane_sums = layout->floor_features + face_features(&drawer);
  layout->configuration = layout->plane_sums + correlator_sum_rows(drawer.correlator);
  layout->rows = layout->configuration + (columns_hold_sites(job) ? model_sites(&job->model) : 0);
  return drawer;
}

void stack_drawer_destroy(StackDrawer *drawer) {
  sampler_destroy(drawer->sampler);
  correlator_destroy(drawer->correlator);
  free(drawer->weights);
}

/* The latest slabs and the site before them, a piece, and the floor. */
static size_t work_rows(const StackDrawer *drawer) {
  return 1 + 2 * border_rows(drawer) + (size_t)drawer->piece * drawer->sampler->slabs.area;
}

double stack_work_bytes(const StackDrawer *drawer) {
  return (double)((1 + drawer->flips) * work_rows(drawer) * sizeof(LanesRow) +
                  drawer->sampler->ops->work_bytes(drawer->sampler, false));
}

StackWork stack_work_create(const StackDrawer *drawer) {
  return (StackWork){NEW(LanesRow, work_rows(drawer)),
                     NEW(LanesRow, drawer->flips * work_rows(drawer)),
                     allocate(drawer->feature_count, sizeof(double[LANES_TILE])),
                     sampler_work(drawer->sampler, false)};
}

void stack_work_destroy(StackWork *work) {
  free(work->slabs);
  free(work->flipped);
  free(work->features);
  free(work->work);
}

/* Of the clusters that lie within so many slabs, as totals. */
static void measure_slabs(const StackDrawer *drawer, const LanesRow *sites, int count,
                          Measurement *result) {
  Model part = drawer->job->model;
  Lattice *lattice = &part.lattice;
  lattice->side[lattice->dimensions - 1] = count;
  lattice->boundary = lattice->boundary == BOUNDARY_OPEN ? BOUNDARY_OPEN : BOUNDARY_CYLINDER;
  part.order = (Order){.count = 1};
  (part.graph ? SIMD(sums_measure) : model_measure)(&part, sites, result);
  for (int k = 0; k < model_column_count(&part); k++)
    for (int l = 0; l < LANES_TILE; l++)
      result->columns[k][l] *= model_sites(&part);
}

static void count_slabs(const StackDrawer *drawer, const LanesRow *sites, int count, double sign,
                        Member *members) {
  const Model *model = &drawer->job->model;
  Measurement measured;
  measure_slabs(drawer, sites, count, &measured);
  for (int l = 0; l < LANES_TILE; l++) {
    members[l].energy += sign * measured.energy[l];
    members[l].log_w -= sign * model->beta * measured.energy[l];
    for (int k = 0; k < model_column_count(model); k++)
      members[l].columns[k] += sign * measured.columns[k][l];
  }
}

/* Adds the clusters that new slabs complete: those of the old and new together, less the old's. */
static void count_joined(const StackDrawer *drawer, const LanesRow *sites, int count,
                         Member *members) {
  const int depth = drawer->sampler->slabs.depth;
  count_slabs(drawer, sites - border_rows(drawer), depth + count, 1, members);
  count_slabs(drawer, sites - border_rows(drawer), depth, -1, members);
}

/* The terms' sums count no bond of a graph. */
static void count_graph(const StackDrawer *drawer, SlabRange range, const LanesRow *sites,
                        Member *members) {
  const Model *model = &drawer->job->model;
  const Slabs *slabs = &drawer->sampler->slabs;
  const SiteRows rows = slab_site_rows(slabs, range, sites);
  double energy[LANES_TILE];
  SIMD(graph_energy)(model->graph, &rows, range.end * slabs->area, energy);
  for (int l = 0; l < LANES_TILE; l++) {
    members[l].energy += energy[l];
    members[l].log_w -= model->beta * energy[l];
  }
}

static void describe_face(const StackDrawer *drawer, int first, LanesRow *sites,
                          double (*features)[LANES_TILE], StackWork *work) {
  const Sampler *sampler = drawer->sampler;
  const Graph *graph = drawer->job->model.graph;
  Measurement measured;
  sampler->ops->describe_face(sampler, drawer->weights, first, sites, features, work->work);
  if (graph) /* only the floor's counts there */
    SIMD(graph_energy)(graph, &(SiteRows){.sites = sites}, first ? 0 : sampler->slabs.area,
                       measured.energy);
  else
    measure_slabs(drawer, sites, sampler->slabs.depth, &measured);
  memcpy(features[sampler->slabs.face_features], measured.energy, sizeof measured.energy);
}

static void keep_floor(const StackDrawer *drawer, LanesRow *floor, LanesRow *state,
                       StackWork *work) {
  memcpy(state + drawer->layout.floor, floor, border_rows(drawer) * sizeof *floor);
  describe_face(drawer, 0, floor, work->features, work);
  for (int k = 0; k < face_features(drawer); k++)
    for (int l = 0; l < LANES_TILE; l++)
      state[drawer->layout.floor_features + k].lane[l] = (float)work->features[k][l];
}

/* The slabs that are drawn next lie at the place returned, after the latest ones. */
static LanesRow *lay_out_border(const StackDrawer *drawer, const LanesRow *state, StackWork *work) {
  const size_t rows = 1 + border_rows(drawer);
  memcpy(work->slabs, state + drawer->layout.latest, rows * sizeof *state);
  return work->slabs + rows;
}

/* The floor lies after the piece. */
static void score_flipped(const StackDrawer *drawer, SlabRange range, Member *members,
                          StackWork *work) {
  const size_t start = 1 + border_rows(drawer),
               end = start + (size_t)(range.end - range.first) * drawer->sampler->slabs.area;
  for (size_t i = 0; i < end + border_rows(drawer); i++)
    for (int l = 0; l < LANES_TILE; l++)
      work->flipped[i].lane[l] = 0 - work->slabs[i].lane[l];
  LanesTile tile = {.sites = work->flipped + start};
  range.floor = work->flipped + end;
  drawer->sampler->ops->draw_slabs(drawer->sampler, drawer->weights, NULL, range, &tile,
                                   work->work);
  for (int l = 0; l < LANES_TILE; l++)
    members[l].flipped_log_q += tile.log_q[l];
}

static void finish_stack(const StackDrawer *drawer, const LanesRow *floor, Member *members) {
  const Lattice *lattice = &drawer->job->model.lattice;
  const int depth = drawer->sampler->slabs.depth;
  if (lattice_wraps(lattice, lattice->dimensions - 1)) {
    count_joined(drawer, floor, depth, members);
    count_slabs(drawer, floor, depth, -1, members);
  }
  for (Member *member = members; member < members + LANES_TILE; member++) {
    const double lead = member->flipped_log_q - member->log_q;
    const double gain = drawer->flips ? fmax(lead, 0) + log1p(exp(-fabs(lead))) - M_LN2 : 0;
    member->log_q += gain;
    member->log_w -= gain + member->outlook;
  }
}

void stack_draw(const StackDrawer *drawer, const LanesStream *stream, int first, int end,
                LanesRow *state, size_t rows, Member members[LANES_TILE], StackWork *work) {
  const Sampler *sampler = drawer->sampler;
  const StateLayout *layout = &drawer->layout;
  const size_t area = sampler->slabs.area, drawn = (end - first) * area;
  const SlabRange range = {first, end, state + layout->floor};
  LanesTile tile = {.sites = lay_out_border(drawer, state, work)};
  sampler->ops->draw_slabs(sampler,
                           drawer->drawing_weights ? drawer->drawing_weights : drawer->weights,
                           stream, range, &tile, work->work);
  for (int l = 0; l < LANES_TILE; l++) {
    members[l].log_q += tile.log_q[l];
    members[l].log_w -= tile.log_q[l];
  }
  if (drawer->job->model.graph)
    count_graph(drawer, range, tile.sites, members);
  if (first == 0) {
    count_slabs(drawer, tile.sites, end, 1, members);
    keep_floor(drawer, tile.sites, state, work);
  } else {
    count_joined(drawer, tile.sites, end - first, members);
  }
  LanesRow *after = memcpy(tile.sites + drawn, range.floor, border_rows(drawer) * sizeof *state);
  memcpy(state + layout->latest, after - border_rows(drawer) - 1,
         (1 + border_rows(drawer)) * sizeof *state);
  Correlator correlator = *drawer->correlator;
  correlator.sums = state + layout->plane_sums;
  SIMD(correlator_add_sites)(&correlator, tile.sites, (int)(first * area), (int)(end * area));
  if (rows > layout->configuration)
    memcpy(state + layout->configuration + first * area, tile.sites, drawn * sizeof *state);
  if (drawer->flips)
    score_flipped(drawer, range, members, work);
  if (end == sampler->slabs.count)
    finish_stack(drawer, after, members);
}

void stack_describe_border(const StackDrawer *drawer, int next, const LanesRow *state,
                           const Member members[LANES_TILE], double parting, StackWork *work) {
  const Sampler *sampler = drawer->sampler;
  const int face = face_features(drawer);
  LanesRow *sites = lay_out_border(drawer, state, work);
  describe_face(drawer, next - sampler->slabs.depth, sites - border_rows(drawer), work->features,
                work);
  sampler->ops->describe_gap(sampler, drawer->weights,
                             (SlabRange){next, next + 1, state + drawer->layout.floor}, sites,
                             work->features + 2 * face, work->work);
  for (int l = 0; l < LANES_TILE; l++) {
    for (int k = 0; k < face; k++)
      work->features[face + k][l] = state[drawer->layout.floor_features + k].lane[l];
    work->features[drawer->feature_count - 1][l] =
        member_is_disordered(drawer, &members[l], next, parting);
  }
}
