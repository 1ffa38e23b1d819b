/* wolff and swendsen-wang behind the chains' interface: their memory and tables. */
#include "update/cluster.h"

#include "lattice/lattice.h"

#include <math.h>

static BondLaw bond_law(const Model *model, int bonds) {
  const double open = exp(-model->type->bond_strength(model));
  BondLaw law = {.count = 1 << bonds};
  double total = 0;
  for (int pattern = 0; pattern < law.count; pattern++) {
    const int made = __builtin_popcount(pattern);
    total += pow(1 - open, made) * pow(open, bonds - made);
    law.ends[pattern] = (int32_t)(fmin(fmax(round(total * 0x1p32) - 1, 0), UINT32_MAX) - 0x1p31);
  }
  return law;
}

/* A site enters the queue at most once for each bond, and steps are written four at a time. */
static size_t queue_length(const Model *model) {
  return 2 * (size_t)model_sites(model) + 8;
}

static size_t wolff_work_bytes(const Model *model) {
  return sizeof(WolffWork) + queue_length(model) * sizeof(int32_t) + model_sites(model);
}

static int edge_of(int L, int coordinate) {
  return coordinate == 0 ? 1 : 2 * (coordinate == L - 1);
}

static void wolff_start_work(const Model *model, void *memory) {
  WolffWork *work = memory;
  const int L = lattice_side(&model->lattice), examples[] = {1, 0, L - 1};
  work->law = bond_law(model, 4);
  work->edges = (uint8_t *)(work->queue + queue_length(model));
  for (int site = 0; site < L * L; site++)
    work->edges[site] = 3 * edge_of(L, site / L) + edge_of(L, site % L);
  for (int edge = 0; edge < 9; edge++) {
    const int site = lattice_site(L, examples[edge % 3], examples[edge / 3]);
    for (int pattern = 0; pattern < PATTERNS; pattern++)
      for (int direction = 0, count = 0; direction < 4; direction++)
        if (pattern >> direction & 1)
          work->steps[edge][pattern][count++] = lattice_neighbour(L, site, direction) - site;
  }
}

static void wolff_sweep(const Model *model, const UpdateCall *sweep, void *colours, void *work) {
  SIMD(wolff_sweep)(model, sweep->tuning, &sweep->stream, colours, sweep->tally, work);
}

/* Random bytes come in whole blocks. */
static size_t padded_sites(const Model *model) {
  return model_sites(model) + PATTERNS_AT_ONCE;
}

static size_t swendsen_wang_work_bytes(const Model *model) {
  return sizeof(SwendsenWangWork) + 2 * padded_sites(model) +
         (model_sites(model) + lattice_side(&model->lattice) + 1) * sizeof(int32_t);
}

static void swendsen_wang_start_work(const Model *model, void *memory) {
  SwendsenWangWork *work = memory;
  if (!model_is_field(model)) /* whose bonds have no common law */
    work->law = bond_law(model, 2);
  work->joins = work->parents + model_sites(model);
  work->bonds = (uint8_t *)(work->joins + lattice_side(&model->lattice) + 1);
  work->fresh = work->bonds + padded_sites(model);
}

static void swendsen_wang_sweep(const Model *model, const UpdateCall *sweep, void *colours,
                                void *work) {
  SIMD(swendsen_wang_sweep)(model, &sweep->stream, colours, work);
}

const UpdateType wolff_type = {"wolff", false, wolff_work_bytes, wolff_start_work, wolff_sweep};
const UpdateType swendsen_wang_type = {"swendsen-wang", false, swendsen_wang_work_bytes,
                                       swendsen_wang_start_work, swendsen_wang_sweep};
