/* The first layer of a flow, which gives white noise its long-range structure. A spline reshapes
 * the zero mode, which can have two peaks, and then each Fourier mode gets a learned amplitude. */
#ifndef LANES_SAMPLER_FLOW_SPECTRAL_H
#define LANES_SAMPLER_FLOW_SPECTRAL_H

#include "model/model.h"
#include "sampler/flow/coupling.h"

#include <fftw3.h>

/* The amplitudes' logarithms at 32 knots in ln k^2, then the spline's parameters. */
enum { SPECTRAL_WEIGHT_ROWS = 2 };

typedef struct {
  float start; /* ln amplitude, with weights of 0 */
  float place; /* among the knots */
  float count; /* of the modes that it stands for: FFTW keeps only half */
} Mode;

typedef struct {
  int sites, mode_count;
  Mode *modes;
  fftwf_plan forward, backward;
} Spectral;

/* Amplitudes start as those of a free field with `mass` phi^2, for the field in units of `unit`.
 * Not thread-safe. */
Spectral *spectral_create(const Model *model, double mass, double unit);
void spectral_destroy(Spectral *spectral);

/* For weights from another lattice: knots that it did not reach start from its nearest. */
void spectral_extend(const Spectral *spectral, const Spectral *parent, LanesRow *weights);

/* What a pass leaves for the derivatives; each array has two rows for each mode. */
typedef struct {
  LanesRow *zero_mode, *modes, *scratch;
} SpectralRecord;

/* As coupling_apply and coupling_differentiate, on the whole field. */
SIMD_DECLARE(void, spectral_apply,
             (const Spectral *spectral, FlowDirection direction, const LanesRow *weights,
              LanesRow *field, LogProduct *jacobian, const SpectralRecord *record));
SIMD_DECLARE(void, spectral_differentiate,
             (const Spectral *spectral, const Backprop *pass, LanesRow *adjoint,
              const SpectralRecord *record));

#endif
