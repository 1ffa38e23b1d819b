/* Frontier's head for spins with any list of values. site_terms.h has their logits. */
#include "kernel/colour_head.h"
#include "kernel/vector.h"
#include "sampler/frontier/scalar.h"
#include "sampler/labels.h"

/* Lets the last layer's weights be about as large as the others. */
static const float OUTPUT_GAIN = 2;

typedef struct {
  SpinHead spins;
  LanesRow sign; /* 0 where nothing drawn tells the two apart, which makes q even there */
  const Frontier *frontier;
  Labels labels;
  ColourLaw law;
} State;

static void start(void *memory, const Frontier *frontier, const LanesStream *stream) {
  State *state = memory;
  spin_head_start(&state->spins, stream);
  state->sign = (LanesRow){0};
  state->frontier = frontier;
  state->labels = labels_of(&frontier->sampler.model);
  state->law = colour_law_softmax(state->labels.count);
}

/* A net with biases works about one ordered state, whose signs a real wave gives. */
static void set_fixed_sign(State *state, const FrontierSite *site) {
  const ScalarChannels *channels = &state->frontier->channels;
  const bool alternates = state->frontier->sampler.model.has_flip && channels->odd_count == 2;
  EACH_VECTOR (v)
    VECTORS_OF(&state->sign)[v] = everywhere(alternates ? site->phases[0].cosine : 1);
}

ALWAYS_INLINE Vector sign_of(Vector x) {
  return where(x > 0, everywhere(1)) - where(x < 0, everywhere(1));
}

static void read_signs(void *memory, const FrontierSite *site, LanesRow *inputs) {
  State *state = memory;
  if (!state->frontier->sampler.symmetric_by_construction) {
    set_fixed_sign(state, site);
  } else if (site->nearest) {
    EACH_VECTOR (v)
      VECTORS_OF(&state->sign)[v] = sign_of(VECTORS_OF(site->nearest)[v]);
  }
  SIMD(scalar_read)(state->frontier, site, &state->sign, inputs);
}

/* A site may hold 0, so the sign is that of the first odd windows that do not. */
static void read_values(void *memory, const FrontierSite *site, LanesRow *inputs) {
  const float fading = 0.7F;
  State *state = memory;
  const Frontier *frontier = state->frontier;
  const int count = frontier->border.window_count, odd = frontier->channels.odd_count;
  set_fixed_sign(state, site);
  SIMD(scalar_read)(frontier, site, &state->sign, inputs);
  if (!frontier->sampler.symmetric_by_construction)
    return;
  Vector lean[ROW_VECTORS] = {0};
  for (int k = count - 1; k >= 0; k--) {
    if (site->spans[k].channel < odd) {
      EACH_VECTOR (v)
        lean[v] = fading * lean[v] + VECTORS_OF(inputs + k)[v];
    }
  }
  EACH_VECTOR (v) {
    lean[v] = sign_of(lean[v]);
    VECTORS_OF(&state->sign)[v] *= lean[v];
  }
  for (int k = 0; k < count; k++) {
    if (site->spans[k].channel < odd) {
      EACH_VECTOR (v)
        VECTORS_OF(inputs + k)[v] *= lean[v];
    }
  }
}

/* Where the sign is negative, the outputs belong to the values in reverse. The map is its own
 * transpose, so it serves their derivatives too. */
ALWAYS_INLINE void orient(const State *state, int count, LanesRow *outputs) {
  for (int v = 0; count == 1 && v < ROW_VECTORS; v++)
    VECTORS_OF(outputs)[v] *= OUTPUT_GAIN * VECTORS_OF(&state->sign)[v];
  for (int c = 0; count > 1 && 2 * c < count; c++) {
    Vector *own = VECTORS_OF(outputs + c), *opposite = VECTORS_OF(outputs + count - 1 - c);
    EACH_VECTOR (v) {
      const Vector sign = VECTORS_OF(&state->sign)[v], a = own[v], b = opposite[v];
      const Vector even = OUTPUT_GAIN / 2 * (a + b), odd = OUTPUT_GAIN / 2 * sign * (a - b);
      opposite[v] = even - odd;
      own[v] = even + odd;
    }
  }
}

ALWAYS_INLINE void decide_with(State *state, int count, const FrontierSite *site,
                               LanesRow *outputs) {
  const bool converts = state->labels.differ;
  LanesRow slopes[MAX_VALUES], label, *drawn = converts ? &label : site->value;
  orient(state, count, outputs);
  SIMD(site_terms_logits)(&state->frontier->terms, site->kind, site->drawn, outputs, slopes);
  if (converts && !state->spins.stream)
    labels_convert(&state->labels, true, site->value, &label);
  if (count == 1)
    spin_head_step(&state->spins, outputs, drawn);
  else
    SIMD(colour_head_step)(&state->spins, &state->law, NULL, 0, outputs, drawn);
  if (converts && state->spins.stream)
    labels_convert(&state->labels, false, &label, site->value);
  for (int c = 0; c < count; c++) {
    EACH_VECTOR (v)
      VECTORS_OF(outputs + c)[v] *= VECTORS_OF(slopes + c)[v];
  }
  orient(state, count, outputs);
}

static void decide_sign(void *state, const FrontierSite *site, LanesRow *outputs) {
  decide_with(state, 1, site, outputs);
}

static void decide_value(void *state, const FrontierSite *site, LanesRow *outputs) {
  decide_with(state, ((State *)state)->labels.count, site, outputs);
}

static void finish(const void *state, double *log_q) {
  spin_head_finish(&((const State *)state)->spins, log_q);
}

FrontierHead SIMD(frontier_spins_head)(const Model *model, const Border *border) {
  const bool has_signs = model->sites == SITES_SIGNS;
  FrontierHead head = SIMD(scalar_head)(border, has_signs ? 1 : model->values.count, sizeof(State));
  head.start = start;
  head.read = has_signs ? read_signs : read_values;
  head.decide = has_signs ? decide_sign : decide_value;
  head.finish = finish;
  return head;
}
