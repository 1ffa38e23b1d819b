#include "estimate/families.h"

#include "base/base.h"

#include <math.h>

Families families_create(int size) {
  return (Families){.size = size, .open = NEW(WeightSums, size)};
}

void families_finish(Families *sums) {
  WeightSums own = {0};
  for (WeightSums *family = sums->open; family < sums->open + sums->size; family++) {
    if (family->count > 0)
      weights_add_one(&own, family->largest + log(family->sum));
    *family = (WeightSums){0};
  }
  if (sums->filled > 0) {
    weights_merge(&sums->families, &own);
    weights_add_one(&sums->populations, own.largest + log(own.sum));
  }
  sums->filled = 0;
}

bool families_add(Families *sums, const double *log_w, const int64_t *family, int64_t count) {
  for (int64_t i = 0; i < count; i++) {
    if (family[i] < 0 || family[i] >= sums->size)
      return false;
    weights_add_one(&sums->open[family[i]], log_w[i]);
    if (++sums->filled == sums->size)
      families_finish(sums);
  }
  return true;
}
