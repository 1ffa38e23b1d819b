/* Trajectories under H = p^2 / 2 + S, and cluster flips of the signs. */
#include "kernel/elementary.h"
#include "update/hmc.h"
#include "update/state_sums.h"

#include <string.h>

/* The step is first_step x exp(setting / SETTINGS_AN_E_FOLD). The setting rises by 1 after an
 * acceptance and falls by this much after a rejection, so it settles where 80% are accepted. */
enum { SETTINGS_AN_E_FOLD = 64, REJECTION = 4, SETTING_RANGE = 8 * SETTINGS_AN_E_FOLD };
/* Of Omelyan, Mryglod and Folk's second-order integrator (Comput. Phys. Commun. 151, 272). */
static const double OUTER_KICK = 0.1931833;

static double hamiltonian(const Model *model, const HmcWork *work) {
  double squares = 0;
#pragma omp simd reduction(+ : squares)
  for (int site = 0; site < model_sites(model); site++)
    squares += (double)work->momenta[site] * work->momenta[site];
  return squares / 2 + SIMD(state_action)(model, work->helices, work->field);
}

ALWAYS_INLINE void kick_along_helix(FieldAction s, int directions, const Helix *helices, int sites,
                                    float step, const float *restrict field,
                                    float *restrict momenta) {
  const ptrdiff_t a = helices[1].delta, b = helices[3].delta, c = helices[5].delta;
#pragma omp simd
  for (ptrdiff_t i = 0; i < sites; i++) {
    float around = field[i - a] + field[i + a];
    if (directions > 2)
      around = around + field[i - b] + field[i + b];
    if (directions > 4)
      around = around + field[i - c] + field[i + c];
    momenta[i] += step * field_site_force(s, field[i], around - (float)directions * field[i]);
  }
}

static void kick_seams(FieldAction s, const Helix *helix, float step, const float *restrict field,
                       float *restrict momenta) {
  const float pull = step * (float)(2 * s.kappa), edge_pull = step * (float)(2 * s.edge);
  for (const Seam *seam = helix->seams; seam < helix->seams + helix->seam_count; seam++) {
    const int site = seam->site;
    if (seam->actual != OUTSIDE)
      momenta[site] += pull * (field[seam->actual] - field[seam->assumed]);
    else
      momenta[site] += pull * (field[site] - field[seam->assumed]) - edge_pull * field[site];
  }
}

static void kick(const Model *model, float step, HmcWork *work) {
  const FieldAction s = model->action;
  const int sites = model_sites(model), directions = 2 * lattice_bond_count(&model->lattice);
  float *field = work->field;
  memcpy(field - work->halo, field + sites - work->halo, work->halo * sizeof *field);
  memcpy(field + sites, field, work->halo * sizeof *field);
  if (directions == 2)
    kick_along_helix(s, 2, work->helices, sites, step, field, work->momenta);
  else if (directions == 4)
    kick_along_helix(s, 4, work->helices, sites, step, field, work->momenta);
  else
    kick_along_helix(s, 6, work->helices, sites, step, field, work->momenta);
  for (int direction = 0; direction < directions; direction++)
    kick_seams(s, &work->helices[direction], step, field, work->momenta);
}

static void drift(int sites, float step, float *restrict field, const float *restrict momenta) {
#pragma omp simd
  for (int i = 0; i < sites; i++)
    field[i] += step * momenta[i];
}

static void integrate(const Model *model, int steps, double step, HmcWork *work) {
  kick(model, (float)(OUTER_KICK * step), work);
  for (int left = 2 * steps - 1; left >= 0; left--) {
    const double share = left % 2 ? 1 - 2 * OUTER_KICK : left ? 2 * OUTER_KICK : OUTER_KICK;
    drift(model_sites(model), (float)(step / 2), work->field, work->momenta);
    kick(model, (float)(share * step), work);
  }
}

/* Of each site with its neighbour. Where it has none, no bond will be kept anyway. */
static void multiply_neighbours(const Helix *helix, const float *restrict field,
                                float *restrict products) {
  for (int k = 0; k < 2; k++) {
    const HelixPart part = helix->parts[k];
#pragma omp simd
    for (int i = part.first; i < part.end; i++)
      products[i] = field[i] * field[i + part.shift];
  }
  for (const Seam *seam = helix->seams; seam < helix->seams + helix->seam_count; seam++)
    if (seam->actual != OUTSIDE)
      products[seam->site] = field[seam->site] * field[seam->actual];
}

/* A block of random words serves two bonds of so many sites. The arrays have room to run over. */
enum { SITES_A_BLOCK = RANDOM_WORDS / 2 };

ALWAYS_INLINE void draw_bonds(float strength, const float *restrict products,
                              const uint32_t *restrict words, uint8_t bit,
                              uint8_t *restrict bonds) {
#pragma omp simd
  for (int i = 0; i < SITES_A_BLOCK; i++) {
    const float open = 0x1p31F * exp_of_minus(strength * fabsf(products[i]));
    bonds[i] |= (float)(int32_t)(words[i] >> 1) > open ? bit : 0;
  }
}

/* Brower and Tamayo (Phys. Rev. Lett. 62, 1087): the signs are an Ising model with the couplings 2
 * kappa |phi phi'|. */
static void flip_clusters(const Model *model, const LanesStream *stream, uint32_t block,
                          float *restrict state, HmcWork *work) {
  const int sites = model_sites(model);
  const float strength = (float)(4 * model->action.kappa);
  SwendsenWangWork *clusters = work->clusters;
  float *const products[2] = {work->momenta, work->field};
  uint8_t *restrict signs = work->signs;
  memset(clusters->bonds, 0, sites);
  for (int bond = 0; bond < clusters->count; bond += 2) {
    const int together = MIN(2, clusters->count - bond);
    for (int k = 0; k < together; k++)
      multiply_neighbours(&clusters->helices[bond + k], state, products[k]);
    for (int first = 0; first < sites; first += SITES_A_BLOCK) {
      RandomBlock random;
      SIMD(random_block)(stream, block++, &random);
      for (ptrdiff_t k = 0; k < together; k++)
        draw_bonds(strength, products[k] + first, random.flat + k * SITES_A_BLOCK,
                   (uint8_t)(1 << (bond + k)), clusters->bonds + first);
    }
  }
  for (int i = 0; i < sites; i++)
    signs[i] = state[i] < 0;
  SIMD(recolour_clusters)(sites, 2, stream, block, signs, clusters);
  for (int i = 0; i < sites; i++)
    state[i] = fabsf(state[i]) * (float)(1 - 2 * signs[i]);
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
