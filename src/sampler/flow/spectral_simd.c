#include "sampler/flow/spectral.h"

#include <string.h>

enum { AMPLITUDES, SPLINE, ZERO_MODE_BINS = 12, ZERO_MODE_PARAMETERS = 3 * ZERO_MODE_BINS / 2 };

static float amplitude_of(const Mode *mode, const LanesRow *weights) {
  const int knot = (int)mode->place;
  const float *at = weights[AMPLITUDES].lane + knot;
  return expf(mode->start + at[0] + (mode->place - (float)knot) * (at[1] - at[0]));
}

static void to_modes(const Spectral *spectral, LanesRow *field, LanesRow *modes) {
  fftwf_execute_split_dft_r2c(spectral->forward, field->lane, modes[0].lane, modes[1].lane);
}

/* Uses up `modes`. FFTW's two transforms together multiply by the number of sites. */
static void to_field(const Spectral *spectral, LanesRow *modes, LanesRow *field) {
  for (int i = 0; i < 2 * spectral->mode_count; i++) {
    EACH_LANE (l)
      modes[i].lane[l] /= (float)spectral->sites;
  }
  fftwf_execute_split_dft_c2r(spectral->backward, modes[0].lane, modes[1].lane, field->lane);
}

/* Multiplies the modes by their amplitudes, or divides. Returns ln det of the first. */
static double amplify(const Spectral *spectral, const LanesRow *weights, bool divide,
                      LanesRow *modes) {
  double log_determinant = 0;
  for (int k = 0; k < spectral->mode_count; k++) {
    const float amplitude = amplitude_of(&spectral->modes[k], weights);
    log_determinant += spectral->modes[k].count * log((double)amplitude);
    for (int i = 2 * k; i < 2 * k + 2; i++) {
      EACH_LANE (l)
        modes[i].lane[l] = divide ? modes[i].lane[l] / amplitude : modes[i].lane[l] * amplitude;
    }
  }
  return log_determinant;
}

static void scale_row(LanesRow *row, float factor) {
  EACH_LANE (l)
    row->lane[l] *= factor;
}

typedef struct {
  LanesRow odd[ZERO_MODE_PARAMETERS], even[ZERO_MODE_PARAMETERS];
} Parameters;

static Parameters parameters_of(const LanesRow *weights) {
  Parameters parameters = {0};
  for (int k = 0; k < ZERO_MODE_PARAMETERS; k++) {
    EACH_LANE (l)
      parameters.even[k].lane[l] = weights[SPLINE].lane[k];
  }
  return parameters;
}

/* The spline sees the zero mode in units of its spread under the prior. */
static void reshape(const Spectral *spectral, FlowDirection direction, const LanesRow *weights,
                    LogProduct *jacobian, const SpectralRecord *record) {
  const Transform spline = transform_of(ZERO_MODE_BINS);
  const Parameters parameters = parameters_of(weights);
  LanesRow *mode = record->scratch, slope;
  scale_row(mode, 1 / sqrtf((float)spectral->sites));
  *record->zero_mode = *mode;
  SIMD(transform_apply)(&spline, direction, parameters.odd, parameters.even, mode, &slope);
  if (direction == FLOW_IN)
    *record->zero_mode = *mode;
  scale_row(mode, sqrtf((float)spectral->sites));
  log_product_multiply(jacobian, &slope);
}

void SIMD(spectral_apply)(const Spectral *spectral, FlowDirection direction,
                          const LanesRow *weights, LanesRow *field, LogProduct *jacobian,
                          const SpectralRecord *record) {
  const size_t bytes = sizeof(LanesRow) * 2 * spectral->mode_count;
  to_modes(spectral, field, record->scratch);
  if (direction == FLOW_OUT)
    reshape(spectral, direction, weights, jacobian, record);
  else
    memcpy(record->modes, record->scratch, bytes);
  const double log_determinant = amplify(spectral, weights, direction == FLOW_IN, record->scratch);
  if (direction == FLOW_OUT)
    memcpy(record->modes, record->scratch, bytes);
  else
    reshape(spectral, direction, weights, jacobian, record);
  to_field(spectral, record->scratch, field);
  log_product_add(jacobian, log_determinant);
}

static void differentiate_spline(const Spectral *spectral, const Backprop *pass,
                                 const SpectralRecord *record) {
  const Transform spline = transform_of(ZERO_MODE_BINS);
  const Parameters parameters = parameters_of(pass->weights);
  Parameters by;
  scale_row(record->scratch, 1 / sqrtf((float)spectral->sites));
  SIMD(transform_differentiate)(&spline, pass->direction, parameters.odd, parameters.even,
                                record->zero_mode, pass->jacobian, record->scratch, by.odd,
                                by.even);
  scale_row(record->scratch, sqrtf((float)spectral->sites));
  for (int k = 0; pass->gradient && k < ZERO_MODE_PARAMETERS; k++)
    for (int l = 0; l < LANES_TILE; l++)
      pass->gradient[SPLINE].lane[k] += by.even[k].lane[l];
}

/* record->scratch holds the modes of F's derivative by the layer's output. */
static void add_amplitude_gradient(const Spectral *spectral, const Backprop *pass,
                                   const SpectralRecord *record) {
  const float factor = (pass->direction == FLOW_IN ? 1.0F : -1.0F) / (float)spectral->sites;
  for (ptrdiff_t k = 0; pass->gradient && k < spectral->mode_count; k++) {
    const LanesRow *by = record->scratch + 2 * k, *value = record->modes + 2 * k;
    float total = 0;
#pragma omp simd reduction(+ : total)
    for (int l = 0; l < LANES_TILE; l++)
      total += factor * (by[0].lane[l] * value[0].lane[l] + by[1].lane[l] * value[1].lane[l]) +
               pass->jacobian->lane[l];
    const Mode *mode = &spectral->modes[k];
    const int knot = (int)mode->place;
    pass->gradient[AMPLITUDES].lane[knot] += mode->count * total * ((float)knot + 1 - mode->place);
    pass->gradient[AMPLITUDES].lane[knot + 1] += mode->count * total * (mode->place - (float)knot);
  }
}

void SIMD(spectral_differentiate)(const Spectral *spectral, const Backprop *pass, LanesRow *adjoint,
                                  const SpectralRecord *record) {
  to_modes(spectral, adjoint, record->scratch);
  if (pass->direction == FLOW_IN) {
    add_amplitude_gradient(spectral, pass, record);
    amplify(spectral, pass->weights, false, record->scratch);
    differentiate_spline(spectral, pass, record);
  } else {
    differentiate_spline(spectral, pass, record);
    amplify(spectral, pass->weights, true, record->scratch);
    add_amplitude_gradient(spectral, pass, record);
  }
  to_field(spectral, record->scratch, adjoint);
}
