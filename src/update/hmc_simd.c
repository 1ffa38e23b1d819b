/* Trajectories under H = p^2 / 2 + S, and cluster flips of the signs. */
#include "base/base.h"
#include "kernel/elementary.h"
#include "update/hmc.h"

#include <string.h>

/* The step is first_step x exp(setting / SETTINGS_AN_E_FOLD). The setting rises by 1 after an
 * acceptance and falls by this much after a rejection, so it settles where 80% are accepted. */
enum { SETTINGS_AN_E_FOLD = 64, REJECTION = 4, SETTING_RANGE = 8 * SETTINGS_AN_E_FOLD };
/* Of Omelyan, Mryglod and Folk's second-order integrator (Comput. Phys. Commun. 151, 272). */
static const double OUTER_KICK = 0.1931833;

FieldTotals SIMD(field_totals)(const Model *model, const float *field) {
  const FieldAction s = model->action;
  const int L = lattice_side(&model->lattice);
  double action = 0, sum = 0, squares = 0;
  for (ptrdiff_t y = 0; y < L; y++) {
    const float *line = field + y * L, *above = field + (y ? y - 1 : L - 1) * L;
    action += phi4_site_action(s, line[0], line[L - 1], above[0]);
    sum += line[0];
    squares += (double)line[0] * line[0];
#pragma omp simd reduction(+ : action, sum, squares)
    for (int x = 1; x < L; x++) {
      action += phi4_site_action(s, line[x], line[x - 1], above[x]);
      sum += line[x];
      squares += (double)line[x] * line[x];
    }
  }
  return (FieldTotals){action, sum, squares};
}

static double hamiltonian(const Model *model, const HmcWork *work) {
  double squares = 0;
#pragma omp simd reduction(+ : squares)
  for (int site = 0; site < model_sites(model); site++)
    squares += (double)work->momenta[site] * work->momenta[site];
  return squares / 2 + SIMD(field_totals)(model, work->field).action;
}

static void wrap_lines(int L, float *field) {
  memcpy(field - L, field + (ptrdiff_t)L * (L - 1), L * sizeof *field);
  memcpy(field + (ptrdiff_t)L * L, field, L * sizeof *field);
}

/* One loop treats the lattice as a helix, and then the ends of each line are put right. */
static void kick(FieldAction s, int L, float step, float *restrict field, float *restrict momenta) {
  wrap_lines(L, field);
#pragma omp simd
  for (int i = 0; i < L * L; i++)
    momenta[i] += step * field_site_force(s, field[i],
                                          field[i - 1] + field[i + 1] + field[i - L] +
                                              field[i + L] - 4 * field[i]);
  for (int first = 0, last = L - 1; first < L * L; first += L, last += L) {
    momenta[first] += step * (float)(2 * s.kappa) * (field[last] - field[first - 1]);
    momenta[last] += step * (float)(2 * s.kappa) * (field[first] - field[last + 1]);
  }
}

static void drift(int sites, float step, float *restrict field, const float *restrict momenta) {
#pragma omp simd
  for (int i = 0; i < sites; i++)
    field[i] += step * momenta[i];
}

static void integrate(const Model *model, int steps, double step, HmcWork *work) {
  const FieldAction s = model->action;
  kick(s, lattice_side(&model->lattice), (float)(OUTER_KICK * step), work->field, work->momenta);
  for (int left = 2 * steps - 1; left >= 0; left--) {
    const double share = left % 2 ? 1 - 2 * OUTER_KICK : left ? 2 * OUTER_KICK : OUTER_KICK;
    drift(model_sites(model), (float)(step / 2), work->field, work->momenta);
    kick(s, lattice_side(&model->lattice), (float)(share * step), work->field, work->momenta);
  }
}

/* Brower and Tamayo (Phys. Rev. Lett. 62, 1087): the signs are an Ising model with the couplings 2
 * kappa |phi phi'|. */
static void flip_clusters(const Model *model, const LanesStream *stream, uint32_t block,
                          float *restrict state, HmcWork *work) {
  const int L = lattice_side(&model->lattice), sites = L * L;
  const float strength = (float)(4 * model->action.kappa);
  float *restrict field = work->field, *restrict left = work->momenta;
  uint8_t *restrict bonds = work->clusters->bonds, *restrict signs = work->signs;
  memcpy(field, state, sites * sizeof *state);
  wrap_lines(L, field);
  memcpy(left, field - 1, sites * sizeof *left);
  for (int first = 0; first < sites; first += L)
    left[first] = field[first + L - 1];
  for (int first = 0; first < sites; first += RANDOM_WORDS / 2) {
    RandomBlock random;
    SIMD(random_block)(stream, block++, &random);
#pragma omp simd
    for (int k = 0; k < RANDOM_WORDS / 2; k++) { /* the arrays have room to run over */
      const int i = first + k;
      const float open_left = 0x1p31F * exp_of_minus(strength * fabsf(field[i] * left[i]));
      const float open_up = 0x1p31F * exp_of_minus(strength * fabsf(field[i] * field[i - L]));
      bonds[i] = ((float)(int32_t)(random.flat[k] >> 1) > open_left ? BOND_LEFT : 0) |
                 ((float)(int32_t)(random.flat[RANDOM_WORDS / 2 + k] >> 1) > open_up ? BOND_UP : 0);
      signs[i] = field[i] < 0;
    }
  }
  SIMD(recolour_clusters)(L, 2, stream, block, work->signs, work->clusters);
  for (int i = 0; i < sites; i++)
    state[i] = fabsf(state[i]) * (float)(1 - 2 * work->signs[i]);
}

/* The length varies by up to half, or some mode would always come back to its start. */
void SIMD(hmc_sweep)(const Model *model, const UpdateCall *sweep, float *state, HmcWork *work) {
  const int sites = model_sites(model);
  const double setting =
      sweep->tuning ? sweep->tuning->total / sweep->tuning->updates : sweep->tally->setting;
  const double mean_step = work->first_step * exp(setting / SETTINGS_AN_E_FOLD);
  RandomBlock random;
  uint32_t block = 0;
  SIMD(random_block)(&sweep->stream, block++, &random);
  const double length = sweep->options->trajectory * (0.5 + random_uniform(random.flat[0]));
  const int steps = (int)fmin(ceil(length / mean_step), 1e6);

  for (int site = 0; site < sites; site += RANDOM_WORDS)
    SIMD(random_normals)(&sweep->stream, block++, (LanesRow *)(work->momenta + site));
  memcpy(work->field, state, sites * sizeof *state);
  const double before = hamiltonian(model, work);
  integrate(model, steps, length / steps, work);
  const bool accepted = log(random_uniform(random.flat[1])) < before - hamiltonian(model, work);
  if (accepted)
    memcpy(state, work->field, sites * sizeof *state);
  if (!sweep->tuning) {
    sweep->tally->setting =
        fmin(fmax(setting + (accepted ? steps > 1 : -REJECTION), -SETTING_RANGE), SETTING_RANGE);
    sweep->tally->total += sweep->tally->setting;
    sweep->tally->updates++;
  }
  if (sweep->options->clusters)
    flip_clusters(model, &sweep->stream, block, state, work);
}
