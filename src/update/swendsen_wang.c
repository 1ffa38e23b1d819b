/* swendsen-wang behind the chains' interface: its memory and tables. */
#include "update/swendsen_wang.h"

#include "update/sweeps.h"

/* Random bytes come in whole blocks, and bonds are read 64 at a time from any site. */
static size_t padded_sites(const Model *model) {
  return (size_t)CEIL_DIV(model_sites(model) + 64, PATTERNS_AT_ONCE) * PATTERNS_AT_ONCE;
}

static int group_count(const Bonds *bonds) {
  return CEIL_DIV(bonds->count, GROUP_BONDS);
}

static size_t work_bytes(const Model *model) {
  const Bonds bonds = cluster_bonds(model);
  return sizeof(SwendsenWangWork) +
         (sizeof(int32_t) + 1 + group_count(&bonds)) * padded_sites(model) +
         helices_seam_bytes(&model->lattice, bonds.steps, bonds.count);
}

static void start_work(const Model *model, void *memory) {
  SwendsenWangWork *work = memory;
  const Bonds bonds = cluster_bonds(model);
  work->count = bonds.count;
  work->padded_sites = padded_sites(model);
  work->fresh = (uint8_t *)(work->parents + work->padded_sites);
  work->bonds = work->fresh + work->padded_sites;
  helices_wind(&model->lattice, bonds.steps, bonds.count, work->helices,
               (Seam *)(work->bonds + group_count(&bonds) * work->padded_sites));
  for (int first = 0; first < bonds.count; first += GROUP_BONDS)
    work->laws[first / GROUP_BONDS] =
        bond_law(model->beta, bonds.costs + first, MIN(GROUP_BONDS, bonds.count - first));
}

static void sweep(const Model *model, const UpdateCall *call, void *colours, void *work) {
  for (int64_t done = 0; sweep_is_due(call, done); done++) {
    const LanesStream stream = sweep_stream(call, done);
    SIMD(swendsen_wang_sweep)(model, &stream, colours, work);
  }
}

const UpdateType swendsen_wang_type = {
    .name = "swendsen-wang",
    .needs = cluster_needs,
    .takes = cluster_takes,
    .width = 1,
    .work_bytes = work_bytes,
    .start_work = start_work,
    .sweep = sweep,
};
