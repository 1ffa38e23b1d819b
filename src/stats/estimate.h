/* A number with its error, and how samples that give such numbers hang together. */
#ifndef LANES_STATS_ESTIMATE_H
#define LANES_STATS_ESTIMATE_H

#include "base/base.h"

#include <math.h>
#include <stdint.h>

typedef struct {
  double value, error;
} Estimate;

/* What states that were not seen add to an error. */
typedef struct {
  double random; /* averages out over runs, as scatter does */
  double bias;   /* does not; it has the sign of what is missing */
} Doubt;

/* No error is below the rounding of long sums. An infinite doubt leaves no estimate. */
static inline Estimate with_doubt(Estimate e, Doubt doubt) {
  const double rounding = 1e-12 + 1e-14 * fabs(e.value);
  const double error = hypot(hypot(e.error, rounding), hypot(doubt.random, doubt.bias));
  return isinf(error) ? (Estimate){NAN, NAN} : (Estimate){e.value, error};
}

/* `count` samples come from the `replicas` in turn. Each `group` consecutive ones belong together,
 * and a jackknife leaves them out together. */
typedef struct {
  int64_t count;
  int replicas;
  int64_t group;
} Layout;

static inline int64_t layout_groups(Layout layout) {
  return CEIL_DIV(layout.count, layout.group);
}

/* Where block k of so many starts. */
static inline int64_t layout_block_start(Layout layout, int64_t k, int64_t blocks) {
  return MIN(layout_groups(layout) * k / blocks * layout.group, layout.count);
}

/* In place of a sample's index: the one that a chain stood on before these samples. */
enum { EARLIER_SAMPLE = -1 };

#endif
