#include "base/base.h"
#include "estimate/energy_levels.h"
#include "kernel/vector.h"

bool SIMD(find_level_keys)(const double *energy, double edge, double width, double end, int count,
                           double *restrict keys) {
  const double inverse = 1 / width;
  int64_t outside = 0;
  for (int i = 0; i < count; i++) {
    keys[i] = floor((energy[i] - edge) * inverse) + 0.0; /* never -0 */
    outside |= !((keys[i] >= 0) & (keys[i] < end));
  }
  return !outside;
}

void SIMD(find_stays)(const int32_t *places, int first, int count, int32_t *restrict stays) {
  for (int i = 0; i < count; i++) /* where each stay ends */
    stays[MAX(places[first + i] - first + 1, 0)] = i + 1;
  for (int i = 0; i < count; i++)
    stays[1 + i] = MAX(stays[1 + i] - i, 0);
}

void SIMD(add_to_levels)(Level *const *levels, int block, const double *weights,
                         const double *magnetization, const int32_t *stays, int step, int count) {
  _Static_assert(sizeof(Level) == 2 * sizeof(Quad), "a level is two vectors");
  for (int i = 0; i < count; i += step) {
    const double w = weights ? weights[i] : 1, m = fabs(magnetization[i]), m2 = m * m;
    Quad *level = (Quad *)(levels[i] + block);
    level[0] += (Quad){1, w, stays[i], 0};
    level[1] += w * (Quad){w, m, m2, m2 * m2};
  }
}
