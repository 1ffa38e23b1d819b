/* The order parameter: m^2 = sum over wave vectors k of |sum s exp(2 pi i k.x)|^2 / N^2. If k = 0
 * is the only one, m is the mean of s, with its sign. */
#ifndef LANES_MODEL_ORDER_H
#define LANES_MODEL_ORDER_H

#include "lattice/symmetry.h"

#include <math.h>

enum { MAX_WAVE_VECTORS = 8 };

/* In turns. What is not in use is zero. */
typedef struct {
  int count;
  double k[MAX_WAVE_VECTORS][MAX_DIMENSIONS];
} Order;

/* 2 pi k.x for wave vector number `wave`. */
static inline double order_angle(const Order *order, int wave, Offset place) {
  const double *k = order->k[wave];
  return 2 * M_PI * remainder(k[0] * place.of[0] + k[1] * place.of[1] + k[2] * place.of[2], 1);
}

/* k and -k are the same wave. */
int order_times_listed(const Order *order, const double *k);
bool order_is_uniform(const Order *order);
bool order_same(const Order *a, const Order *b);
bool order_has_symmetry(const Order *order, const PointSymmetry *symmetry);

#endif
