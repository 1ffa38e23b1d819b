/* hmc behind the chains' interface: its memory. */
#include "update/hmc.h"

#include "update/sweeps.h"

static double to_two_digits(double length) {
  const double digits = pow(10, 1 - floor(log10(length)));
  return round(length * digits) / digits;
}

double hmc_short_trajectory(const Model *model) {
  return to_two_digits(5 * model->scales.width);
}

/* The field's mean swings with the frequency sqrt(2 mass), and a trajectory should turn it by a
 * fair angle. In a well, the mass is U's curvature there. */
double hmc_usual_trajectory(const Model *model) {
  const FieldAction s = model->action;
  const FieldScales scales = model->scales;
  const double mass = fmax(scales.gaussian_mass, s.mass + 6 * s.lambda * scales.mean * scales.mean),
               shortest = hmc_short_trajectory(model);
  return to_two_digits(fmin(fmax(0.5 / sqrt(2 * mass), shortest), 30 * shortest));
}

/* Rows for an array of floats. Random numbers come four rows at a time. */
static size_t rows_for(size_t floats) {
  return CEIL_DIV(floats, LANES_TILE) + 4;
}

/* The furthest that a neighbour lies along the helix. */
static int halo_of(const Lattice *lattice) {
  int halo = 0;
  for (int bond = 0; bond < lattice_bond_count(lattice); bond++)
    halo = MAX(halo, abs(helix_delta(lattice, lattice_step(lattice, 2 * bond))));
  return halo;
}

static size_t own_rows(const Model *model) {
  const Lattice *lattice = &model->lattice;
  return 3 * rows_for(model_sites(model)) + 2 * rows_for(halo_of(lattice)) +
         CEIL_DIV(neighbour_helices_seam_bytes(lattice), sizeof(LanesRow));
}

static size_t work_bytes(const Model *model) {
  return sizeof(HmcWork) + own_rows(model) * sizeof(LanesRow) +
         swendsen_wang_type.work_bytes(model);
}

static void start_work(const Model *model, void *memory) {
  HmcWork *work = memory;
  work->halo = halo_of(&model->lattice);
  const size_t lattice = rows_for(model_sites(model)), halo = rows_for(work->halo);
  work->first_step = 2 * model->scales.width / sqrt(sqrt(model_sites(model)));
  work->momenta = (float *)work->rows;
  work->signs = (uint8_t *)(work->rows + lattice);
  work->field = (float *)(work->rows + 2 * lattice + halo);
  neighbour_helices_wind(&model->lattice, work->helices,
                         (Seam *)(work->rows + 3 * lattice + 2 * halo));
  work->clusters = (SwendsenWangWork *)(work->rows + own_rows(model));
  swendsen_wang_type.start_work(model, work->clusters);
}

static void sweep(const Model *model, const UpdateCall *call, void *state, void *work) {
  UpdateCall one = *call;
  for (int64_t done = 0; sweep_is_due(call, done); done++) {
    one.stream = sweep_stream(call, done);
    SIMD(hmc_sweep)(model, &one, state, work);
  }
}

const UpdateType hmc_type = {
    .name = "hmc",
    .needs = "a real field",
    .takes = model_is_field,
    .width = 1,
    .work_bytes = work_bytes,
    .start_work = start_work,
    .sweep = sweep,
};
