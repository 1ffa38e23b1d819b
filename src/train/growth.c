#include "train/growth.h"

#include "base/base.h"

enum { SMALLEST_SIDE = 8 };

int growth_side(int L, int64_t halvings) {
  return CEIL_DIV(L, 1 << halvings);
}

int growth_first_halvings(const TrainOptions *options, int L, int trained_at) {
  int halvings = 0;
  while (options->grow && options->steps != 0 &&
         growth_side(L, halvings + 1) >= MAX(SMALLEST_SIDE, trained_at + 1))
    halvings++;
  return halvings;
}

LanesSampler *growth_sampler(const LanesModel *model, const LanesSamplerOptions *options,
                             int64_t halvings) {
  LanesModel small = *model;
  LanesSamplerOptions plain = *options;
  small.L = growth_side(model->L, halvings);
  if (halvings > 0)
    plain.symmetry &= LANES_Z2;
  return lanes_sampler_create(&small, &plain);
}
