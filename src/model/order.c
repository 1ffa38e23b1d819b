#include "model/order.h"

/* Far above rounding, and far below the gap between two wave vectors of a lattice. */
static const double SAME = 1e-9;

/* Whole turns make no difference, and nor does the sign, as the sites are real. */
static bool same_wave(const double *a, const double *b) {
  bool along = true, against = true;
  for (int axis = 0; axis < MAX_DIMENSIONS; axis++) {
    along &= fabs(remainder(a[axis] - b[axis], 1)) < SAME;
    against &= fabs(remainder(a[axis] + b[axis], 1)) < SAME;
  }
  return along || against;
}

int order_times_listed(const Order *order, const double *k) {
  int count = 0;
  for (int wave = 0; wave < order->count; wave++)
    count += same_wave(order->k[wave], k);
  return count;
}

bool order_is_uniform(const Order *order) {
  return order->count == 1 && order->k[0][0] == 0 && order->k[0][1] == 0 && order->k[0][2] == 0;
}

bool order_same(const Order *a, const Order *b) {
  bool same = a->count == b->count;
  for (int wave = 0; wave < a->count; wave++)
    same &= order_times_listed(a, a->k[wave]) == order_times_listed(b, a->k[wave]);
  return same;
}

bool order_has_symmetry(const Order *order, const PointSymmetry *symmetry) {
  Order turned = {.count = order->count};
  for (int wave = 0; wave < order->count; wave++)
    for (int axis = 0; axis < MAX_DIMENSIONS; axis++)
      turned.k[wave][symmetry->to[axis]] =
          (symmetry->mirrors >> axis & 1 ? -1 : 1) * order->k[wave][axis];
  return order_same(order, &turned);
}
