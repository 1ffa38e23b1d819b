#include "sampler/frontier/scalar.h"

#include "kernel/vector.h"

ALWAYS_INLINE void turn_back(Phase phase, LanesRow *restrict pair) {
  EACH_VECTOR (v) {
    const Vector cosine = VECTORS_OF(pair)[v], sine = VECTORS_OF(pair + 1)[v];
    VECTORS_OF(pair)[v] = cosine * phase.cosine + sine * phase.sine;
    VECTORS_OF(pair + 1)[v] = sine * phase.cosine - cosine * phase.sine;
  }
}

void SIMD(scalar_read)(const Frontier *frontier, const FrontierSite *site, const LanesRow *sign,
                       LanesRow *inputs) {
  const ScalarChannels *channels = &frontier->channels;
  const int count = frontier->border.window_count;
  LanesRow factors[MAX_SCALAR_CHANNELS];
  bool has_pairs = false;
  for (int c = 0; c < frontier->border.channels; c++) {
    const ChannelPart part = channels->of[c].part;
    const float phase = part == PART_REAL ? site->phases[channels->of[c].wave].cosine : 1;
    has_pairs |= part == PART_COSINE;
    EACH_LANE (l)
      factors[c].lane[l] = c < channels->odd_count ? sign->lane[l] * phase : 1;
  }
  const LanesRow *sums = site->sums;
  const Span *spans = site->spans;
  for (int k = 0; k < count; k++) {
    const Span span = spans[k];
    EACH_VECTOR (v)
      VECTORS_OF(inputs + k)[v] =
          (VECTORS_OF(sums + span.high)[v] - VECTORS_OF(sums + span.low)[v]) *
          (span.scale * VECTORS_OF(factors + span.channel)[v]);
  }
  for (int k = 0; has_pairs && k < count; k++)
    if (channels->of[spans[k].channel].part == PART_COSINE)
      turn_back(site->phases[channels->of[spans[k].channel].wave], inputs + k);
}

ALWAYS_INLINE Vector scaled(const ScalarChannels *channels, const LanesRow *site, int v) {
  if (!site)
    return (Vector){0};
  return (VECTORS_OF(site)[v] - channels->centre) * channels->scale;
}

static void accumulate(const Frontier *frontier, const FrontierSite *site, const LanesRow *sums,
                       LanesRow *next) {
  const ScalarChannels *channels = &frontier->channels;
  Vector f[ROW_VECTORS];
  EACH_VECTOR (v)
    f[v] = scaled(channels, site->value, v);
  for (int c = 0; c < frontier->border.channels; c++) {
    const ChannelPart part = channels->of[c].part;
    const Phase phase = site->phases[channels->of[c].wave];
    const float factor = part == PART_VALUE ? 1 : part == PART_SINE ? phase.sine : phase.cosine;
    EACH_VECTOR (v) {
      Vector added = f[v] * factor;
      if (part == PART_SQUARE)
        added = 2 * f[v] * f[v] - 1;
      else if (part == PART_BOND)
        added = f[v] * (scaled(channels, site->before, v) + scaled(channels, site->behind, v));
      VECTORS_OF(next + c)[v] = VECTORS_OF(sums + c)[v] + added;
    }
  }
}

FrontierHead SIMD(scalar_head)(const Border *border, int outputs, size_t state_bytes) {
  FrontierHead head = {.inputs = border->window_count,
                       .outputs = outputs,
                       .state_bytes = state_bytes,
                       .accumulate = accumulate};
  for (int k = 0; k < border->window_count; k++)
    head.is_far[k] = !window_is_near(&border->windows[k]);
  return head;
}
