#include "sampler/flow/spectral.h"
#include "base/base.h"
#include "model/field.h"

/* In ln k^2, down from the largest momentum. So weights mean the same on any lattice. */
static const double KNOT_SPACING = 0.5;

static Mode mode_at(const Model *model, double mass, double unit, int x, int y) {
  const int L = lattice_side(&model->lattice);
  const double momentum = lattice_momentum_squared(&model->lattice, (Offset){{x, y}});
  const double lowest = lattice_momentum_squared(&model->lattice, (Offset){{1}});
  const double shown = fmax(momentum, lowest / 4); /* the zero mode */
  return (Mode){
      .start = (float)(-log(2 * (mass + model->action.kappa * momentum)) / 2 - log(unit)),
      .place = (float)fmin(fmax(log(8 / shown) / KNOT_SPACING, 0), LANES_TILE - 1.001),
      .count = x == 0 || 2 * x == L ? 1 : 2,
  };
}

/* FFTW transforms the 32 lanes side by side, with a row of real parts and one of imaginary parts
 * for each mode. */
static void plan(int L, Spectral *spectral) {
  const int real_line = L * LANES_TILE, mode_line = (L / 2 + 1) * 2 * LANES_TILE;
  const fftwf_iodim lanes = {LANES_TILE, 1, 1};
  const fftwf_iodim out[] = {{L, real_line, mode_line}, {L, LANES_TILE, 2 * LANES_TILE}};
  const fftwf_iodim back[] = {{L, mode_line, real_line}, {L, 2 * LANES_TILE, LANES_TILE}};
  LanesRow *modes = NEW(LanesRow, 2 * spectral->mode_count + spectral->sites),
           *field = modes + 2 * spectral->mode_count;
  spectral->forward = fftwf_plan_guru_split_dft_r2c(2, out, 1, &lanes, field->lane, modes[0].lane,
                                                    modes[1].lane, FFTW_ESTIMATE);
  spectral->backward = fftwf_plan_guru_split_dft_c2r(2, back, 1, &lanes, modes[0].lane,
                                                     modes[1].lane, field->lane, FFTW_ESTIMATE);
  free(modes);
}

Spectral *spectral_create(const Model *model, double mass, double unit) {
  const int L = lattice_side(&model->lattice), line = L / 2 + 1;

  Spectral *spectral = NEW(Spectral, 1);
  *spectral = (Spectral){.sites = L * L, .mode_count = L * line, .modes = NEW(Mode, L * line)};
  for (int y = 0; y < L; y++)
    for (int x = 0; x < line; x++)
      spectral->modes[y * line + x] = mode_at(model, mass, unit, x, MIN(y, L - y));
  plan(L, spectral);
  return spectral;
}

void spectral_destroy(Spectral *spectral) {
  if (!spectral)
    return;
  fftwf_destroy_plan(spectral->forward);
  fftwf_destroy_plan(spectral->backward);
  free(spectral->modes);
  free(spectral);
}

/* The zero mode moves to its new knots, and the lowest other momentum fills those between. */
void spectral_extend(const Spectral *spectral, const Spectral *parent, LanesRow *weights) {
  const int lowest = (int)parent->modes[1].place + 1, zero = (int)parent->modes[0].place;
  const int moved = (int)spectral->modes[0].place - zero;
  const LanesRow before = weights[0];
  for (int knot = lowest + 1; moved > 0 && knot < LANES_TILE; knot++)
    weights[0].lane[knot] = before.lane[MAX(knot - moved, lowest)];
}
