/* wolff behind the chains' interface: its memory and tables. */
#include "update/wolff.h"

#include "update/sweeps.h"

static int group_count(const Bonds *bonds) {
  return CEIL_DIV(2 * bonds->count, GROUP_BONDS);
}

/* A site enters the queue at most once for each bond, and steps are written four at a time. */
static size_t queue_length(const Model *model, const Bonds *bonds) {
  return (size_t)bonds->count * model_sites(model) + 8;
}

static size_t work_bytes(const Model *model) {
  const Bonds bonds = cluster_bonds(model);
  return sizeof(WolffWork) + group_count(&bonds) * (sizeof(WolffGroup) + model_sites(model)) +
         queue_length(model, &bonds) * sizeof(int32_t);
}

/* The kind of edge of a stretch's sites. One that is new is added to the group's `kinds`. */
static int find_edge_kind(const Stretch *stretch, WolffGroup *group, int *kinds) {
  Steps all = {0};
  for (int k = 0; k < stretch->count; k++)
    all[k] = stretch->starts[k] == OUTSIDE ? 0 : stretch->starts[k] - stretch->first;
  for (int kind = 0; kind < *kinds; kind++) {
    const Steps differs = group->steps[kind][PATTERNS - 1] != all;
    if (!(differs[0] | differs[1] | differs[2] | differs[3]))
      return kind;
  }
  for (int pattern = 0; pattern < PATTERNS; pattern++)
    for (int k = 0, count = 0; k < GROUP_BONDS; k++)
      if (pattern >> k & 1)
        group->steps[*kinds][pattern][count++] = all[k];
  return (*kinds)++;
}

static void start_group(const Model *model, const Bonds *bonds, int g, WolffWork *work) {
  const int count = MIN(GROUP_BONDS, work->directions - g * GROUP_BONDS);
  const size_t groups = group_count(bonds);
  Offset steps[GROUP_BONDS];
  double costs[GROUP_BONDS];
  for (int k = 0; k < count; k++) {
    const int bond = (g * GROUP_BONDS + k) / 2;
    steps[k] = k % 2 ? step_reversed(bonds->steps[bond]) : bonds->steps[bond];
    costs[k] = bonds->costs[bond];
  }
  work->groups[g].law = bond_law(model->beta, costs, count);
  int kinds = 0;
  for (Stretch s = stretch_start(&model->lattice, steps, count); stretch_next(&s);) {
    const int kind = find_edge_kind(&s, &work->groups[g], &kinds);
    for (int site = s.first; site < s.first + s.length; site++)
      work->edges[site * groups + g] = (uint8_t)kind;
  }
}

static void start_work(const Model *model, void *memory) {
  WolffWork *work = memory;
  const Bonds bonds = cluster_bonds(model);
  work->directions = 2 * bonds.count;
  work->queue = (int32_t *)(work->groups + group_count(&bonds));
  work->edges = (uint8_t *)(work->queue + queue_length(model, &bonds));
  for (int g = 0; g < group_count(&bonds); g++)
    start_group(model, &bonds, g, work);
}

static void sweep(const Model *model, const UpdateCall *call, void *colours, void *work) {
  for (int64_t done = 0; sweep_is_due(call, done); done++) {
    const LanesStream stream = sweep_stream(call, done);
    SIMD(wolff_sweep)(model, call->tuning, &stream, colours, call->tally, work);
  }
}

const UpdateType wolff_type = {
    .name = "wolff",
    .needs = cluster_needs,
    .takes = cluster_takes,
    .width = 1,
    .work_bytes = work_bytes,
    .start_work = start_work,
    .sweep = sweep,
};
