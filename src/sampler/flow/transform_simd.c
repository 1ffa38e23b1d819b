#include "kernel/vector.h"
#include "sampler/flow/transform.h"

#include <math.h>

/* A spline covers [-RANGE, RANGE], and is the identity outside. */
static const float RANGE = 4;

/* exp(arsinh u): positive, and it grows only linearly. Its logarithm has the slope 1 / sqrt(1 +
 * u^2). */
ALWAYS_INLINE float positive(float u) {
  const float large = fabsf(u) + sqrtf(1 + u * u);
  return u < 0 ? 1 / large : large;
}

ALWAYS_INLINE float slope_of_positive(float value) {
  return 2 * value * value / (1 + value * value);
}

static void affine_apply(FlowDirection direction, const LanesRow *shift, const LanesRow *even,
                         LanesRow *restrict value, LanesRow *restrict slope) {
  EACH_LANE (l) {
    const float scale = slope->lane[l] = positive(even->lane[l]), v = value->lane[l];
    value->lane[l] =
        direction == FLOW_OUT ? v * scale + shift->lane[l] : (v - shift->lane[l]) / scale;
  }
}

static void affine_differentiate(FlowDirection direction, const LanesRow *even, const LanesRow *x,
                                 const LanesRow *jacobian, LanesRow *restrict adjoint,
                                 LanesRow *restrict odd_out, LanesRow *restrict even_out) {
  EACH_LANE (l) {
    const float scale = positive(even->lane[l]);
    const float by_y = direction == FLOW_IN ? adjoint->lane[l] : -adjoint->lane[l] / scale;
    adjoint->lane[l] = direction == FLOW_IN ? by_y * scale : -by_y;
    odd_out->lane[l] = by_y;
    even_out->lane[l] = (by_y * x->lane[l] + jacobian->lane[l] / scale) * slope_of_positive(scale);
  }
}

/* Widths and heights are those of the bins before they are normalised; slopes are at their ends. */
enum { WIDTHS, HEIGHTS, SLOPES };
typedef struct {
  LanesRow of[3][SPLINE_MAX_BINS + 1];
  LanesRow scale[2]; /* that normalises */
} Knots;

/* Each pair of parameters serves two places that mirror each other. The last even one is the middle
 * slope. */
typedef struct {
  int kind, low, high;
} Mirror;

ALWAYS_INLINE Mirror mirror_of(int bins, int parameter) {
  const int kind = parameter / (bins / 2), place = parameter % (bins / 2);
  return (Mirror){kind, place + (kind == SLOPES), bins - 1 - place};
}

static void find_knots(const Transform *transform, const LanesRow *odd, const LanesRow *even,
                       Knots *restrict knots) {
  static const LanesRow none;
  LanesRow sums[3] = {0};
  for (int k = 0; k < transform->even; k++) {
    const Mirror m = mirror_of(transform->bins, k);
    const LanesRow *tilt = k < transform->odd ? &odd[k] : &none;
    EACH_LANE (l) {
      const float low = positive(even[k].lane[l] - tilt->lane[l]),
                  high = positive(even[k].lane[l] + tilt->lane[l]);
      knots->of[m.kind][m.low].lane[l] = low;
      knots->of[m.kind][m.high].lane[l] = high;
      sums[m.kind].lane[l] += low + high;
    }
  }
  EACH_LANE (l) {
    knots->of[SLOPES][0].lane[l] = knots->of[SLOPES][transform->bins].lane[l] = 1;
    knots->scale[WIDTHS].lane[l] = 2 * RANGE / sums[WIDTHS].lane[l];
    knots->scale[HEIGHTS].lane[l] = 2 * RANGE / sums[HEIGHTS].lane[l];
  }
}

/* The bin that each lane's value lies in. */
typedef struct {
  LanesRow start[2], size[2], slope[2], number;
} Bin;

/* `axis` is WIDTHS if the value is x, and HEIGHTS if it is y. */
static void find_bin(int bins, const Knots *knots, int axis, const LanesRow *value,
                     Bin *restrict bin) {
  for (int v = 0; v < ROW_VECTORS; v++) {
    Vector edge[2] = {everywhere(-RANGE), everywhere(-RANGE)}, start[2] = {0}, size[2] = {0},
           slope[2] = {0}, number = {0};
    for (int k = 0; k < bins; k++) {
      const Integers reached = (VECTORS_OF(value)[v] >= (axis ? edge[1] : edge[0])) | -(k == 0);
      UNROLL for (int i = 0; i < 2; i++) {
        const Vector own = VECTORS_OF(&knots->of[i][k])[v] * VECTORS_OF(&knots->scale[i])[v];
        start[i] = either(reached, edge[i], start[i]);
        size[i] = either(reached, own, size[i]);
        slope[i] = either(reached, VECTORS_OF(&knots->of[SLOPES][k + i])[v], slope[i]);
        edge[i] += own;
      }
      number = either(reached, everywhere((float)k), number);
    }
    UNROLL for (int i = 0; i < 2; i++) {
      VECTORS_OF(&bin->start[i])[v] = start[i];
      VECTORS_OF(&bin->size[i])[v] = size[i];
      VECTORS_OF(&bin->slope[i])[v] = slope[i];
    }
    VECTORS_OF(&bin->number)[v] = number;
  }
}

ALWAYS_INLINE float clamped(float x, float low, float high) {
  return x < low ? low : x > high ? high : x;
}

/* How far along its bin a value lies, from 0 to 1. */
ALWAYS_INLINE float along(const Bin *bin, int axis, int l, float value) {
  return clamped((value - bin->start[axis].lane[l]) / bin->size[axis].lane[l], 0, 1);
}

/* At the share t of a bin with the mean slope s: y has the share top / bottom, and the slope
 * s^2 bend / bottom^2. */
typedef struct {
  float s, d0, d1, t, top, bottom, bend, slope;
} Piece;

ALWAYS_INLINE Piece piece_at(const Bin *bin, int l, float t) {
  const float s = bin->size[HEIGHTS].lane[l] / bin->size[WIDTHS].lane[l];
  const float d0 = bin->slope[0].lane[l], d1 = bin->slope[1].lane[l], both = t * (1 - t);
  const float bottom = s + (d0 + d1 - 2 * s) * both,
              bend = d1 * t * t + 2 * s * both + d0 * (1 - t) * (1 - t);
  return (Piece){
      s, d0, d1, t, s * t * t + d0 * both, bottom, bend, s * s * bend / (bottom * bottom)};
}

/* The t at which y has the share u: the root of a quadratic, in the form that keeps its digits. */
ALWAYS_INLINE float share_giving(const Bin *bin, int l, float u) {
  const Piece p = piece_at(bin, l, 0);
  const float lean = p.d0 * (1 - u) - p.d1 * u,
              root = sqrtf(lean * lean + 4 * p.s * p.s * u * (1 - u));
  const float odds = lean > 0 ? 2 * p.s * u : root - lean,
              against = lean > 0 ? root + lean : 2 * p.s * (1 - u);
  return odds / (odds + against);
}

ALWAYS_INLINE void spline_apply(const Bin *bin, FlowDirection direction, LanesRow *restrict value,
                                LanesRow *restrict slope) {
  const int from = direction == FLOW_OUT ? WIDTHS : HEIGHTS, to = 1 - from;
  EACH_LANE (l) {
    const float v = value->lane[l], share = along(bin, from, l, v);
    const Piece p = piece_at(bin, l, direction == FLOW_OUT ? share : share_giving(bin, l, share));
    const float mapped = bin->start[to].lane[l] +
                         bin->size[to].lane[l] * (direction == FLOW_OUT ? p.top / p.bottom : p.t);
    value->lane[l] = fabsf(v) < RANGE ? mapped : v;
    slope->lane[l] = p.slope;
  }
}

void SIMD(transform_apply)(const Transform *transform, FlowDirection direction, const LanesRow *odd,
                           const LanesRow *even, LanesRow *value, LanesRow *slope) {
  if (!transform->bins) {
    affine_apply(direction, odd, even, value, slope);
    return;
  }
  Knots knots;
  Bin bin;
  find_knots(transform, odd, even, &knots);
  find_bin(transform->bins, &knots, direction == FLOW_OUT ? WIDTHS : HEIGHTS, value, &bin);
  if (direction == FLOW_OUT)
    spline_apply(&bin, FLOW_OUT, value, slope);
  else
    spline_apply(&bin, FLOW_IN, value, slope);
}

/* Fills `by` with F's derivatives by the bin's starts, sizes and slopes. */
static void differentiate_bin(const Bin *bin, FlowDirection direction, const LanesRow *x,
                              const LanesRow *jacobian, LanesRow *restrict adjoint,
                              Bin *restrict by) {
  const float inwards = direction == FLOW_IN ? 1 : 0;
  EACH_LANE (l) {
    const float inside = fabsf(x->lane[l]) < RANGE ? 1 : 0, given = adjoint->lane[l];
    const float width = bin->size[WIDTHS].lane[l], height = bin->size[HEIGHTS].lane[l];
    const Piece p = piece_at(bin, l, along(bin, WIDTHS, l, x->lane[l]));
    const float t = p.t, both = t * (1 - t), b = inside * jacobian->lane[l];
    const float log_slope_by_x = 2 *
                                 ((p.d1 * t + p.s * (1 - 2 * t) - p.d0 * (1 - t)) / p.bend -
                                  (p.d0 + p.d1 - 2 * p.s) * (1 - 2 * t) / p.bottom) /
                                 width;
    const float by_y = inside * (inwards > 0 ? given : -(given + b * log_slope_by_x) / p.slope);
    const float by_x = by_y * p.slope + b * log_slope_by_x;
    const float by_top = by_y * height / p.bottom, by_bottom = -(by_top * p.top + 2 * b) / p.bottom,
                by_bend = b / p.bend;
    const float by_s = by_top * t * t + by_bottom * (1 - 2 * both) + 2 * (by_bend * both + b / p.s);
    by->start[WIDTHS].lane[l] = -by_x;
    by->start[HEIGHTS].lane[l] = by_y;
    by->size[WIDTHS].lane[l] = -by_x * t - by_s * p.s / width;
    by->size[HEIGHTS].lane[l] = by_y * p.top / p.bottom + by_s / width;
    by->slope[0].lane[l] = (by_top + by_bottom) * both + by_bend * (1 - t) * (1 - t);
    by->slope[1].lane[l] = by_bottom * both + by_bend * t * t;
    adjoint->lane[l] = (1 - inside) * given + inwards * by_x - (1 - inwards) * by_y;
  }
}

/* Replaces the knots by F's derivatives by what went into positive(). */
static void differentiate_knots(int bins, const Bin *bin, const Bin *by, Knots *restrict knots) {
  for (int i = WIDTHS; i <= HEIGHTS; i++) {
    for (int k = 0; k < bins; k++) {
      EACH_LANE (l) {
        const float start = by->start[i].lane[l], size = by->size[i].lane[l],
                    number = bin->number.lane[l];
        const float common =
            (start * (bin->start[i].lane[l] + RANGE) + size * bin->size[i].lane[l]) / (2 * RANGE);
        const float own = ((float)k < number ? start : 0) + ((float)k == number ? size : 0);
        knots->of[i][k].lane[l] =
            (own - common) * knots->scale[i].lane[l] * slope_of_positive(knots->of[i][k].lane[l]);
      }
    }
  }
  for (int k = 1; k < bins; k++) {
    EACH_LANE (l) {
      const float first = by->slope[0].lane[l], second = by->slope[1].lane[l],
                  number = bin->number.lane[l];
      const float own = ((float)k == number ? first : 0) + ((float)(k - 1) == number ? second : 0);
      knots->of[SLOPES][k].lane[l] = own * slope_of_positive(knots->of[SLOPES][k].lane[l]);
    }
  }
}

void SIMD(transform_differentiate)(const Transform *transform, FlowDirection direction,
                                   const LanesRow *odd, const LanesRow *even, const LanesRow *x,
                                   const LanesRow *jacobian, LanesRow *adjoint, LanesRow *odd_out,
                                   LanesRow *even_out) {
  if (!transform->bins) {
    affine_differentiate(direction, even, x, jacobian, adjoint, odd_out, even_out);
    return;
  }
  Knots knots;
  Bin bin, by;
  find_knots(transform, odd, even, &knots);
  find_bin(transform->bins, &knots, WIDTHS, x, &bin);
  differentiate_bin(&bin, direction, x, jacobian, adjoint, &by);
  differentiate_knots(transform->bins, &bin, &by, &knots);
  for (int k = 0; k < transform->odd; k++) {
    const Mirror m = mirror_of(transform->bins, k);
    EACH_LANE (l) {
      even_out[k].lane[l] = knots.of[m.kind][m.high].lane[l] + knots.of[m.kind][m.low].lane[l];
      odd_out[k].lane[l] = knots.of[m.kind][m.high].lane[l] - knots.of[m.kind][m.low].lane[l];
    }
  }
  even_out[transform->odd] = knots.of[SLOPES][transform->bins / 2];
}
